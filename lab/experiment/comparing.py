"""From the fresh judge's ballots to a comparison of two arms, and what it means in plain words."""

from collections import Counter
from dataclasses import asdict
from statistics import fmean

from ...state.base import Json
from ...state.verdict import Ballot, Verdict
from .intervals import Effect, effect, finding
from .jobs import SIDES
from .measures import DIGITS, mean
from .plan import Contest
from .summary import Comparison, PairRow

_SHARES = {"win": 1.0, "forfeit_won": 1.0, "tie": 0.5, "loss": 0.0, "forfeit_lost": 0.0}


def _points(verdict: Verdict) -> float:
    return (verdict.informativeness + verdict.aesthetic) / 2


def _preference(ballot: Ballot) -> int:
    first, second = (ballot.verdicts[side] for side in SIDES)
    lead = second.rank - first.rank if first.rank and second.rank else _points(first) - _points(second)
    return (lead > 0) - (lead < 0)


def judged(ballots: list[Ballot], same_text: bool) -> Json:
    """A judge who prefers whichever poem comes first gives a tie, and no difference."""
    first, second = (fmean(_points(ballot.verdicts[side]) for ballot in ballots) for side in SIDES)
    votes = sum(map(_preference, ballots))
    if same_text:
        first = second = (first + second) / 2
        votes = 0
    return {
        "points": (round(first, DIGITS), round(second, DIGITS)),
        "difference": round(first - second, DIGITS),
        "outcome": "win" if votes > 0 else "loss" if votes < 0 else "tie",
    }


def comparison(contest: Contest, pairs: list[PairRow]) -> Comparison:
    differences = [(pair.cipai, pair.title, pair.difference) for pair in pairs if pair.difference is not None]
    found = effect(differences)
    outcomes = Counter(pair.outcome for pair in pairs)
    return Comparison(
        label=contest.label,
        arm=contest.first.name,
        model=contest.first.model,
        against=contest.second.name,
        against_model=contest.second.model,
        pairs=len(pairs),
        judged=len(differences),
        **asdict(found),
        wins=outcomes["win"],
        ties=outcomes["tie"],
        losses=outcomes["loss"],
        forfeits_won=outcomes["forfeit_won"],
        forfeits_lost=outcomes["forfeit_lost"],
        win_rate=mean(_SHARES.get(pair.outcome) for pair in pairs),
        verdict=finding(found.interval),
        reading=reading(*contest.names, found),
    )


def reading(first: str, second: str, found: Effect) -> str:
    verdict = finding(found.interval)
    if found.interval is None or found.difference is None:
        return f"Too few tasks ({found.tasks}) to tell a difference between {first} and {second} from noise."
    low, high = found.interval
    if verdict == "within_noise":
        return (
            f"The difference between {first} and {second} is within noise: "
            f"anything from {low:+.2f} to {high:+.2f} points fits these {found.tasks} tasks."
        )
    claim = f"{first} scores {abs(found.difference):.2f} points {'above' if low > 0 else 'below'} {second}"
    if finding(found.crossed_interval) == verdict:
        return f"{claim}, beyond noise, and the gap holds across tunes and titles."
    return f"{claim}, beyond noise on these tunes and titles; they are too few to say so of others."
