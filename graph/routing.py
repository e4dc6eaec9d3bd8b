"""Where the graph goes next."""

from typing import Literal

from langgraph.types import Send

from ..nodes.judge import batch
from ..state.run import State
from ..tools.judging import plan_ballots
from ..tools.roles import Call


def _task(state: State, **own: object) -> dict[str, object]:
    # Each task's input is checkpointed, so it leaves out the large parts that no task reads.
    return {**state, "top": [], "drafts": {}, **own}


def to_writers(state: State) -> list[Send] | Literal["rerank"]:
    if state["stop_reason"]:
        return "rerank"
    return [
        Send("write", _task(state, number=number)) for number in range(1, state["settings"]["run"]["k"] + 1)
    ]


def to_judges(state: State) -> list[Send] | Literal["rerank"]:
    if state["stop_reason"]:
        return "rerank"
    run = state["settings"]["run"]
    turn = Call(f"{state['round'] + 1}/judge", run["seed"]).seed
    ballots = plan_ballots(list(batch(state)), len(state["models"]["judges"]), run["judge_mode"], turn)
    return [
        Send("judge", _task(state, number=number, seat=seat, order=order))
        for number, (seat, order) in enumerate(ballots, 1)
    ]


def after_select(state: State) -> Literal["patch_memory", "rerank"]:
    return "rerank" if state["stop_reason"] else "patch_memory"
