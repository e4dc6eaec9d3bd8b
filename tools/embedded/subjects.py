"""From everyday words to the subjects of classical verse."""

import re
from dataclasses import dataclass
from functools import cache

from ...data import DATA_DIR
from ..allusions.scanner import Scanner
from ..allusions.themes import normalized, themes_of

PATH = DATA_DIR / "embedded" / "poet_subjects.txt"
ONE_CHARACTER, REMOTE = 0.75, 0.6
"""The weights of a cue of one character, and of a subject reached through the allusions' themes."""


@dataclass(frozen=True)
class Subject:
    name: str
    facets: str
    """Its season, mood and hour, where it has them."""
    images: tuple[str, ...]
    feelings: tuple[str, ...]


@cache
def subjects() -> dict[str, Subject]:
    """By cue."""
    table = {}
    for row in PATH.read_text("utf-8").splitlines():
        if not row.startswith("#"):
            (name,), facets, cues, images, feelings = (cell.split() for cell in row.split("|"))
            subject = Subject(name, "".join(facets), tuple(images), tuple(feelings))
            table |= dict.fromkeys([name, *cues], subject)
    return table


def _spaced(text: str) -> str:
    """Spaces around a Latin word keep "ai" out of "rain"."""
    return re.sub("[a-z0-9]+", r" \g<0> ", normalized(text))


@cache
def _scanner() -> Scanner[Subject]:
    return Scanner({_spaced(cue): subject for cue, subject in subjects().items()})


def cues_in(text: str) -> dict[str, Subject]:
    spaced = _spaced(text)
    return {spaced[start:end].strip(): subject for start, end, subject in _scanner().scan(spaced)}


def subjects_of(text: str) -> dict[Subject, float]:
    """With weights up to 1."""
    cues = cues_in(text)
    weights: dict[Subject, float] = {}
    for cue, subject in cues.items():
        weights[subject] = max(weights.get(subject, 0), ONE_CHARACTER if len(cue) == 1 else 1)
    if all(len(cue) == 1 for cue in cues):
        for theme, _ in themes_of(text)[:1]:
            for subject in cues_in(theme).values():
                weights.setdefault(subject, REMOTE)
    return weights
