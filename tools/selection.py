"""From ballots to a winner: gates first, then scores."""

import random
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from statistics import fmean
from typing import Any

from ..state.config import RunSettings
from ..state.poem import Candidate
from ..state.verdict import Ballot, Verdict
from .stopping import weighted_mean

FEWEST_ALLUSIONS, MOST_ALLUSIONS = 2, 3
# Means of the same scores in another order must tie exactly.
DIGITS = 6


def ac_factor(allusion_count: int) -> float:
    return float(-max(FEWEST_ALLUSIONS - allusion_count, allusion_count - MOST_ALLUSIONS, 0))


def tally(
    candidates: Sequence[Candidate], ballots: Sequence[Ballot], run: RunSettings, has_pool: bool
) -> list[Candidate]:
    """The candidates with their scores from these ballots alone. One that no judge scored has None."""
    return [_scored(candidate, ballots, run, has_pool) for candidate in candidates]


def _scored(candidate: Candidate, ballots: Sequence[Ballot], run: RunSettings, has_pool: bool) -> Candidate:
    by_seat: dict[int, list[Verdict]] = defaultdict(list)
    for ballot in sorted(ballots, key=lambda ballot: (ballot.seat, ballot.order)):
        if verdict := ballot.verdicts.get(candidate.id):
            by_seat[ballot.seat].append(_points(verdict, ballot, run))

    def mean(read: Callable[[Verdict], float | None]) -> float | None:
        seats = [[value for v in verdicts if (value := read(v)) is not None] for verdicts in by_seat.values()]
        means = [fmean(values) for values in seats if values]
        return round(fmean(means), DIGITS) if means else None

    informativeness, aesthetic = mean(lambda v: v.informativeness), mean(lambda v: v.aesthetic)
    density = ac_factor(candidate.allusion_count) if has_pool else 0.0
    fitness = score = None
    if informativeness is not None and aesthetic is not None:
        fitness = round(
            (informativeness + aesthetic) / 10 + candidate.tonal_score + candidate.rhyme_score, DIGITS
        )
        score = round(
            fitness + run.allusion_weight * density + run.rhyme_weight * candidate.rhyme_score, DIGITS
        )
    reasons = (verdict.reason for verdicts in by_seat.values() for verdict in verdicts)
    return candidate.model_copy(
        update={
            "informativeness": informativeness,
            "aesthetic": aesthetic,
            "rank": mean(lambda v: v.rank),
            "reasons": list(dict.fromkeys(filter(None, reasons))),
            "ac_factor": density,
            "fitness": fitness,
            "selection_score": score,
        }
    )


def _points(verdict: Verdict, ballot: Ballot, run: RunSettings) -> Verdict:
    """Under `score_from: rank`, first place is 10 and last is 1."""
    if run.score_from != "rank" or verdict.rank is None or len(ballot.order) < 2:
        return verdict
    points = 10 - 9 * (verdict.rank - 1) / (len(ballot.order) - 1)
    return verdict.model_copy(update={"informativeness": points, "aesthetic": points})


def is_sound(candidate: Candidate) -> bool:
    """The first gate: the right structure, no degenerate text and nothing copied."""
    return (
        candidate.structure_ok
        and not candidate.copied
        and candidate.near_copy_of is None
        and not any(fault.get("kind") == "repetition" for fault in candidate.faults)
    )


def ranked(candidates: Sequence[Candidate], turn: int = 0) -> list[Candidate]:
    """Best first. A full tie is drawn by lot from `turn`, so that it favours no candidate's number."""
    drawn = sorted(candidates, key=lambda candidate: candidate.id)
    random.Random(f"tie/{turn}").shuffle(drawn)
    return sorted(drawn, key=_standing)


def beats(a: Candidate, b: Candidate) -> bool:
    """Whether `a` ranks above `b` with no lot drawn."""
    return _standing(a) < _standing(b)


def _standing(candidate: Candidate) -> tuple[float, ...]:
    return (
        not is_sound(candidate),
        not candidate.conforms,
        candidate.selection_score is None,
        -(candidate.selection_score or 0.0),
        candidate.rank or float("inf"),
    )


def margin(a: Candidate, b: Candidate, weights: Mapping[Any, float]) -> float | None:
    """The lead of `a` over `b` in judges' points, or None if either is unjudged."""
    if a.informativeness is None or a.aesthetic is None or b.informativeness is None or b.aesthetic is None:
        return None
    leads = {"informativeness": a.informativeness - b.informativeness, "aesthetic": a.aesthetic - b.aesthetic}
    return round(weighted_mean(leads, weights), DIGITS)
