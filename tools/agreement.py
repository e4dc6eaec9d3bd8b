"""How far the ballots on one batch agree."""

from collections.abc import Sequence
from itertools import combinations
from statistics import fmean

from ..state.base import Json
from ..state.verdict import Ballot


def agreement(ballots: Sequence[Ballot]) -> Json:
    """Each figure is None where there was nothing to compare.

    `between_judges` and `between_orders` are the share of pairs of poems that two ballots put the same
    way round: 1 is full agreement and 0.5 is chance. A tie on one side only counts half.
    """
    pairs = list(combinations(ballots, 2))
    firsts = [b.verdicts[b.order[0]].rank == 1 for b in ballots if b.mode == "relative" and b.verdicts]
    return {
        "between_judges": _mean([x for a, b in pairs if a.seat != b.seat for x in _concordance(a, b)]),
        "between_orders": _mean([x for a, b in pairs if a.seat == b.seat for x in _concordance(a, b)]),
        "first_place_wins": _mean(firsts),
        "ballots": len(ballots),
        "fallbacks": sum(ballot.fallback is not None for ballot in ballots),
        "failures": sum(ballot.error is not None for ballot in ballots),
    }


def _mean(values: Sequence[float]) -> float | None:
    return round(fmean(values), 4) if values else None


def _concordance(a: Ballot, b: Ballot) -> list[float]:
    shared = [id for id in a.verdicts if id in b.verdicts]
    return [1 - abs(_preference(a, *pair) - _preference(b, *pair)) / 2 for pair in combinations(shared, 2)]


def _preference(ballot: Ballot, first: str, second: str) -> int:
    x, y = ballot.verdicts[first], ballot.verdicts[second]
    if x.rank is not None and y.rank is not None:
        lead = y.rank - x.rank
    else:
        lead = (x.informativeness + x.aesthetic) - (y.informativeness + y.aesthetic)
    return (lead > 0) - (lead < 0)
