"""The six things that the embedded judge measures in a poem."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ..prosody.characters import fold, hanzi
from .judge_tables import BOND_STEP, BOND_ZERO, EDGE, UNKNOWN, JudgeTables

Values = NDArray[np.float64]

STRONGEST_BOND = 3.0
"""A set phrase is no better joined than any other real word."""
UNKNOWN_BOND = -1.0
RAREST = 5.5
"""No one rare character of a title outweighs all the others."""
NAMING = 0.4
"""What it adds to use the title's own characters."""


@dataclass(frozen=True)
class Measures:
    """The first four have a value for each clause."""

    phrasing: Values
    unity: Values
    flow: Values
    freshness: Values
    relevance: float | None
    """None for a title that the tables cannot read."""
    repetition: float


def measure(tables: JudgeTables, title: str, clauses: Sequence[str]) -> Measures:
    folded = [fold(clause) for clause in clauses]
    characters = [tables.vocabulary.characters(clause) for clause in folded]
    tokens = [tables.vocabulary.tokens(clause) for clause in folded]
    return Measures(
        phrasing=np.array([_phrasing(tables, clause) for clause in characters]),
        unity=_unity(tables, tokens),
        flow=_flow(tables, tokens),
        freshness=np.array([_freshness(tables, clause) for clause in folded]),
        relevance=_relevance(tables, fold(hanzi(title)), [token for clause in tokens for token in clause]),
        repetition=_repetition(folded),
    )


def _sums(vectors: NDArray[np.int8], bags: Sequence[Sequence[int]]) -> Values:
    return np.array([vectors[list(bag)].sum(axis=0) for bag in bags], dtype=float)


def _cosines(a: Values, b: Values) -> Values:
    return (a * b).sum(axis=1) / np.sqrt((a * a).sum(axis=1) * (b * b).sum(axis=1)).clip(min=1)


def _phrasing(tables: JudgeTables, characters: list[int]) -> float:
    """How much likelier each character is after the one before it than anywhere."""
    first, second = np.array([EDGE, *characters]), np.array([*characters, EDGE])
    steps = tables.bonds[first, second].astype(float)
    bonds = np.where(steps > 0, (steps - BOND_ZERO) * BOND_STEP, tables.unlisted[first])
    bonds[(first == UNKNOWN) | (second == UNKNOWN)] = UNKNOWN_BOND
    return float(bonds.clip(max=STRONGEST_BOND).mean())


def _freshness(tables: JudgeTables, clause: str) -> float:
    """The share of adjacent pairs that are not among the corpus's commonest words."""
    return 1 - len(tables.vocabulary.words(clause)) / max(len(clause) - 1, 1)


def _unity(tables: JudgeTables, tokens: list[list[int]]) -> Values:
    """How near each clause's subject is to that of the rest."""
    subjects = _sums(tables.topic, tokens)
    return _cosines(subjects, subjects.sum(axis=0) - subjects)


def _flow(tables: JudgeTables, tokens: list[list[int]]) -> Values:
    """How well each clause follows the one before and leads to the next, or opens or closes the poem."""
    joins = _cosines(_sums(tables.earlier, [[EDGE], *tokens]), _sums(tables.later, [*tokens, [EDGE]]))
    return (joins[:-1] + joins[1:]) / 2


def _relevance(tables: JudgeTables, title: str, poem: list[int]) -> float | None:
    """How like the poems on such a title this one is, and whether it names the title's rarer characters."""
    asked = [token for token in tables.vocabulary.tokens(title) if token != UNKNOWN]
    if not asked:
        return None
    weights = tables.rarity[asked].astype(float).clip(max=RAREST)
    named = weights @ np.isin(asked, poem) / weights.sum()
    return float(_cosines(_sums(tables.title, [asked]), _sums(tables.body, [poem]))[0] + NAMING * named)


def _repetition(clauses: Sequence[str]) -> float:
    """The share of characters and pairs said before. A refrain or a doubled character is said on purpose."""
    said = [
        clause
        for before, clause in pairwise(["", *clauses])
        if len(clause) > 4 or not before.endswith(clause)
    ]
    pairs = [a + b for clause in said for a, b in pairwise(clause)]
    characters = [b for clause in said for a, b in pairwise(f" {clause}") if a != b]
    return 1 - (len(set(pairs)) + len(set(characters))) / (len(pairs) + len(characters))
