"""Record what the coming rounds start from. For a new run this is round 0."""

from langgraph.runtime import Runtime

from ..state.base import Json
from ..state.run import State
from ..tools.memory import rhyme_guidance
from .context import Context
from .record import close_stage
from .step import Step


def prepare(state: State, runtime: Runtime[Context]) -> Json:
    step = Step(state, runtime)
    config = step.config
    guidance = rhyme_guidance(state["cipai"], config.run.rhyme_book) if config.rhyme_memory.enabled else []
    body = {
        "config": config.to_json(),
        "models": state["models"],
        "intention": state["intention"] or {"source": "disabled", "error": None, "rhyme_guidance": guidance},
        "pool": state["pool"],
        "planned": "intention" in state.get("spent", {}),
    }
    return close_stage(step, "setup", body, {})
