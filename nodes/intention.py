"""Decide once what the poem is to say."""

from langgraph.runtime import Runtime

from ..state.base import Json
from ..state.errors import ModelError, ReplyError
from ..state.run import State
from ..tools.embedded.planner import default_intention
from ..tools.memory import rhyme_guidance
from .context import Context
from .step import Step


def intention(state: State, runtime: Runtime[Context]) -> Json:
    step = Step(state, runtime)
    prompts = step.config.prompts
    if state["intention"] or prompts.profile == "v1" or not prompts.intention.enabled:
        return {}
    seed = prompts.intention.seed
    try:
        plan = step.roles.planner.plan(step.brief, seed, step.call("setup", "intention"))
    except (ModelError, ReplyError) as error:
        plan = default_intention(state["title"], seed, str(error))
    if step.config.rhyme_memory.enabled:
        plan.rhyme_guidance = rhyme_guidance(state["cipai"], step.config.run.rhyme_book)
    return {"intention": plan.to_json(), **step.spent("intention")}
