"""Whether new guidance carries its examples instead of a lesson drawn from them."""

from collections.abc import Iterable

from ...tools.memory.wording import bare
from ...tools.prosody.characters import hanzi

RUN = 7
MIN_TITLE_CHARS = 3


def memorised(guidance: str, former: str, titles: Iterable[str], poems: Iterable[str]) -> list[str]:
    """What it quotes that `former` did not: seven characters of a poem, or two titles or more."""
    new_runs = _runs(guidance) - _runs(former)
    verse = [min(shared) for poem in poems if (shared := _runs(poem) & new_runs)]
    named = {
        title
        for title in titles
        if len(key := bare(title)) >= MIN_TITLE_CHARS and key in bare(guidance) and key not in bare(former)
    }
    # One title may be a fair illustration.
    return sorted(set(verse) | (named if len(named) > 1 else set()))


def _runs(text: str) -> set[str]:
    characters = hanzi(bare(text))
    return {characters[start : start + RUN] for start in range(len(characters) - RUN + 1)}
