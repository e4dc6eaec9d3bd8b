"""Training, validation and test parts that share no title and no tune."""

import random
from collections.abc import Iterable

from ...state.errors import InputError
from ...tools.memory.wording import bare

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
    spelling = {title: bare(title) or title for _, title in tasks}
    deals = (_deal(rng.sample(tasks, len(tasks)), spelling) for _ in range(_SHUFFLES))
    best = max(deals, key=lambda parts: sorted(map(len, parts)))
    if min(map(len, best)) < MIN_TASKS:
        tunes, titles = len({tune for tune, _ in tasks}), len(set(spelling.values()))
        raise InputError(
            f"too few examples: {len(tasks)} usable pairs of {tunes} tunes and {titles} titles. Training, "
            f"validation and test each need {MIN_TASKS} pairs, and share no tune and no title"
        )
    return dict(zip(PARTS, best, strict=True))


def _deal(tasks: list[Task], spelling: dict[str, str]) -> list[list[Task]]:
    """One title stays one in traditional characters, or with other marks."""
    parts: list[list[Task]] = [[] for _ in PARTS]
    by_tune: dict[str, int] = {}
    by_title: dict[str, int] = {}
    for task in tasks:
        tune, title = task[0], spelling[task[1]]
        smallest = min(range(len(parts)), key=lambda index: len(parts[index]))
        part = by_tune.get(tune, by_title.get(title, smallest))
        if by_title.get(title, part) == part:
            by_tune[tune] = by_title[title] = part
            parts[part].append(task)
    return parts
