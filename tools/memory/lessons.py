"""Lessons that code can draw from a round's drafts, with no model."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from ...state.base import Json
from ...state.brief import Brief
from ...state.memory import Addition, ListName, Patch
from ...state.poem import Candidate, Evidence, Form
from ..prosody import templates, writing_template
from ..prosody.template import Template
from .tracking import line_of

MAX_PER_LIST = 3

Lesson = tuple[ListName, str, bool]
"""The list, the text, and whether it holds for this tune alone."""


def fallback_patch(brief: Brief, evidence: Evidence) -> Patch:
    """Rules against the faults that most drafts share. Clean drafts give an empty patch."""
    counts = Counter(
        lesson for candidate in evidence.candidates for lesson in dict.fromkeys(_lessons(brief, candidate))
    )
    additions: dict[str, list[Addition]] = defaultdict(list)
    for (name, text, for_tune), drafts in counts.most_common():
        grounds = f"{len(evidence.candidates)}篇初稿中{drafts}篇有此病"
        additions[f"add_{name}"].append(
            Addition(text=text, scope="tune" if for_tune else "general", evidence=grounds)
        )
    return Patch.model_validate({field: found[:MAX_PER_LIST] for field, found in additions.items()})


def _lessons(brief: Brief, candidate: Candidate) -> Iterator[Lesson]:
    draft = candidate.draft
    if draft.faults:
        matched = (template for template in templates(brief.cipai) if template.variant == draft.variant)
        template = next(matched, None) or writing_template(brief.cipai)
        for fault in draft.faults:
            yield _lesson(fault, draft, template)
    if candidate.copied:
        yield "avoid_patterns", "不要照搬前人成句，化用须改换字面", False
    if candidate.near_copy_of:
        yield "avoid_patterns", "不要沿用自己写过的句子，每次另起构思", False


def _lesson(fault: Json, draft: Form, template: Template) -> Lesson:
    kind, number = fault.get("kind"), fault.get("line") or 0
    tones = template.lines[number - 1].tones if 0 < number <= len(template.lines) else ""
    if kind == "repetition":
        return "avoid_patterns", "不要重复同一字句来凑足篇幅", False
    if kind == "rhyme":
        if last := line_of(draft, number)[-1:]:
            return "rhyme_lessons", f"「{last}」曾作韵脚而不协，用它之前先查韵部", False
        return "rhyme_lessons", "同一组韵脚须出自同一韵部", False
    if not tones:
        return "revision_checks", f"全词共{len(template.lines)}句，句数不可增减", True
    if kind == "tone":
        return "revision_checks", f"第{number}句的平仄是{tones}，写完逐字核对", True
    if kind == "refrain":
        return "revision_checks", f"第{number}句有叠句，须照谱重出前文", True
    return "revision_checks", f"第{number}句是{len(tones)}字句，写完数清字数", True
