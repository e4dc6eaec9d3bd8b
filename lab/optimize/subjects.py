"""What the optimiser needs to know about each role. A new role is one more entry of `SUBJECTS`."""

import random
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from ...state.config import Config
from ...tools.chat_roles.asking import Question
from ...tools.chat_roles.editor import editing
from ...tools.chat_roles.judge import ranking
from ...tools.chat_roles.planner import planning
from ...tools.chat_roles.poet import writing
from ...tools.chat_roles.reviser import revising
from ...tools.metrics import LayeredMetric, intention, judge, memory, poet, reviser
from ...tools.roles import Call, Judge
from .examples import Example


@dataclass(frozen=True)
class Subject:
    """`reads` and `answers` describe the two fields of the role's DSPy signature."""

    reads: str
    answers: str
    questions: Callable[[Example, Config], Iterator[Question[Any]]]
    metric: Callable[[Judge, Call], LayeredMetric[Any, Any]]
    needs: str = ""
    writes_poems: bool = False


def _plans(example: Example, config: Config) -> Iterator[Question[Any]]:
    case = intention.IntentionCase(
        brief=example.brief,
        wish=example.wish,
        season=example.season,
        max_chars=config.prompts.intention.max_chars,
    )
    yield planning(case, config)


def _drafts(example: Example, config: Config) -> Iterator[Question[Any]]:
    """A run's drafts of one round differ in the rhymes that they are offered, and so do these."""
    for number in range(config.run.k):
        seed = Call(f"{example.brief.title}/{example.brief.memory.version}/{number}").seed
        yield writing(poet.PoetCase(brief=example.brief, seed=seed), config)


def _revisions(example: Example, config: Config) -> Iterator[Question[Any]]:
    for candidate in example.evidence.candidates if example.evidence else []:
        if case := reviser.case_of(example.brief, candidate.draft.text):
            yield revising(case, config)


def _rankings(example: Example, config: Config) -> Iterator[Question[Any]]:
    """A run's ranks would teach a judge to agree with itself, so its poem is set against a spoilt one."""
    if example.evidence is None:
        return
    poems = [
        c.text for c in example.evidence.candidates if example.ranked or c.id == example.evidence.selected
    ]
    rng = random.Random(poems[0])
    tiers = list(enumerate(poems if example.ranked else dict.fromkeys([*poems, _jumbled(poems[0], rng)])))
    if len(tiers) > 1:
        rng.shuffle(tiers)
        brief = example.brief
        order, shown = map(list, zip(*tiers, strict=True))
        yield ranking(judge.JudgeCase(cipai=brief.cipai, title=brief.title, poems=shown, tiers=order), config)


def _jumbled(poem: str, rng: random.Random) -> str:
    """Lines of one length change places, so that the shape gives nothing away."""
    lines = re.findall(r"\w+", poem)
    rng.shuffle(lines)

    def another(match: re.Match[str]) -> str:
        return lines.pop(next(at for at, line in enumerate(lines) if len(line) == len(match[0])))

    return re.sub(r"\w+", another, poem)


def _patches(example: Example, config: Config) -> Iterator[Question[Any]]:
    if example.evidence:
        case = memory.MemoryCase(
            brief=example.brief, evidence=example.evidence, settings=config.memory_settings
        )
        yield editing(case, config)


SUBJECTS = {
    "intention": Subject(
        "A tune, a title and perhaps the author's wish.",
        "What the ci will say, as JSON.",
        _plans,
        lambda *_: intention.METRIC,
    ),
    "poet": Subject(
        "A tune with its pattern of tones and rhymes, a title, and the poet's memory.",
        "A new Song ci that keeps the pattern.",
        _drafts,
        poet.poet_metric,
        writes_poems=True,
    ),
    "reviser": Subject(
        "A draft ci, and its faults by line.",
        "The mended lines, as JSON.",
        _revisions,
        lambda *_: reviser.METRIC,
        needs="drafts with faults",
    ),
    "judge": Subject(
        "Several ci on one tune and title.",
        "A reason, two scores and a rank for each, as JSON.",
        _rankings,
        lambda *_: judge.METRIC,
        needs="poems",
    ),
    "memory": Subject(
        "A poet's memory, and one round's poems with their faults and reviews.",
        "Lessons to add and remove, as JSON.",
        _patches,
        lambda *_: memory.METRIC,
        needs="poems",
    ),
}
