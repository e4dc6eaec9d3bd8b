"""What the embedded judge learned from the corpus. It shares no table with the embedded poet."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...data import DATA_DIR
from ..prosody.characters import HANZI

PATH = DATA_DIR / "embedded" / "judge.npz"

EDGE, UNKNOWN = 0, 1
"""The first two tokens: the start or end of a clause or poem, and a character too rare to be listed."""
BOND_STEP = 0.5
BOND_ZERO = 16

_CLAUSE = re.compile(f"[{HANZI}]+")


def clauses(text: str) -> list[str]:
    return _CLAUSE.findall(text)


class Vocabulary:
    """Numbers the characters, and after them the commonest two-character words."""

    def __init__(self, entries: Sequence[str]) -> None:
        self._ids = {entry: number for number, entry in enumerate(entries)}

    def characters(self, clause: str) -> list[int]:
        return [self._ids.get(character, UNKNOWN) for character in clause]

    def words(self, clause: str) -> list[int]:
        return [self._ids[a + b] for a, b in pairwise(clause) if a + b in self._ids]

    def tokens(self, clause: str) -> list[int]:
        return self.characters(clause) + self.words(clause)


@dataclass(frozen=True)
class JudgeTables:
    entries: NDArray[np.str_]
    bonds: NDArray[np.uint8]
    """ln P(b|a)/P(b) for adjacent characters, in BOND_STEPs from BOND_ZERO; 0 for a pair too rare to list."""
    unlisted: NDArray[np.float32]
    """The same figure for any unlisted pair, by its first character."""
    rarity: NDArray[np.float16]
    """For each token, -ln of the share of ci that use it."""
    topic: NDArray[np.int8]
    """Token vectors that bring a clause near the rest of its poem."""
    title: NDArray[np.int8]
    body: NDArray[np.int8]
    """These two bring a title near its poem."""
    earlier: NDArray[np.int8]
    later: NDArray[np.int8]
    """These two bring a clause near the one that follows it."""

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.entries.tolist())

    def save(self, path: Path) -> None:
        np.savez_compressed(path, **{field.name: getattr(self, field.name) for field in fields(self)})


@cache
def judge_tables() -> JudgeTables:
    with np.load(PATH) as stored:
        return JudgeTables(**stored)
