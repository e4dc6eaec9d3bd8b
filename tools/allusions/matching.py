"""Finds the allusions that a poem uses."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from .entry import Allusion, spelling
from .lexicon import Files, SavedFile, merge, own, saved, shipped
from .scanner import Scanner


class Matcher:
    def __init__(self, allusions: Sequence[Allusion]) -> None:
        # A literal word is longer than the form inside it, so it wins the overlap and hides the form.
        words: dict[str, Allusion | None] = {word: None for each in allusions for word in each.literal}
        words |= {form: each for each in allusions for form in each.forms}
        self._scanner = Scanner(
            dict(zip(spelling("\n".join(words)).split("\n"), words.values(), strict=True))
        )

    def uses(self, text: str) -> Iterator[tuple[int, int, Allusion]]:
        """(start, end, allusion) for every form in the text."""
        for start, end, allusion in self._scanner.scan(spelling(text)):
            if allusion is not None:
                yield start, end, allusion


@lru_cache(maxsize=8)
def matcher(files: tuple[SavedFile, ...] = ()) -> Matcher:
    return Matcher(merge(shipped(), own(files)))


def find_allusions(text: str, files: Files = ()) -> list[dict[str, str]]:
    """Each allusion once, in order of first use, with its form as the text writes it."""
    found: dict[str, dict[str, str]] = {}
    for start, end, allusion in matcher(saved(files)).uses(text):
        use = {"name": allusion.name, "form": text[start:end], "source": allusion.source}
        found.setdefault(allusion.name, use)
    return list(found.values())
