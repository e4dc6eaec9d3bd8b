"""Trying a user's prompt files before any model is paid to read them."""

from typing import Any

from ...state.brief import Brief, Intention, LastPoem, PoolAllusion
from ...state.config import Config
from ...state.memory import LIST_NAMES, Entry, Memory
from ...state.poem import Candidate, Evidence, Form
from ..critic import Suggestion
from ..metrics.intention import IntentionCase
from ..metrics.judge import JudgeCase
from ..metrics.memory import MemoryCase
from ..metrics.poet import PoetCase
from ..metrics.reviser import ReviserCase
from .asking import Question
from .editor import editing
from .judge import ranking, scoring
from .planner import planning
from .poet import writing
from .prompts import load_prompts
from .reviser import revising

_TUNE, _TEXT = "如梦令", "字"


def check_prompts(config: Config) -> None:
    """Raises InputError for a missing folder, a misnamed file or a template that fails."""
    if not config.prompts.dir:
        return
    prompts = load_prompts(config.prompts.dir)
    for profile in ("v1", "v2"):
        profiled = config.model_copy(
            update={"prompts": config.prompts.model_copy(update={"profile": profile})}
        )
        for question in _trial_questions(profiled):
            question.opening(prompts)


def _trial_questions(config: Config) -> list[Question[Any]]:
    """With each optional part and without it, so that both sides of a condition are run."""
    bare = Brief(cipai=_TUNE, title=_TEXT)
    scores = {"text": _TEXT, "structure_ok": False, "tonal_score": 0, "rhyme_score": 0}
    full = Brief(
        cipai=_TUNE,
        title=_TEXT,
        intention=Intention(theme=_TEXT, rhyme_guidance=[_TEXT]),
        allusions=[PoolAllusion(name=_TEXT, forms=[_TEXT], source=_TEXT, meaning=_TEXT)],
        memory=Memory.model_validate({name: [Entry(id=name, text=_TEXT)] for name in LIST_NAMES}),
        last_poem=LastPoem(**scores),
    )
    form = Form(**scores, conforms=False, faults=[{"kind": "tone", "line": 1, "message": _TEXT}])
    candidate = Candidate(**form.to_json(), id="r1c1", round=1, model="", draft=form)
    evidence = Evidence(round=1, candidates=[candidate], selected=candidate.id)
    suggestions = [Suggestion("tonal", "1", _TEXT)]
    questions: list[Question[Any]] = [
        ranking(JudgeCase(cipai=_TUNE, title=_TEXT, poems=[_TEXT, _TEXT]), config),
        scoring(_TUNE, _TEXT, _TEXT),
    ]
    for brief, remark in ((bare, ""), (full, _TEXT)):
        questions += [
            planning(IntentionCase(brief=brief, wish=remark), config),
            writing(PoetCase(brief=brief, feedback=remark), config),
            revising(ReviserCase(brief=brief, lines=[_TEXT], suggestions=suggestions), config),
            editing(MemoryCase(brief=brief, evidence=evidence), config),
        ]
    return questions
