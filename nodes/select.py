"""Score the candidates, pick the round's best, and see whether it unseats the champion."""

from langgraph.runtime import Runtime

from ..state.base import Json
from ..state.errors import InputError
from ..state.poem import Candidate
from ..state.run import State
from ..state.verdict import Ballot
from ..tools.judging import beats, margin, ranked, tally
from ..tools.originality import copied_runs
from ..tools.prosody.characters import hanzi
from ..tools.repair import form_of
from .context import Context
from .judge import batch, poll
from .step import Step
from .write import as_candidate

TOP_SIZE = 5


def select(state: State, runtime: Runtime[Context]) -> Json:
    step = Step(state, runtime)
    run, champion, candidates = step.config.run, step.champion, step.candidates
    ballots = [
        Ballot.model_validate(state["ballots"][number]) for number in sorted(state["ballots"], key=int)
    ]
    choice = str(state.get("choice") or "").strip()
    if choice and choice not in [candidate.id for candidate in candidates]:
        own = _own_poem(step, choice)
        candidates, choice = [*candidates, own], own.id
        ballots = poll(step, batch(state) | {own.id: own.text}, run.judge_mode, step.call(step.round, "own"))

    rival = [champion] if champion and run.judge_mode == "relative" else []
    scored = tally([*candidates, *rival], ballots, run, bool(step.brief.allusions))
    scored, rival = scored[: len(candidates)], scored[len(candidates) :]
    judged = [candidate for candidate in scored if candidate.selection_score is not None]
    if not judged:
        cause = next((ballot.error for ballot in ballots if ballot.error), "no usable reply")
        return step.end_early(f"{step.round}/judge/*", f"every judge failed in round {step.round}: {cause}")

    turn = step.call(step.round, "select").seed
    selected = next(poem for poem in ranked(scored, turn) if choice in ("", poem.id))
    former = rival[0] if rival else champion
    # A champion whom the judges missed this time defends with its earlier scores.
    defender = former if former and former.selection_score is not None else champion
    unseats = defender is None or bool(choice) or beats(selected, defender)
    return {
        "candidates": [candidate.to_json() for candidate in scored],
        "ballots": {str(number): ballot.to_json() for number, ballot in enumerate(ballots, 1)},
        "selected": selected.id,
        "margin": former and margin(selected, former, step.config.convergence.weights),
        "champion": selected.to_json() if unseats else state["champion"],
        "top": _top(state["top"], scored),
        **step.spent("select"),
    }


def _top(earlier: list[Json], scored: list[Candidate]) -> list[Json]:
    distinct: dict[str, Candidate] = {}
    for poem in ranked([*map(Candidate.model_validate, earlier), *scored]):
        distinct.setdefault(hanzi(poem.text), poem)
    return [poem.to_json() for poem in list(distinct.values())[:TOP_SIZE]]


def _own_poem(step: Step, text: str) -> Candidate:
    cipai = step.state["cipai"]
    form = form_of(text, cipai, step.config.run.rhyme_book)
    if not form.structure_ok:
        ids = ", ".join(candidate.id for candidate in step.candidates)
        raise InputError(f"the choice must be one of {ids}, or a poem with the line lengths of {cipai}")
    number = step.config.run.k + 1
    return as_candidate(step, number, form, model="user", draft=form, copied=copied_runs(form.text))
