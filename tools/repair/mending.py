"""Mending one draft: a reviser's edits on the critic loop, then the constrained search."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from rapidfuzz.distance import LCSseq

from ...state.brief import Brief
from ...state.errors import ModelError, ReplyError
from ...state.poem import Edit
from ..critic import CriticLoop, Suggestion
from ..originality import copied_runs
from ..prosody import CheckResult, check_against, render
from ..prosody.characters import hanzi
from ..roles import Call, Reviser
from ..stopping import Rule, regressions
from .advice import DIMENSION_NAMES, FULL_MARKS, critique, scores

MAX_CHANGE = 1 / 3
SEARCH = "search"
SEARCH_TRIES = 3
LONGEST_EDIT = 40


@dataclass(frozen=True)
class Mended:
    result: CheckResult
    edits: list[Edit]


def kept_share(before: Sequence[str], after: Sequence[str]) -> float:
    """Of the longer text, so that completing half a poem counts as much as replacing half."""
    return LCSseq.normalized_similarity("".join(before), "".join(after))


@dataclass
class Mending:
    """The work on one draft. `strict` is the checker's rule for poems that the product writes."""

    draft: CheckResult
    brief: Brief
    call: Call
    strict: bool = True
    max_change: float = MAX_CHANGE
    _edits: list[Edit] = field(default_factory=list, init=False)
    _asked: int = field(default=0, init=False)
    _unreachable: bool = field(default=False, init=False)

    def run(self, reviser: Reviser | None = None, tries: int = 0) -> Mended:
        """The result is still faulty if the draft cannot conform within `max_change`."""
        poem = self.draft
        if poem.conforms or self._past_mending():
            return Mended(poem, [])
        if reviser is not None and tries:
            loop = CriticLoop[CheckResult](
                lambda poem, round: critique(poem, round, self._edits),
                lambda poem, suggestions: self._revised(reviser, poem, suggestions),
                Rule(target_score=FULL_MARKS, max_rounds=tries + 1),
            )
            poem = loop.run(poem).draft
        if poem.conforms:
            return Mended(poem, self._edits)
        if found := self._searched(poem):
            return Mended(found.result, self._edits + found.edits)
        # The reviser may have spent so much of the allowance that the search alone does better.
        if poem.lines != self.draft.lines and (found := self._searched(self.draft)):
            undone = {"accepted": False, "reason": "连同其余改动，改掉的字太多"}
            edits = [edit.model_copy(update=undone) if edit.accepted else edit for edit in self._edits]
            return Mended(found.result, edits + found.edits)
        return Mended(poem, self._edits)

    def _past_mending(self) -> bool:
        """Whether the lengths alone rule it out, before any call is paid for."""
        have, need = (
            [len(line) for line in self.draft.lines],
            [len(x.tones) for x in self.draft.template.lines],
        )
        return self._too_little(min(sum(have), sum(need)) / max(sum(have), sum(need)))

    def _too_little(self, kept: float) -> bool:
        return kept < 1 - self.max_change - 1e-9

    def _check(self, poem: CheckResult, lines: Sequence[str]) -> CheckResult:
        text = render(poem.template, lines).replace("\n", "")
        return check_against(text, poem.template, self.brief.rhyme_book, self.strict)

    def _revised(self, reviser: Reviser, poem: CheckResult, suggestions: Sequence[Suggestion]) -> CheckResult:
        if self._unreachable:
            return poem
        self._asked += 1
        try:
            proposed = reviser.revise(self.brief, poem.lines, suggestions, self.call.child(self._asked))
        except (ModelError, ReplyError) as error:
            self._unreachable = isinstance(error, ModelError)
            number = poem.faults[0].line
            self._record(reviser, number, poem.lines[number - 1], "", f"没有得到改句：{error}")
            return poem
        named = {fault.line for fault in poem.faults}
        lines, latest = list(poem.lines), poem
        # In line order, so that a refrain is judged against its source as that now reads.
        for number, text in sorted({edit.line: edit.text for edit in proposed}.items()):
            if not 1 <= number <= len(lines):
                continue
            before, after = lines[number - 1], hanzi(text)[:LONGEST_EDIT]
            edited = [*lines[: number - 1], after, *lines[number:]]
            if number not in named:
                objection = "此句原本合律"
            elif not after or after == before:
                objection = "没有改动"
            else:
                result = self._check(poem, edited)
                objection = _worse(latest, result) or self._oversteps(edited)
                if not objection:
                    lines, latest = edited, result
            self._record(reviser, number, before, after, objection)
        return latest

    def _record(self, reviser: Reviser, line: int, before: str, after: str, objection: str) -> None:
        self._edits.append(
            Edit(
                line=line,
                before=before,
                after=after,
                by=reviser.name,
                accepted=not objection,
                reason=objection,
            )
        )

    def _oversteps(self, lines: Sequence[str]) -> str:
        if self._too_little(kept_share(self.draft.lines, lines)):
            return "改掉的字太多"
        # A user's draft may quote on purpose, and mending a quotation is no new copy.
        quoted = " ".join(copied_runs("".join(self.draft.lines)))
        for run in copied_runs("".join(lines)):
            if not any(run[start : start + 4] in quoted for start in range(len(run) - 3)):
                return f"「{run}」是前人的成句"
        return ""

    def _searched(self, poem: CheckResult) -> Mended | None:
        from ..embedded.mend import mend

        for attempt in range(SEARCH_TRIES):
            lines = mend(
                poem.template, poem.lines, self.brief.rhyme_book, self.call.child(SEARCH).seed + attempt
            )
            if lines is None:
                continue
            lines = self._sparing_sound_lines(poem, lines)
            result = self._check(poem, lines)
            if result.conforms and not self._oversteps(lines):
                edits = [
                    Edit(line=number, before=before, after=after, by=SEARCH)
                    for number, (before, after) in enumerate(zip(poem.lines, lines, strict=True), 1)
                    if before != after
                ]
                return Mended(result, edits)
        return None

    def _sparing_sound_lines(self, poem: CheckResult, lines: list[str]) -> list[str]:
        """The search keeps to the strict rule, so it may change lines that a user's poem can keep."""
        faulty = {fault.line - 1 for fault in poem.faults}
        touched = [
            index for index, line in enumerate(lines) if index not in faulty and line != poem.lines[index]
        ]
        for restored in [touched, *([index] for index in touched)]:
            trial = [poem.lines[index] if index in restored else line for index, line in enumerate(lines)]
            if trial != lines and self._check(poem, trial).conforms:
                lines = trial
        return lines


def _worse(before: CheckResult, after: CheckResult) -> str:
    old, new = scores(before), scores(after)
    if fallen := regressions(old, new):
        return f"{'、'.join(DIMENSION_NAMES[name] for name in fallen)}反而更差"
    return "" if regressions(new, old) else "毛病仍在"
