"""Judge the best five together, since scores from different rounds are not comparable."""

from langgraph.runtime import Runtime

from ..state.base import Json
from ..state.poem import Candidate
from ..state.run import State
from ..tools.judging import ranked, tally
from .context import Context
from .judge import poll
from .record import close_stage
from .step import Step


def rerank(state: State, runtime: Runtime[Context]) -> Json:
    step = Step(state, runtime)
    finalists = {poem["id"]: Candidate.model_validate(poem) for poem in state["top"]}
    call = step.call("final", "judge")
    ballots = poll(step, {name: poem.text for name, poem in finalists.items()}, "relative", call)
    rejudged = any(ballot.verdicts for ballot in ballots)
    if not rejudged and not step.ledger.usage.refused:
        step.give_up("final/*", f"every judge failed in the last judging: {ballots[0].error}")

    order = list(finalists.values())
    if rejudged:
        order = ranked(tally(order, ballots, step.config.run, bool(step.brief.allusions)), call.seed)
    top = [
        {
            **finalists[poem.id].to_json(),
            "overall_score": poem.selection_score,
            "final_judging": poem.model_dump(include={"informativeness", "aesthetic", "rank", "reasons"})
            if rejudged
            else None,
        }
        for poem in order
    ]
    body = {"ballots": [ballot.to_json() for ballot in ballots], "top": top}
    return close_stage(step, "final", body, {"top": top, "best": top[0]})
