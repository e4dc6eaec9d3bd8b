"""A reviser's part in a repair: on the critic loop, it proposes lines and the checker decides."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ...state.brief import Brief
from ...state.errors import ModelError, ReplyError
from ...state.poem import Edit, LineEdit
from ..critic import CriticLoop, Suggestion
from ..prosody import CheckResult
from ..prosody.characters import hanzi
from ..roles import Call, Reviser
from ..stopping import Rule, regressions
from .advice import DIMENSION_NAMES, FULL_MARKS, critique, scores
from .draft import Draft, Mended

LONGEST_EDIT = 40
TOO_MUCH_CHANGED = "改掉的字太多"


@dataclass
class Rewording:
    draft: Draft
    reviser: Reviser
    brief: Brief
    call: Call
    _edits: list[Edit] = field(default_factory=list, init=False)
    _asked: int = field(default=0, init=False)
    _unreachable: bool = field(default=False, init=False)

    def run(self, tries: int) -> Mended:
        loop = CriticLoop[CheckResult](
            lambda poem, round: critique(poem, round, self._edits),
            self._revise,
            Rule(target_score=FULL_MARKS, max_rounds=tries + 1),
        )
        return Mended(loop.run(self.draft.original).draft, self._edits)

    def _revise(self, poem: CheckResult, suggestions: Sequence[Suggestion]) -> CheckResult:
        named = {fault.line for fault in poem.faults}
        # Checking may break the lines anew, so they keep the numbers that the reviser saw until it is done.
        lines, latest = poem.lines, poem
        for group in _tied_by_refrains(poem, self._ask(poem, suggestions)):
            for number in sorted(group.keys() - named):
                self._record(number, lines[number - 1], group.pop(number), "此句原本合律")
            edited = [group.get(number, line) for number, line in enumerate(lines, 1)]
            result = self.draft.check(poem, edited)
            objection = _no_better(latest, result) or self._oversteps(edited)
            for number, text in group.items():
                self._record(number, lines[number - 1], text, objection)
            if not objection:
                lines, latest = edited, result
        return latest

    def _ask(self, poem: CheckResult, suggestions: Sequence[Suggestion]) -> list[LineEdit]:
        if self._unreachable:
            return []
        self._asked += 1
        try:
            return self.reviser.revise(self.brief, poem.lines, suggestions, self.call.child(self._asked))
        except (ModelError, ReplyError) as error:
            # A ModelError comes only after the client's own retries.
            self._unreachable = isinstance(error, ModelError)
            number = poem.faults[0].line
            self._record(number, poem.lines[number - 1], "", f"没有得到改句：{error}")
            return []

    def _oversteps(self, lines: Sequence[str]) -> str:
        if self.draft.changed_too_much(lines):
            return TOO_MUCH_CHANGED
        return "".join(f"「{run}」是前人的成句" for run in self.draft.new_copies(lines)[:1])

    def _record(self, line: int, before: str, after: str, objection: str) -> None:
        name = self.reviser.name
        self._edits.append(
            Edit(line=line, before=before, after=after, by=name, accepted=not objection, reason=objection)
        )


def _tied_by_refrains(poem: CheckResult, edits: Sequence[LineEdit]) -> Iterable[dict[int, str]]:
    """Each line is judged alone, but a refrain with its source: a change to only one would part them."""
    groups: dict[int, dict[int, str]] = {}
    for edit in sorted(edits, key=lambda edit: edit.line):
        text = hanzi(edit.text)[:LONGEST_EDIT]
        if text and 1 <= edit.line <= len(poem.lines) and text != poem.lines[edit.line - 1]:
            sources = [refrain.source_line + 1 for refrain in poem.template.lines[edit.line - 1].refrains]
            groups.setdefault(min([edit.line, *sources]), {})[edit.line] = text
    return groups.values()


def _no_better(before: CheckResult, after: CheckResult) -> str:
    old, new = scores(before), scores(after)
    if fallen := regressions(old, new):
        return f"{'、'.join(DIMENSION_NAMES[name] for name in fallen)}反而更差"
    return "" if regressions(new, old) else "毛病仍在"
