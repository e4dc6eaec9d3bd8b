"""What an optimisation found, and whether it is to be believed."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean, stdev
from typing import Literal

from scipy.special import stdtrit

from ...state.base import Record
from ...state.call import Usage
from .bench import Attempt, Item
from .split import Task

Verdict = Literal["better", "within_noise", "no_better", "unchanged", "memorised"]


class Layers(Record):
    score: float
    rules: float
    answer: float
    quality: float


class Comparison(Record):
    """Over the examples scored under both prompts. `gain` and its 95% interval weigh each task equally."""

    examples: int
    unscored: int
    before: Layers
    after: Layers
    gain: float
    interval: tuple[float, float] | None


class Report(Record):
    role: str
    optimizer: str
    model: str
    seed: int
    verdict: Verdict
    recommended: bool
    memorised: list[str]
    test: Comparison
    validation: Comparison | None
    split: dict[str, list[Task]]
    guidance: str
    prompts_dir: str
    prompt_file: str
    usage: Usage


def compare(items: Sequence[Item], before: Sequence[Attempt], after: Sequence[Attempt]) -> Comparison | None:
    pairs = [
        (item.task, old.score, new.score)
        for item, old, new in zip(items, before, after, strict=True)
        if old.score and new.score
    ]
    if not pairs:
        return None
    by_task: dict[Task, list[float]] = defaultdict(list)
    for task, old, new in pairs:
        by_task[task].append(new.score - old.score)
    gains = [fmean(differences) for differences in by_task.values()]
    old_means, new_means = (
        Layers(
            **{layer: fmean(getattr(pair[side], layer) for pair in pairs) for layer in Layers.model_fields}
        )
        for side in (1, 2)
    )
    return Comparison(
        examples=len(pairs),
        unscored=len(items) - len(pairs),
        before=old_means,
        after=new_means,
        gain=fmean(gains),
        interval=_interval(gains),
    )


def verdict_on(test: Comparison, changed: bool, memorised: Sequence[str]) -> Verdict:
    if not changed:
        return "unchanged"
    if memorised:
        return "memorised"
    if test.gain <= 0:
        return "no_better"
    return "better" if test.interval and test.interval[0] > 0 else "within_noise"


def _interval(gains: Sequence[float]) -> tuple[float, float] | None:
    if len(gains) < 2:
        return None
    half = float(stdtrit(len(gains) - 1, 0.975) * stdev(gains) / len(gains) ** 0.5)
    return fmean(gains) - half, fmean(gains) + half
