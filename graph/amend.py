"""Carrying a stored state on under a changed config."""

import secrets

from ..state.base import Json
from ..state.call import Usage
from ..state.config import Config
from ..state.errors import InputError
from ..state.memory import Memory
from ..state.scope import run_part
from ..tools.memory import cold_start, without_first_lessons
from ..tools.models.cast import Cast
from ..tools.progress import out_of_budget
from ..tools.storage.archive import Archive


def amended(state: Json, config: Config, roles: Cast) -> Json:
    """The state to start from. What the changed settings had decided is left for the graph to find again."""
    # Validated, so that a setting added by a later release does not count as a change.
    old, new = (run_part(each.to_json()) for each in (Config.model_validate(state["settings"]), config))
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
    restyled = _style(old) != _style(new)
    if restyled or (state["round"] == 0 and state["models"]["intention"] != entry["models"]["intention"]):
        entry["intention"] = None
    if restyled:
        memory = Memory.model_validate(state["memory"])
        kept = memory if state["round"] else without_first_lessons(memory)
        entry["memory"] = cold_start(state["cipai"], config, kept).to_json()
    return entry


def _style(settings: Json) -> tuple[object, ...]:
    """What the intention and the first lessons are made from."""
    return settings["prompts"], settings["rhyme_memory"], settings["run"]["rhyme_book"]


def resumed(archive: Archive, run: Json, config: Config, roles: Cast) -> Json | None:
    """The state to start again from, or None if the run can simply go on."""
    state = archive.runs.latest_state(run)
    # An outage that began with the first call need not cost the run its intention.
    replan = (
        (run["status"], state["round"]) == ("failed", 0)
        and (state["intention"] or {}).get("source") == "fallback"
        and not any(exchange.outcome == "reply" for exchange in archive.replies.loose(run["id"]))
    )
    if not replan and config.to_json() == Config.model_validate(archive.runs.config(run["id"])).to_json():
        return None
    entry = amended(state, config, roles)
    entry["stop_reason"] = entry["stop_reason"] or state["stop_reason"]
    return entry | {"intention": None} if replan else entry


def for_branch(config: Config, kept: int) -> Config:
    """The parent's config with a new seed. A branch at its last round is still meant to go on."""
    branch = config.model_copy(deep=True)
    branch.run.seed = secrets.randbits(32)
    branch.run.rounds = config.run.rounds and max(config.run.rounds, kept + 1)
    branch.convergence.max_rounds = max(config.convergence.max_rounds, kept + 1)
    return branch


def refuse_spent(state: Json, entry: Json, config: Config, last_round: Json) -> None:
    """The caps count the rounds that are kept, so a branch may have nothing left to spend."""
    total, last = Usage.model_validate(state["usage"]), Usage.model_validate(last_round | {"refused": 0})
    as_costly = state["models"] == entry["models"] and config.run.k >= state["settings"]["run"]["k"]
    if as_costly and not entry["stop_reason"] and out_of_budget(config.convergence, total, last):
        raise InputError(
            f"the rounds that are kept used {total.tokens:,} tokens, and the cap leaves no room for another; "
            "raise convergence.max_tokens or convergence.max_cost"
        )
