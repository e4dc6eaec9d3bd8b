"""The poet's stopping rule: the critic loop's, with progress read from the margin over the champion."""

from collections.abc import Callable, Sequence

from ..state.call import Usage
from ..state.config import Config, ConvergenceSettings
from ..state.poem import Candidate, StopReason
from ..state.trace import Champion, Progress, TraceEvent
from .selection import is_sound
from .stopping import Rule, below, first_reason, is_gain, meets_target, regressions

Rejudge = Callable[[str, str, int], float | None]
"""Judges a new text against an old one so many times, and returns the mean lead of the new."""

MIN_ROUNDS = 2
LOOK_BACK = 3
CONFIRMATIONS = 6
# Both are set by benchmarks/stopping.py. The best of k equal poems leads by noise alone, so a
# margin must be well above epsilon before it rules a plateau out.
CLEAR_MARGIN = 1.0
FLAT_EPSILONS = 2.3


def dimensions(candidate: Candidate) -> dict[str, float]:
    """The form is the draft's, since a repaired poem always scores 10. Unjudged is missing, not zero."""
    scores = {
        "informativeness": candidate.informativeness,
        "aesthetic": candidate.aesthetic,
        "structure": 10.0 * candidate.draft.structure_ok,
        "tonal": 10 * candidate.draft.tonal_score,
        "rhyme": 10 * candidate.draft.rhyme_score,
    }
    return {name: round(score, 4) for name, score in scores.items() if score is not None}


def out_of_budget(caps: ConvergenceSettings, total: Usage, last: Usage) -> bool:
    """Whether another round like the last would pass a cap."""
    return bool(
        last.refused
        or (caps.max_tokens and total.tokens + last.tokens > caps.max_tokens)
        or (caps.max_cost and (total.cost or 0) + (last.cost or 0) > caps.max_cost)
    )


def advance(
    progress: Progress,
    config: Config,
    round: int,
    selected: Candidate,
    champion: Candidate,
    margin: float | None,
    rejudge: Rejudge,
    out_of_budget: bool,
) -> tuple[Progress, TraceEvent]:
    """`champion` reigns after this round; `margin` is the lead of `selected` over the one before."""
    limits = config.convergence
    rule = Rule(limits.target_score, limits.plateau_epsilon, limits.max_rounds)
    scores = dimensions(selected)
    after = Progress(
        champions=[*progress.champions, Champion(id=champion.id, text=champion.text)][-LOOK_BACK:],
        margins=[*progress.margins, margin][-2:],
        scores=scores,
        improved=progress.improved or (margin is not None and is_gain(rule, margin)),
    )
    reason: StopReason | None
    lead = None
    notes: list[str] = []
    if config.run.rounds is not None:
        reason = "fixed" if round >= config.run.rounds else "budget" if out_of_budget else None
    else:
        target = round >= MIN_ROUNDS and _on_target(rule, config, selected)
        plateau = False
        if not target and not out_of_budget and _suspect(rule, progress, after):
            lead = _lead(rule, progress.champions[0].text, [selected.text, champion.text], rejudge)
            plateau = lead is not None and _flat(rule, lead)
            notes.append(_confirmation_note(lead, plateau, round - LOOK_BACK))
        reason = first_reason(
            target=target, plateau=plateau, budget=out_of_budget or round >= rule.max_rounds
        )
    if reason == "budget" and out_of_budget:
        notes.append("the token or cost cap was reached")
    if reason == "budget" and round > 1 and not after.improved:
        notes.append("no round improved on the first")
    return after, TraceEvent(
        round=round,
        scores=scores,
        suggestions=len(selected.draft.faults),
        verdict=reason or "continue",
        margin=margin,
        regressions=regressions(progress.scores, scores),
        confirmation=lead,
        note="; ".join(notes),
    )


def _on_target(rule: Rule, config: Config, selected: Candidate) -> bool:
    return (
        config.run.score_from != "rank"
        and selected.conforms
        and is_sound(selected)
        and selected.fitness is not None
        and meets_target(rule, dimensions(selected))
    )


def _suspect(rule: Rule, before: Progress, after: Progress) -> bool:
    clear = max(CLEAR_MARGIN, rule.plateau_epsilon)
    return (
        before.improved
        and len(before.champions) == LOOK_BACK
        and any(margin is not None and below(margin, clear) for margin in after.margins)
    )


def _flat(rule: Rule, lead: float) -> bool:
    return below(lead, FLAT_EPSILONS * rule.plateau_epsilon)


def _lead(rule: Rule, old: str, challengers: Sequence[str], rejudge: Rejudge) -> float | None:
    """The best lead over `old`, asking no further once one shows progress. None if the judges fail.

    The newest poem is tried as well as the champion, because noise can keep a better poem from the title.
    """
    leads: list[float] = []
    for text in challengers:
        lead = 0.0 if text == old else rejudge(text, old, CONFIRMATIONS)
        if lead is None or not _flat(rule, lead):
            return lead
        leads.append(lead)
    return max(leads)


def _confirmation_note(lead: float | None, plateau: bool, since: int) -> str:
    if lead is None:
        return "a suspected plateau could not be confirmed: the judges failed"
    return f"judged again, the lead over the champion of round {since} is {lead:+.2f}: " + (
        "a plateau" if plateau else "no plateau"
    )
