"""Mending one draft: first a reviser, then the constrained search for whatever it left."""

from ...state.brief import Brief
from ...state.poem import Edit
from ..prosody import CheckResult
from ..roles import Call, Reviser
from .advice import faults_in
from .draft import Draft, Mended
from .rewording import TOO_MUCH_CHANGED, Rewording

SEARCH = "search"
SEARCH_TRIES = 3


def mended(draft: Draft, brief: Brief, reviser: Reviser | None, tries: int, call: Call) -> Mended:
    """The result is still faulty if the draft cannot conform within its bounds."""
    so_far = Mended(draft.original, [])
    if draft.original.conforms or draft.past_mending:
        return so_far
    if reviser is not None:
        so_far = Rewording(draft, reviser, brief, call).run(tries)
    if so_far.result.conforms:
        return so_far
    seed = call.child(SEARCH).seed
    if found := _searched(draft, so_far.result, seed):
        return Mended(found.result, so_far.edits + found.edits)
    # The reviser may have spent so much of the allowance that only the search alone stays within it.
    if so_far.result is not draft.original and (found := _searched(draft, draft.original, seed)):
        undone = {"accepted": False, "reason": TOO_MUCH_CHANGED}
        edits = [edit.model_copy(update=undone) if edit.accepted else edit for edit in so_far.edits]
        return Mended(found.result, edits + found.edits)
    return so_far


def _searched(draft: Draft, poem: CheckResult, seed: int) -> Mended | None:
    from ..embedded.mend import mend

    banned: list[str] = []
    for attempt in range(SEARCH_TRIES):
        lines = mend(poem.template, poem.lines, draft.rhyme_book, seed + attempt, banned)
        if lines is None:
            continue
        lines = _sparing_sound_lines(draft, poem, lines)
        if draft.changed_too_much(lines):
            return None
        result, edits, copied = (
            draft.check(poem, lines),
            _edits(poem, lines),
            " ".join(draft.new_copies(lines)),
        )
        if result.conforms and not copied:
            return Mended(result, edits)
        # The most natural way to finish a famous line is the way its author did.
        banned += [edit.after for edit in edits if edit.after[:2] in copied or edit.after[-2:] in copied]
    return None


def _sparing_sound_lines(draft: Draft, poem: CheckResult, lines: list[str]) -> list[str]:
    """The search keeps to the strict rule, so it may change lines that a user's poem can keep."""
    faulty = {fault.line - 1 for fault in poem.faults}
    touched = [index for index, line in enumerate(lines) if index not in faulty and line != poem.lines[index]]
    for restored in [touched, *([index] for index in touched)]:
        trial = [poem.lines[index] if index in restored else line for index, line in enumerate(lines)]
        if trial != lines and draft.check(poem, trial).conforms:
            lines = trial
    return lines


def _edits(poem: CheckResult, lines: list[str]) -> list[Edit]:
    return [
        Edit(
            line=number, before=before, after=after, by=SEARCH, reason=faults_in(poem, number) or "随别句而改"
        )
        for number, (before, after) in enumerate(zip(poem.lines, lines, strict=True), 1)
        if before != after
    ]
