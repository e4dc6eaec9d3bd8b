"""A chat model proposes a patch to the memory. Code decides what of it is applied."""

from collections import Counter
from typing import Any

from ...state.base import Json
from ...state.brief import Brief
from ...state.call import Reply
from ...state.config import Config
from ...state.errors import ReplyError
from ...state.limits import MAX_POEM_CHARS
from ...state.memory import LIST_NAMES, Patch, Proposal
from ...state.poem import Candidate, Evidence
from ..metrics.memory import RULES, MemoryCase
from ..roles import Call
from .asking import ChatRole, Question
from .replies import as_line, objects_with, read_json, validated
from .variables import memory_variables, note, task_variables

MAX_FAULTS_SHOWN = 12
MAX_REMARKS_SHOWN = 6


class ChatMemoryEditor(ChatRole):
    def propose(self, brief: Brief, evidence: Evidence, call: Call) -> Proposal:
        case = MemoryCase(brief=brief, evidence=evidence, settings=self.config.memory_settings)
        return self.ask(editing(case, self.config), call)


def editing(case: MemoryCase, config: Config) -> Question[Proposal]:
    candidates = [_shown(candidate, case.evidence.selected) for candidate in case.evidence.candidates]
    variables = {
        **task_variables(case.brief.cipai, case.brief.title),
        **memory_variables(case.brief, case.settings),
        "evidence": {"candidates": candidates},
    }
    return Question(f"memory.{config.prompts.profile}.jinja", variables, read_proposal, case, RULES)


def read_proposal(reply: Reply) -> Proposal:
    value = read_json(reply)
    fields = {}
    for patch in objects_with(Patch.model_fields, value):
        fields |= patch
    if not fields and value not in ({}, {"patch": {}}):
        raise ReplyError(f"JSON 的键须是 add_ 或 remove_ 加清单名：{'、'.join(LIST_NAMES)}。")
    patch = {
        field: [_addition(item) if field.startswith("add_") else _removal(item) for item in _listed(items)]
        for field, items in fields.items()
        if field in Patch.model_fields
    }
    return Proposal(patch=validated(Patch, patch), raw=reply.text)


def _listed(items: Any) -> list[Any]:
    return [item for item in (items if isinstance(items, list) else [items]) if item]


def _addition(item: Any) -> Json:
    """The text keeps its line breaks, so that a whole poem is seen for what it is and rejected."""
    item = item if isinstance(item, dict) else {"text": item}
    scope = "general" if as_line(item.get("scope")).lower() in ("", "general", "通用") else "tune"
    return {
        "text": str(item.get("text") or ""),
        "scope": scope,
        "evidence": note(as_line(item.get("evidence"))),
    }


def _removal(item: Any) -> str:
    return as_line(item.get("id") or item.get("text") if isinstance(item, dict) else item)


def _shown(candidate: Candidate, selected: str) -> Json:
    """Ids and ranks are left out: what the model never sees cannot leak into the memory."""
    draft = candidate.draft
    faults = [
        {"kind": fault["kind"], "line": fault["line"], "message": note(fault["message"])}
        for fault in draft.faults[:MAX_FAULTS_SHOWN]
    ]
    shown = {
        "text": candidate.text[:MAX_POEM_CHARS],
        "informativeness": candidate.informativeness and round(candidate.informativeness, 1),
        "aesthetic": candidate.aesthetic and round(candidate.aesthetic, 1),
        "reasons": [note(reason) for reason in candidate.reasons[:MAX_REMARKS_SHOWN]],
        "draft": draft.text[:MAX_POEM_CHARS] if draft.text != candidate.text else None,
        "draft_faults": faults,
        "draft_fault_counts": dict(Counter(fault["kind"] for fault in draft.faults)),
        "rhyme_feedback": note(draft.rhyme_feedback),
        "copied": [note(run) for run in candidate.copied[:MAX_REMARKS_SHOWN]],
        "allusions": [allusion.get("form") for allusion in candidate.allusions[:MAX_REMARKS_SHOWN]],
    }
    return {"selected": candidate.id == selected} | {key: value for key, value in shown.items() if value}
