"""The reviser's metric: the named lines are mended, and little else changes."""

import re
from collections.abc import Sequence

from rapidfuzz.distance import LCSseq

from ...state.base import Record
from ...state.brief import Brief
from ...state.poem import LineEdit
from ..critic import Suggestion
from ..prosody import check, render
from ..prosody.characters import hanzi
from ..repair.advice import critique
from ..repair.forms import checked
from .form import fault_remarks, strict_check
from .layered import Grade, LayeredMetric


class ReviserCase(Record):
    """`draft` is the text that `lines` came from. Only the scoring reads it."""

    brief: Brief
    lines: list[str]
    suggestions: list[Suggestion]
    draft: str = ""

    @property
    def named_lines(self) -> set[int]:
        found = (re.search(r"\d+", suggestion.target) for suggestion in self.suggestions)
        return {int(match[0]) for match in found if match}


def case_of(brief: Brief, draft: str) -> ReviserCase | None:
    """What the repair loop would ask about this draft, if anything."""
    result = checked(draft, brief.cipai, brief.rhyme_book)
    if result is None or result.conforms:
        return None
    suggestions = list(critique(result, round=1).suggestions)
    return ReviserCase(brief=brief, lines=result.lines, suggestions=suggestions, draft=draft)


def edits_a_named_line(case: ReviserCase, edits: Sequence[LineEdit]) -> str | None:
    if any(edit.line in case.named_lines and hanzi(edit.text) for edit in edits):
        return None
    return f"须给出第 {'、'.join(map(str, sorted(case.named_lines)))} 句改后的整句。"


def mends_the_faults(case: ReviserCase, edits: Sequence[LineEdit]) -> Grade:
    brief = case.brief
    before = check(case.draft or "，".join(case.lines), brief.cipai, brief.rhyme_book, strict=True)
    after = strict_check(render(before.template, _edited(case, edits)), brief)
    return Grade(max(0, 1 - len(after.faults) / max(len(before.faults), 1)), fault_remarks(after))


def changes_little(case: ReviserCase, edits: Sequence[LineEdit]) -> Grade:
    """The share of the changed lines' characters that stay. Changing nothing earns nothing."""
    if strays := sorted({edit.line for edit in edits} - case.named_lines):
        return Grade(0, f"第 {'、'.join(map(str, strays))} 句没有被点到，不该改。")
    changed = [(old, new) for old, new in zip(case.lines, _edited(case, edits), strict=True) if old != new]
    if not changed:
        return Grade(0, "句子原样未改。")
    kept = sum(LCSseq.normalized_similarity(old, new) for old, new in changed) / len(changed)
    return Grade(kept, "改动过多，应保留原句的大部分字。" if kept < 0.5 else "")


def _edited(case: ReviserCase, edits: Sequence[LineEdit]) -> list[str]:
    new = {edit.line: hanzi(edit.text) for edit in edits if edit.line in case.named_lines}
    return [new.get(number) or line for number, line in enumerate(case.lines, 1)]


RULES = [edits_a_named_line]
METRIC = LayeredMetric(RULES, mends_the_faults, changes_little)
