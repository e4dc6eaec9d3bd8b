"""Applying a patch. A model only proposes; what enters the memory is decided here."""

from ...state.brief import Brief
from ...state.config import MemorySettings
from ...state.memory import GENERAL, PHRASE_LISTS, Addition, Entry, ListName, Memory, Patch, Rejection
from ...state.poem import Evidence
from .entries import applies_to, cap, new_entry, rebuilt, surplus, twin_of, without
from .guards import MAX_LESSON_CHARS, context_leak, quotes_poem, shape_fault
from .tracking import came_back, tracked
from .wording import bare, lines_named, one_line

MAX_REJECTED_CHARS = 300


def apply_patch(
    memory: Memory, patch: Patch, brief: Brief, evidence: Evidence, settings: MemorySettings
) -> tuple[Memory, list[Rejection]]:
    """The next version, and each part of the patch that was refused or merged and each entry dropped."""
    rejections: list[Rejection] = []

    def patched(name: ListName) -> list[Entry]:
        ours = [entry for entry in memory.entries(name) if applies_to(entry, brief.cipai)]
        edit = _ListEdit(name, ours, cap(settings, name), brief, evidence)
        for target in patch.removals(name):
            edit.remove(target)
        for addition in patch.additions(name):
            edit.add(addition)
        edit.trim()
        rejections.extend(edit.rejections)
        return without(memory.entries(name), ours) + edit.entries

    return rebuilt(memory.version + 1, patched), rejections


class _ListEdit:
    def __init__(
        self, name: ListName, entries: list[Entry], room: int, brief: Brief, evidence: Evidence
    ) -> None:
        self.name: ListName = name
        self.room, self.brief, self.evidence = room, brief, evidence
        self.drafts = [candidate.draft for candidate in evidence.candidates]
        self.entries = [tracked(name, entry, self.drafts) for entry in entries]
        self.proposed: set[str] = set()
        self.rejections: list[Rejection] = []

    def remove(self, target: str) -> None:
        key, words = target.strip().strip("[]"), bare(target)
        gone = [entry for entry in self.entries if entry.id == key or bare(entry.text) == words]
        if not gone:
            self._reject(f"remove_{self.name}", target, "matches no entry")
        self.entries = without(self.entries, gone)

    def add(self, addition: Addition) -> None:
        field = f"add_{self.name}"
        if reason := self._objection(addition.text):
            return self._reject(field, addition.text, reason)
        entry = new_entry(
            self.name, addition.text, self._scope(addition), self.evidence.round, self._grounds(addition)
        )
        if twin := twin_of(entry.model_copy(update={"scope": self.brief.cipai}), self.entries):
            if twin.id not in self.proposed:
                self.entries[self.entries.index(twin)] = twin.model_copy(update={"support": twin.support + 1})
            self._reject(field, addition.text, f"merged into {twin.id}, which says the same")
        else:
            self.entries.append(entry)
        self.proposed.add((twin or entry).id)

    def trim(self) -> None:
        gone = surplus(self.entries, self.room, spared=self.proposed)
        for entry in gone:
            self._reject(self.name, entry.text, f"dropped as the least useful: the cap is {self.room}")
        self.entries = without(self.entries, gone)

    def _objection(self, text: str) -> str | None:
        if len(self.proposed) >= self.room:
            return f"is past the cap of {self.room}"
        if reason := shape_fault(self.name, text) or context_leak(text, self.brief):
            return reason
        candidates = self.evidence.candidates
        if any(quotes_poem(text, form.text) for form in (*candidates, *self.drafts)):
            return "quotes more than a line of a poem"
        copied = (bare(run) for candidate in candidates for run in candidate.copied)
        if self.name == "good_phrases" and any(run in bare(text) or bare(text) in run for run in copied):
            return "is copied from an earlier poem"
        return None

    def _scope(self, addition: Addition) -> str:
        """A line's number or the tune's name ties a rule to this tune, whatever its author said."""
        tied = self.name not in PHRASE_LISTS and (
            lines_named(addition.text) or self.brief.cipai in addition.text
        )
        return self.brief.cipai if tied or addition.scope == "tune" else GENERAL

    def _grounds(self, addition: Addition) -> str:
        """The evidence outlives the run too, so it passes the same guard as the text."""
        stated = one_line(addition.evidence[:MAX_LESSON_CHARS])
        if stated and not context_leak(stated, self.brief):
            return stated
        shown = sum(bool(came_back(self.name, addition.text, [draft])) for draft in self.drafts)
        return f"{len(self.drafts)}篇初稿中{shown}篇有此病" if shown else "据评语提炼"

    def _reject(self, field: str, text: str, reason: str) -> None:
        self.rejections.append(
            Rejection(field=field, text=one_line(text[:MAX_REJECTED_CHARS]), reason=reason)
        )
