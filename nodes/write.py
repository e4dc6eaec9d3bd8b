"""One candidate: drafted, checked and repaired. k of these run at once."""

from langgraph.runtime import Runtime

from ..state.base import Json
from ..state.errors import ModelError, ReplyError
from ..state.poem import Candidate, Form
from ..state.run import WriteTask
from ..tools.allusions.matching import find_allusions
from ..tools.repair import compose
from .context import Context
from .step import Step


def write(state: WriteTask, runtime: Runtime[Context]) -> Json:
    step = Step(state, runtime)
    number, roles = state["number"], step.roles
    try:
        poem = compose(
            step.brief, roles.poet, roles.reviser, step.config.repair, step.call(step.round, "write", number)
        )
    except (ModelError, ReplyError) as error:
        draft = {"error": str(error)}
    else:
        history = {"draft": poem.draft, "edits": poem.edits, "rewrites": poem.rewrites, "copied": poem.copied}
        draft = as_candidate(step, number, poem.form, model=roles.poet.name, **history).to_json()
    return {"drafts": {str(number): draft}, **step.spent(f"write/{number}")}


def as_candidate(step: Step, number: int, form: Form, **history: object) -> Candidate:
    allusions = find_allusions(form.text, tuple(step.config.kg.files))
    return Candidate.model_validate(
        {
            **dict(form),
            **history,
            "id": f"r{step.round}c{number}",
            "round": step.round,
            "allusions": allusions,
            "allusion_count": len(allusions),
        }
    )
