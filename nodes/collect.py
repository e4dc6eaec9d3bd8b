"""Bring the round's drafts together, and flag those that repeat the champion or a sibling."""

from langgraph.runtime import Runtime

from ..state.base import Json
from ..state.run import State
from ..tools.originality import near_copy
from .context import Context
from .step import Step


def collect(state: State, runtime: Runtime[Context]) -> Json:
    drafts = [state["drafts"][number] for number in sorted(state["drafts"], key=int)]
    earlier = [state["champion"]] if state["champion"] else []
    candidates: list[Json] = []
    for draft in drafts:
        if "error" not in draft:
            twins = (poem["id"] for poem in (*earlier, *candidates) if _repeats(draft, poem))
            candidates.append(draft | {"near_copy_of": next(twins, None)})
    if not candidates:
        step = Step(state, runtime)
        message = f"the poet wrote nothing in round {step.round}: {drafts[0]['error']}"
        return step.end_early(f"{step.round}/*", message)
    return {"candidates": candidates}


def _repeats(draft: Json, earlier: Json) -> bool:
    """A conforming version of a faulty poem is a gain, and must not lose to it."""
    return draft["conforms"] <= earlier["conforms"] and near_copy(draft["text"], earlier["text"])
