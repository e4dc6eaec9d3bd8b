"""The memory editor's metric: the patch answers the round's faults with lessons that the memory takes."""

from collections.abc import Sequence

from pydantic import Field

from ...state.base import Record
from ...state.brief import Brief
from ...state.config import MemorySettings
from ...state.memory import LIST_NAMES, PHRASE_LISTS, ListName, Memory, Patch, Proposal, Rejection
from ...state.poem import Evidence, Form
from ..memory import apply_patch, for_tune
from ..memory.tracking import came_back
from ..memory.wording import bare, lines_named, quoted
from .layered import Grade, LayeredMetric

MAX_REJECTIONS_NAMED = 6


class MemoryCase(Record):
    brief: Brief
    evidence: Evidence
    settings: MemorySettings = Field(default_factory=MemorySettings)


def is_not_all_refused(case: MemoryCase, proposal: Proposal) -> str | None:
    """One bad entry is only dropped. Repeating a known lesson, or passing a cap, breaks no rule."""
    patch = proposal.patch
    additions = sum(len(patch.additions(name)) for name in LIST_NAMES)
    refused = [
        rejection
        for rejection in _applied(case, patch)[1]
        if rejection.field.startswith("add_")
        and not rejection.reason.startswith(("merged", "is past the cap"))
    ]
    if additions and len(refused) == additions and not any(map(patch.removals, LIST_NAMES)):
        return f"没有一条可以记下：{_listed(refused)}"
    return None


def answers_the_faults(case: MemoryCase, proposal: Proposal) -> Grade:
    """The share of the drafts' kinds of fault that a new lesson names; with no fault, whether it learns."""
    lessons = _learned(case, proposal.patch)
    drafts = [candidate.draft for candidate in case.evidence.candidates]
    kinds = sorted({fault["kind"] for draft in drafts for fault in draft.faults})
    if not kinds:
        return Grade(1) if lessons else Grade(0, "没有从评审的理由里学到东西。")
    missed = [
        kind
        for kind in kinds
        if not any(came_back(name, text, _with_only(kind, drafts)) for name, text in lessons)
    ]
    remark = f"初稿有 {'、'.join(missed)} 类的毛病，却没有针对它的新规则。" if missed else ""
    return Grade(1 - len(missed) / len(kinds), remark)


def is_drawn_from_the_round(case: MemoryCase, proposal: Proposal) -> Grade:
    """A share of what was proposed, so that more entries earn no more."""
    patch = proposal.patch
    proposed = sum(len(patch.additions(name)) for name in LIST_NAMES)
    poems = bare("".join(candidate.text + candidate.draft.text for candidate in case.evidence.candidates))
    lessons = _learned(case, patch)
    vague = [text for name, text in lessons if not _is_concrete(name, text, poems)]
    remarks = _listed(_applied(case, patch)[1]) + "".join(f"「{text}」没有落到具体的字句。" for text in vague)
    return Grade((len(lessons) - len(vague) / 2) / max(proposed, 1), remarks)


def _applied(case: MemoryCase, patch: Patch) -> tuple[Memory, list[Rejection]]:
    return apply_patch(case.brief.memory, patch, case.brief, case.evidence, case.settings)


def _learned(case: MemoryCase, patch: Patch) -> list[tuple[ListName, str]]:
    before, after = case.brief.memory, for_tune(_applied(case, patch)[0], case.brief.cipai)
    known = {entry.id for name in LIST_NAMES for entry in before.entries(name)}
    return [
        (name, entry.text) for name in LIST_NAMES for entry in after.entries(name) if entry.id not in known
    ]


def _with_only(kind: str, drafts: Sequence[Form]) -> list[Form]:
    """Without their text, so that a lesson matches by the fault that it names and not by quoting."""
    return [
        draft.model_copy(update={"text": "", "faults": [f for f in draft.faults if f["kind"] == kind]})
        for draft in drafts
    ]


def _is_concrete(name: ListName, text: str, poems: str) -> bool:
    if name in PHRASE_LISTS:
        return bare(text) in poems
    return bool(lines_named(text)) or any(bare(words) in poems for words in quoted(text))


def _listed(rejections: Sequence[Rejection]) -> str:
    return "".join(f"「{r.text}」{r.reason}。" for r in rejections[:MAX_REJECTIONS_NAMED])


RULES = [is_not_all_refused]
METRIC = LayeredMetric(RULES, answers_the_faults, is_drawn_from_the_round)
