"""The planner's metric: an intention fits its title, and says more than the title does."""

from itertools import pairwise

from ...state.base import Record
from ...state.brief import Brief, Intention
from ..prosody.characters import fold, hanzi
from .layered import Grade, LayeredMetric

PARTS = {"theme": "主旨", "mood": "情绪", "season": "季节", "scene": "情景", "arc": "章法"}
SEASONS = "春夏秋冬"
_PROSE_PARTS = ("theme", "mood", "scene", "arc")


class IntentionCase(Record):
    """`season` is the right one, where the title implies it without naming it."""

    brief: Brief
    wish: str = ""
    season: str = ""
    max_chars: int = 600


def has_a_theme(case: IntentionCase, plan: Intention) -> str | None:
    if len(hanzi(plan.theme)) < 2 or plan.theme == PARTS["theme"]:
        return "theme 须用中文写出这首词的主旨。"
    return None


def fits_the_title(case: IntentionCase, plan: Intention) -> Grade:
    """Handing the title back, however often, takes up nothing."""
    asked = _characters(case.brief.title + case.wish)
    said = "".join(_characters(getattr(plan, part)) for part in _parts_that_add(case, plan))
    if not said:
        return Grade(0, "只是复述了题目。")
    # A plan puts much of a title in other words, so half of its characters is full marks.
    taken_up = min(1, 2 * len(set(asked) & set(said)) / len(set(asked))) if asked else 1
    right, chosen = _seasons(case.season or case.brief.title), _seasons(plan.season)
    in_season = bool(chosen & right) if right else len(chosen) <= 1
    remarks = ["立意离开了题目或作者的心愿。"] * (taken_up < 1) + ["季节须只有一个，且合于题目。"] * (
        not in_season
    )
    return Grade(taken_up * (1 if in_season else 0.5), "".join(remarks))


def says_something(case: IntentionCase, plan: Intention) -> Grade:
    if sum(len(getattr(plan, part)) for part in PARTS) > case.max_chars:
        return Grade(0, f"合计超过 {case.max_chars} 字，多出的会被截去。")
    adding = _parts_that_add(case, plan)
    idle = [part for part in _PROSE_PARTS if part not in adding]
    return Grade(len(adding) / len(_PROSE_PARTS), f"{'、'.join(idle)} 空着，或只是重复。" if idle else "")


def _parts_that_add(case: IntentionCase, plan: Intention) -> list[str]:
    """Those in which most pairs of characters are new."""
    seen = set(pairwise(_characters(case.brief.title + case.wish)))
    adding = []
    for part in _PROSE_PARTS:
        pairs = list(pairwise(_characters(getattr(plan, part))))
        if 2 * len(set(pairs) - seen) > len(pairs):
            adding.append(part)
        seen.update(pairs)
    return adding


def _characters(text: str) -> str:
    return fold(hanzi(text))


def _seasons(text: str) -> set[str]:
    return set(text) & set(SEASONS)


RULES = [has_a_theme]
METRIC = LayeredMetric(RULES, fits_the_title, says_something)
