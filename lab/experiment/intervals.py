"""How far a mean difference can be trusted.

The seeds of one task are not independent, so each task counts once, with its mean.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from statistics import fmean
from typing import TypeVar

from scipy import stats

from .summary import Finding, Interval

Key = TypeVar("Key", bound=Hashable)

CONFIDENCE = 0.95
# Whole-number scores often agree by chance. Under a sign test it takes six tasks for that to be unlikely.
FEWEST_WITHOUT_SPREAD = 6


@dataclass(frozen=True)
class Effect:
    tasks: int
    difference: float | None = None
    interval: Interval | None = None
    """For these tunes and titles."""
    crossed_interval: Interval | None = None
    """For new tunes and titles."""
    p_value: float | None = None


def finding(interval: Interval | None) -> Finding:
    if interval is None:
        return "too_few"
    return "better" if interval[0] > 0 else "worse" if interval[1] < 0 else "within_noise"


def effect(differences: Iterable[tuple[str, str, float]]) -> Effect:
    """From each pair's tune, title and difference."""
    tasks = _means(((tune, title), value) for tune, title, value in differences)
    values = list(tasks.values())
    if len(values) < 2:
        return Effect(len(values), values[0] if values else None)
    mean = fmean(values)
    if math.isclose(min(values), max(values), abs_tol=1e-9):
        return Effect(len(values), mean, (mean, mean) if len(values) >= FEWEST_WITHOUT_SPREAD else None)
    test = stats.ttest_1samp(values, 0.0)
    low, high = map(float, test.confidence_interval(CONFIDENCE))
    crossed = _crossed_margin(tasks)
    margin = crossed if crossed is None else max(crossed, high - mean)
    wider = None if margin is None else (mean - margin, mean + margin)
    return Effect(len(values), mean, (low, high), wider, float(test.pvalue))  # pyright: ignore


def _crossed_margin(tasks: dict[tuple[str, str], float]) -> float | None:
    """Tunes and titles as crossed random effects, with Satterthwaite's degrees of freedom.

    An arm that suits some tunes more than others has been tried on 8 tunes, not on 48 independent tasks.
    """
    tunes = _means((tune, value) for (tune, _), value in tasks.items())
    titles = _means((title, value) for (_, title), value in tasks.items())
    freedoms = [len(tunes) - 1, len(titles) - 1, len(tasks) - len(tunes) - len(titles) + 1]
    if min(freedoms) < 1:
        return None
    mean = fmean(tasks.values())
    residue = sum((value - tunes[tune] - titles[title] + mean) ** 2 for (tune, title), value in tasks.items())
    parts = [float(stats.sem(list(means.values()))) ** 2 for means in (tunes, titles)]
    parts.append(-residue / freedoms[2] / len(tasks))
    if (variance := sum(parts)) <= 0:
        return 0.0
    freedom = variance**2 / sum(part**2 / count for part, count in zip(parts, freedoms, strict=True))
    return float(stats.t.interval(CONFIDENCE, max(freedom, min(freedoms[:2])), scale=math.sqrt(variance))[1])


def _means(values: Iterable[tuple[Key, float]]) -> dict[Key, float]:
    groups: dict[Key, list[float]] = defaultdict(list)
    for key, value in values:
        groups[key].append(value)
    return {key: fmean(group) for key, group in groups.items()}
