"""Find the allusions that suit the title."""

from langgraph.runtime import Runtime

from ..state.base import Json
from ..state.brief import Pool
from ..state.run import State
from ..tools.allusions.retrieval import retrieve_pool
from .context import Context
from .step import Step


def retrieve(state: State, runtime: Runtime[Context]) -> Json:
    if state["pool"]:
        return {}
    config = Step(state, runtime).config
    if not config.kg.enabled:
        return {"pool": Pool().to_json()}
    return {"pool": retrieve_pool(state["title"], config.prompts.intention.seed, config.kg).to_json()}
