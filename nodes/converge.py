"""Decide whether to go on, and record the round."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, count, islice

from langgraph.runtime import Runtime

from ..state.base import Json
from ..state.brief import LastPoem
from ..state.memory import Memory
from ..state.poem import Candidate
from ..state.run import State
from ..state.trace import Progress
from ..state.verdict import Ballot
from ..tools.judging import agreement, margin, tally
from ..tools.memory import merge_lessons
from ..tools.originality import variety
from ..tools.progress import advance, out_of_budget
from .context import Context
from .judge import plan, poll
from .record import close_stage
from .step import Step


def converge(state: State, runtime: Runtime[Context]) -> Json:
    step = Step(state, runtime)
    selected = next(candidate for candidate in step.candidates if candidate.id == state["selected"])
    champion = step.champion or selected
    progress, event = advance(
        Progress.model_validate(state["progress"]),
        step.config,
        step.round,
        selected,
        champion,
        state["margin"],
        partial(_rejudge, step, champion, count(1)),
        out_of_budget(step.config.convergence, step.run_usage(), step.stage_usage()),
    )
    memory = step.brief.memory.to_json()
    body = {
        "round": _round_row(step, selected, champion),
        "snapshot": {"round": step.round, **(state["snapshot"] or {}), "memory": memory},
        "trace": event.to_json(),
    }
    update = {
        "round": step.round,
        "memory": memory,
        "progress": progress.to_json(),
        "last_poem": LastPoem.model_validate(dict(selected)).to_json(),
        "stop_reason": None if event.verdict == "continue" else event.verdict,
    }
    return close_stage(step, "round", body, update, partial(_teach, step))


def _round_row(step: Step, selected: Candidate, champion: Candidate) -> Json:
    state = step.state
    ballots = [state["ballots"][number] for number in sorted(state["ballots"], key=int)]
    drafts = sorted(state["drafts"].items(), key=lambda item: int(item[0]))
    return {
        "round": step.round,
        "candidates": state["candidates"],
        "selected": selected.to_json(),
        "champion": champion.id,
        "margin": state["margin"],
        "ballots": ballots,
        "agreement": agreement([Ballot.model_validate(ballot) for ballot in ballots]),
        "variety": variety([candidate.text for candidate in step.candidates]),
        "failed_drafts": [draft["error"] for _, draft in drafts if "error" in draft],
        "usage": step.stage_usage().to_json(),
    }


def _rejudge(
    step: Step, stand_in: Candidate, turns: Iterator[int], new: str, old: str, times: int
) -> float | None:
    poems, mode = {"new": new, "old": old}, step.config.run.judge_mode
    call = step.call(step.round, "confirm", next(turns))
    plans = chain.from_iterable(plan(step, poems, mode, call.child(turn)) for turn in range(times))
    ballots = poll(step, poems, mode, call, list(islice(plans, times)))
    # Only the judges' points are read, so any candidate can carry them.
    pair = [stand_in.model_copy(update={"id": name}) for name in poems]
    rejudged_new, rejudged_old = tally(pair, ballots, step.config.run, False)
    return margin(rejudged_new, rejudged_old, step.config.convergence.weights)


def _teach(step: Step, stored: Json | None) -> Json:
    assert step.archive and step.state["record"]
    before = Memory.model_validate(step.archive.runs.state(step.state["record"])["memory"])
    lasting = Memory.model_validate(stored or {})
    return merge_lessons(lasting, before, step.brief.memory, step.config.memory_settings).to_json()
