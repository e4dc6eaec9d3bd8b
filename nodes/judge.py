"""One judge's ballot on the round's poems. All the ballots are cast at once."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor

from langgraph.runtime import Runtime

from ..state.base import Json
from ..state.run import JudgeTask, State
from ..state.verdict import Ballot
from ..tools.judging import Mode, cast_ballot, plan_ballots
from ..tools.roles import Call
from .context import Context
from .step import Step

Plan = list[tuple[int, list[str]]]


def judge(state: JudgeTask, runtime: Runtime[Context]) -> Json:
    step = Step(state, runtime)
    number, mode = state["number"], step.config.run.judge_mode
    ballot = _cast(
        step, mode, batch(state), state["seat"], state["order"], step.call(step.round, "judge", number)
    )
    return {"ballots": {str(number): ballot.to_json()}, **step.spent(f"judge/{number}")}


def batch(state: State) -> dict[str, str]:
    """The poems to judge. Relative scores hold only within a batch, so the champion joins it."""
    poems = list(state["candidates"])
    if state["champion"] and state["settings"]["run"]["judge_mode"] == "relative":
        poems.append(state["champion"])
    return {poem["id"]: poem["text"] for poem in poems}


def plan(step: Step, poems: Mapping[str, str], mode: Mode, call: Call) -> Plan:
    return plan_ballots(list(poems), len(step.roles.judges), mode, call.seed)


def poll(
    step: Step, poems: Mapping[str, str], mode: Mode, call: Call, ballots: Plan | None = None
) -> list[Ballot]:
    """The whole panel's ballots from inside one node."""
    ballots = ballots or plan(step, poems, mode, call)
    with ThreadPoolExecutor(len(ballots)) as pool:
        futures = [
            pool.submit(_cast, step, mode, poems, seat, order, call.child(number))
            for number, (seat, order) in enumerate(ballots, 1)
        ]
    return [future.result() for future in futures]


def _cast(
    step: Step, mode: Mode, poems: Mapping[str, str], seat: int, order: list[str], call: Call
) -> Ballot:
    shown = {poem_id: poems[poem_id] for poem_id in order}
    return cast_ballot(
        step.roles.judges[seat], seat, mode, step.state["cipai"], step.state["title"], shown, call
    )
