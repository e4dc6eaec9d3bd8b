"""From the words of a title to the themes and moods that they suggest."""

import re
import unicodedata
from functools import cache
from typing import NamedTuple

from ...data import DATA_DIR
from .entry import MOODS, term
from .scanner import Scanner

CUES_PATH = DATA_DIR / "allusions" / "cues.txt"
# One character says less than a word, and is more often part of a word that the cues lack.
SINGLE_CHARACTER = 0.7
# When, where and to whom are seldom a title's subject: 高考前夜 is about the exam.
SETTINGS = frozenset(("夜", "光阴", "家居", "暑夏", "寒冬", "山水", "友情"))
SETTING = 0.7


class Hint(NamedTuple):
    weight: float
    cue: str
    """The word that says most for it."""


@cache
def cues() -> dict[str, tuple[str, ...]]:
    """Each cue's themes and moods, the main one first."""
    table: dict[str, tuple[str, ...]] = {}
    for row in CUES_PATH.read_text("utf-8").splitlines():
        if row and not row.startswith("#"):
            head, _, words = row.partition(":")
            themes = tuple(head.split())
            table |= {theme: (theme,) for theme in themes if len(theme) > 1 and theme not in table}
            table |= dict.fromkeys(words.split(), themes)
    return table


@cache
def theme_names() -> frozenset[str]:
    return frozenset(theme for themes in cues().values() for theme in themes).difference(MOODS)


@cache
def _scanner() -> Scanner[tuple[str, ...]]:
    words = _delimited(term("\n".join(cues()))).split("\n")
    return Scanner(dict(zip(words, cues().values(), strict=True)))


def _delimited(text: str) -> str:
    """Spaces around Latin words and numbers keep "ai" out of "rain"."""
    return re.sub("[a-z]+|[0-9]+", r" \g<0> ", text)


def normalized(text: str) -> str:
    return term(unicodedata.normalize("NFKC", text))


def hints_of(text: str) -> dict[str, Hint]:
    """By theme or mood. Cues that agree add up, towards a weight of 1."""
    spaced = _delimited(normalized(text))
    found = {spaced[start:end].replace(" ", ""): themes for start, end, themes in _scanner().scan(spaced)}
    doubt: dict[str, float] = {}
    best: dict[str, Hint] = {}
    for cue, themes in found.items():
        for place, theme in enumerate(themes):
            # Falls faster than an allusion's themes do, so that a cue's particular theme beats its broad one.
            weight = 0.8 / (1 + place) * (SINGLE_CHARACTER if len(cue) == 1 else 1)
            weight *= SETTING if theme in SETTINGS else 1
            doubt[theme] = doubt.get(theme, 1) * (1 - weight)
            if theme not in best or weight > best[theme].weight:
                best[theme] = Hint(weight, cue)
    return {theme: Hint(round(1 - doubt[theme], 4), hint.cue) for theme, hint in best.items()}


def themes_of(text: str) -> list[tuple[str, float]]:
    """(theme, weight in 0..1), strongest first; empty if no word of the text is known."""
    weights = [(theme, hint.weight) for theme, hint in hints_of(text).items() if theme not in MOODS]
    return sorted(weights, key=lambda pair: -pair[1])
