"""Carrying a stored state on under a changed config."""

from ..state.base import Json
from ..state.config import Config
from ..state.errors import InputError
from ..state.memory import Memory
from ..state.scope import run_part
from ..tools.memory import cold_start
from ..tools.models.cast import Cast


def amended(state: Json, config: Config, roles: Cast) -> Json:
    """The state to start from. What the changed settings had decided is left for the graph to find again."""
    old, new = state["settings"], run_part(config.to_json())
    fixed = ("cipai", "title", "rhyme_book") if state["round"] else ("cipai", "title")
    for key in fixed:
        if old["run"][key] != new["run"][key]:
            raise InputError(
                f"run.{key} cannot change from {old['run'][key]}: the rounds so far would lose their "
                "meaning. Start a new run instead"
            )
    total = config.run.rounds
    if total is not None and total < state["round"]:
        raise InputError(f"rounds is the new total, so it cannot be under the {state['round']} that are kept")

    entry = state | {"settings": new, "models": roles.names(), "best": None}
    entry["stop_reason"] = "fixed" if total == state["round"] else None
    if old["kg"] != new["kg"] or old["prompts"]["intention"]["seed"] != new["prompts"]["intention"]["seed"]:
        entry["pool"] = None
    restyled = old["prompts"] != new["prompts"] or old["rhyme_memory"] != new["rhyme_memory"]
    if restyled or (state["round"] == 0 and state["models"]["intention"] != entry["models"]["intention"]):
        entry["intention"] = None
    if restyled:
        learned = Memory.model_validate(state["memory"])
        entry["memory"] = cold_start(state["cipai"], config, learned if learned.version else None).to_json()
    return entry


def with_room_after(config: Config, kept: int) -> Config:
    """A branch at its parent's last round is still meant to go on."""
    run, convergence = config.run, config.convergence
    if run.rounds is not None:
        run = run.model_copy(update={"rounds": max(run.rounds, kept + 1)})
    convergence = convergence.model_copy(update={"max_rounds": max(convergence.max_rounds, kept + 1)})
    return config.model_copy(update={"run": run, "convergence": convergence})
