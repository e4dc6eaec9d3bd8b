"""Mending one draft: first a reviser, then the constrained search for whatever it left."""

from itertools import accumulate, pairwise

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
    if draft.original.conforms:
        return Mended(draft.original, [])
    poem = _to_one_variant(draft.in_nearest_variant(), brief, reviser, tries, call)
    verdict = draft.verdict(poem.result)
    # Without its faults the poem may read as another variant, which then has its own demands.
    if poem.result.conforms and not verdict.conforms and (found := _searched(draft, verdict, call.seed)):
        return Mended(draft.verdict(found.result), poem.edits + found.edits)
    return Mended(verdict, poem.edits)


def _to_one_variant(draft: Draft, brief: Brief, reviser: Reviser | None, tries: int, call: Call) -> Mended:
    so_far = Mended(draft.original, [])
    if draft.original.conforms or draft.past_mending:
        return so_far
    if found := _repunctuated(draft):
        return found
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


def _repunctuated(draft: Draft) -> Mended | None:
    """A mark in the wrong place makes one line long and the next short, with every character right."""
    poem = draft.original
    text, edges = "".join(poem.lines), [0, *accumulate(len(line.tones) for line in poem.template.lines)]
    if poem.structure_ok or len(text) != edges[-1]:
        return None
    lines = [text[start:end] for start, end in pairwise(edges)]
    result = draft.check(poem, lines)
    return Mended(result, _edits(poem, lines)) if result.conforms else None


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
