"""When a loop of critique and revision stops: target, then plateau, then budget."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

Scores = Mapping[str, float]
Stop = Literal["target", "plateau", "budget"]


@dataclass(frozen=True)
class Rule:
    target_score: float = 8.0
    plateau_epsilon: float = 0.1
    max_rounds: int = 5
    weights: Mapping[str, float] = field(default_factory=dict)


def below(value: float, bound: float) -> bool:
    """`<` without rounding error: 6.1 - 6.0 is not below 0.1."""
    return value < bound - 1e-9


def weighted_mean(scores: Scores, weights: Mapping[str, float]) -> float:
    """A dimension with no weight named weighs 1. If nothing weighs anything, all weigh the same."""
    shares = {name: weights.get(name, 1.0) for name in scores}
    if not any(shares.values()):
        shares = dict.fromkeys(scores, 1.0)
    return sum(scores[name] * share for name, share in shares.items()) / (sum(shares.values()) or 1.0)


def regressions(before: Scores, after: Scores) -> list[str]:
    return [name for name, score in after.items() if name in before and below(score, before[name])]


def meets_target(rule: Rule, scores: Scores) -> bool:
    return bool(scores) and not below(min(scores.values()), rule.target_score)


def is_gain(rule: Rule, change: float) -> bool:
    return below(0, change) and not below(change, rule.plateau_epsilon)


def improved(rule: Rule, history: Sequence[Scores]) -> bool:
    """Whether any round stood a gain above the first."""
    means = [weighted_mean(scores, rule.weights) for scores in history]
    return any(is_gain(rule, mean - means[0]) for mean in means)


def first_reason(*, target: bool, plateau: bool, budget: bool) -> Stop | None:
    return "target" if target else "plateau" if plateau else "budget" if budget else None


def decide(rule: Rule, history: Sequence[Scores]) -> Stop | None:
    """Why to stop after the last round of `history`, or None to go on."""
    if not history:
        return None
    means = [weighted_mean(scores, rule.weights) for scores in history[-3:]]
    flat_twice = len(means) == 3 and below(
        max(means[1] - means[0], means[2] - means[1]), rule.plateau_epsilon
    )
    return first_reason(
        target=meets_target(rule, history[-1]),
        plateau=flat_twice and improved(rule, history),
        budget=len(history) >= rule.max_rounds,
    )
