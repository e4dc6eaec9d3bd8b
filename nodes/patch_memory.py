"""Turn the round's evidence into lessons. The editor proposes; code applies."""

from langgraph.runtime import Runtime
from pydantic import ValidationError

from ..state.base import Json
from ..state.errors import InputError, ModelError, ReplyError
from ..state.memory import Patch
from ..state.poem import Evidence
from ..state.run import State
from ..tools.memory import apply_patch, fallback_patch
from ..tools.settings import explain
from .context import Context
from .step import Step


def patch_memory(state: State, runtime: Runtime[Context]) -> Json:
    step = Step(state, runtime)
    brief, settings = step.brief, step.config.memory_settings
    evidence = Evidence(round=step.round, candidates=step.candidates, selected=state["selected"] or "")
    source, raw, error = step.roles.editor.name, "", None
    if (own := state.get("patch")) is not None:
        source, patch = "user", _own_patch(own)
    elif settings.frozen:
        source, patch = "frozen", Patch()
    else:
        try:
            proposal = step.roles.editor.propose(brief, evidence, step.call(step.round, "memory"))
            patch, raw = proposal.patch, proposal.raw
        except (ModelError, ReplyError) as failure:
            source, patch = "fallback", fallback_patch(brief, evidence)
            raw, error = getattr(failure, "raw", ""), str(failure)

    memory, rejected = brief.memory, []
    if source != "frozen":
        memory, rejected = apply_patch(memory, patch, brief, evidence, settings)
    snapshot = {
        "patch": patch.to_json(),
        "patch_raw": raw,
        "source": source,
        "error": error,
        "rejected": [rejection.to_json() for rejection in rejected],
    }
    return {"memory": memory.to_json(), "snapshot": snapshot, **step.spent("memory")}


def _own_patch(data: object) -> Patch:
    try:
        return Patch.model_validate(data, extra="forbid")
    except ValidationError as error:
        raise InputError(explain(error, Patch, "patch")) from None
