"""Training, validation and test parts that share no title and no tune."""

import random
from collections.abc import Iterable

from ...state.errors import InputError

Task = tuple[str, str]
"""A tune and a title."""

PARTS = ("train", "validation", "test")
MIN_TASKS = 2
_SHUFFLES = 200


def split_tasks(tasks: Iterable[Task], seed: int) -> dict[str, list[Task]]:
    """A task whose tune went to one part and whose title to another is left out.

    Of many random deals, the one whose smallest part is largest is kept.
    """
    tasks = sorted(set(tasks))
    rng = random.Random(seed)
    deals = (_deal(rng.sample(tasks, len(tasks))) for _ in range(_SHUFFLES))
    best = max(deals, key=lambda parts: sorted(map(len, parts)))
    if min(map(len, best)) < MIN_TASKS:
        tunes, titles = len({tune for tune, _ in tasks}), len({title for _, title in tasks})
        raise InputError(
            f"too few examples: {len(tasks)} usable pairs of {tunes} tunes and {titles} titles. Training, "
            f"validation and test each need {MIN_TASKS} pairs, and share no tune and no title"
        )
    return dict(zip(PARTS, best, strict=True))


def _deal(tasks: list[Task]) -> list[list[Task]]:
    parts: list[list[Task]] = [[] for _ in PARTS]
    by_tune: dict[str, int] = {}
    by_title: dict[str, int] = {}
    for tune, title in tasks:
        smallest = min(range(len(parts)), key=lambda index: len(parts[index]))
        part = by_tune.get(tune, by_title.get(title, smallest))
        if by_title.get(title, part) == part:
            by_tune[tune] = by_title[title] = part
            parts[part].append((tune, title))
    return parts
