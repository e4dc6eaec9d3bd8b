"""How alike the poems of one run are."""

from collections.abc import Sequence
from itertools import combinations, pairwise
from statistics import fmean

from ..prosody.characters import fold, hanzi

NEAR_COPY = 0.4
"""One character changed in every line leaves about 0.6; unrelated poems share under 0.1."""


def _pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(fold(hanzi(text))))


def _shared(a: set[tuple[str, str]], b: set[tuple[str, str]]) -> float:
    return 2 * len(a & b) / (len(a) + len(b)) if a or b else 1.0


def likeness(a: str, b: str) -> float:
    """The share of adjacent character pairs in common, from 0 to 1. Moving lines about changes little."""
    return _shared(_pairs(a), _pairs(b))


def near_copy(a: str, b: str) -> bool:
    return likeness(a, b) >= NEAR_COPY


def variety(texts: Sequence[str]) -> float:
    """One less the mean likeness of every two texts: 0 if all are the same, and 1 if there is only one."""
    return 1 - fmean([_shared(a, b) for a, b in combinations(map(_pairs, texts), 2)] or [0.0])
