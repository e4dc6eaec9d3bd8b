"""A book of tunes: their names, and an outline of each variant, whose template loads when needed."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from ...state.errors import InputError
from ...state.limits import MAX_TITLE_CHARS
from .characters import fold
from .grid import Outline
from .template import Template

NEAR_LENGTH, NEAR_FORMS = 7, 30
NAME_PARTS = re.compile(r"[^\W\d_a-zA-Z]+")


class Entry(NamedTuple):
    cipai: str
    variant: int
    poems: int
    outline: Outline
    row: int


class Catalogue:
    def __init__(
        self, entries: Sequence[Entry], load: Callable[[int], Template], aliases: Mapping[str, Sequence[str]]
    ) -> None:
        """`aliases` gives the tunes that each other name can mean, likeliest first."""
        self.entries = entries
        self.aliases = aliases
        self._load = load
        self.tunes: dict[str, list[Entry]] = {}
        for entry in entries:
            self.tunes.setdefault(entry.cipai, []).append(entry)
        self.named = lru_cache(maxsize=2048)(self._named)

    @classmethod
    def of(cls, tunes: Mapping[str, Sequence[Template]], aliases: Mapping[str, Sequence[str]]) -> "Catalogue":
        """From templates already in memory. A key that is not its templates' name is one more alias."""
        templates = list({id(t): t for variants in tunes.values() for t in variants}.values())
        entries = [Entry(t.cipai, t.variant, t.poems, t.grid.outline, row) for row, t in enumerate(templates)]
        own = {
            name: [variants[0].cipai]
            for name, variants in tunes.items()
            if variants and variants[0].cipai != name
        }
        return cls(entries, templates.__getitem__, {**aliases, **own})

    def synonyms(self) -> dict[str, list[str]]:
        """Each name with all the other names of its tunes, for a book that chose other main names."""
        names = {tune: [tune] for tune in self.tunes}
        for alias in self.aliases:
            names[self.meanings(alias)[0]].append(alias)
        return {
            name: [other for tune in self.meanings(name) for other in names[tune]]
            for name in [*self.tunes, *self.aliases]
        }

    def template(self, entry: Entry) -> Template:
        return self._load(entry.row)

    @cached_property
    def _by_length(self) -> tuple[list[int], list[Entry]]:
        entries = sorted(self.entries, key=lambda entry: entry.outline.length)
        return [entry.outline.length for entry in entries], entries

    def of_length(self, length: int) -> list[Entry]:
        lengths, entries = self._by_length
        return entries[bisect_left(lengths, length) : bisect_right(lengths, length)]

    def near_length(self, length: int) -> list[Entry]:
        """The forms of about this length, however far the nearest are."""
        lengths, entries = self._by_length
        start = min(bisect_left(lengths, length - NEAR_LENGTH), bisect_left(lengths, length) - NEAR_FORMS)
        stop = max(bisect_right(lengths, length + NEAR_LENGTH), bisect_right(lengths, length) + NEAR_FORMS)
        return entries[max(start, 0) : stop]

    @cached_property
    def _folded(self) -> dict[str, str]:
        return {fold(name): name for name in [*self.aliases, *self.tunes]}

    def meanings(self, name: str) -> list[str]:
        if name not in self.tunes and name not in self.aliases:
            name = self._folded.get(fold(name), name)
        return [tune for tune in dict.fromkeys([name, *self.aliases.get(name, ())]) if tune in self.tunes]

    def _named(self, name: str) -> list[Entry]:
        """The variants of each tune that a name, an alias or `tune·title` can mean."""
        if len(name) > 2 * MAX_TITLE_CHARS:
            raise InputError(
                f"a tune's name and title are over the limit of {2 * MAX_TITLE_CHARS} characters"
            )
        parts = NAME_PARTS.findall(name)
        for candidate in [name, "".join(parts), *parts]:
            if tunes := self.meanings(candidate):
                return [entry for tune in tunes for entry in self.tunes[tune]]
        raise InputError(f"unknown tune {name!r}; {self._hint(parts[0] if parts else name)}")

    @cached_property
    def _usable_names(self) -> list[str]:
        return list(dict.fromkeys([*self.tunes, *filter(self.meanings, self.aliases)]))

    def _hint(self, name: str) -> str:
        from rapidfuzz import fuzz, process

        nearest = process.extract(fold(name), self._usable_names, scorer=fuzz.ratio, limit=5, score_cutoff=30)
        if not nearest:
            return f"common ones are {'、'.join(self._usable_names[:5])}"
        return f"the nearest are {'、'.join(match for match, _, _ in nearest)}"
