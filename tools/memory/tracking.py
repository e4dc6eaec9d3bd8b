"""Whether the fault that an entry names came back. Drafts are read, since repair hides what the poet did."""

import re
from collections.abc import Sequence

from ...state.memory import Entry, ListName
from ...state.poem import Form
from .wording import bare, lines_named, plain, quoted

_KIND_WORDS = {
    "length": "字数|句数|[多少增减添漏]字|句式|结构",
    "tone": "平仄|[平仄]声(?!韵)|[应须宜当][平仄]|声律",
    "rhyme": "韵(?![味致])(?<![神余气风]韵)",
    "refrain": "叠句|叠韵|叠字",
    "repetition": "重复|重字|复沓",
}


def line_of(draft: Form, line: int) -> str:
    """The characters of a line counted from 1, or none if the draft has no such line."""
    lines = [text for stanza in draft.stanzas for text in stanza]
    return bare(lines[line - 1]) if 0 < line <= len(lines) else ""


def came_back(name: ListName, text: str, drafts: Sequence[Form]) -> bool | None:
    """None if the entry names no fault that code can see."""
    if name in ("inspirations", "good_phrases") or not drafts:
        return None
    words = [word for word in map(bare, quoted(text)) if word]
    if name == "bad_cases" or (name == "avoid_patterns" and words):
        return any(word in bare(draft.text) for word in words or [bare(text)] for draft in drafts)
    faults = [(draft, fault) for draft in drafts for fault in draft.faults]
    if name == "rhyme_lessons" and words:
        return any(
            f.get("kind") == "rhyme" and line_of(d, f.get("line") or 0)[-1:] in words for d, f in faults
        )
    kinds = {kind for kind, pattern in _KIND_WORDS.items() if re.search(pattern, plain(text))}
    if not kinds:
        return None
    lines = lines_named(text)
    return any(f.get("kind") in kinds and (not lines or f.get("line") in lines) for _, f in faults)


def tracked(name: ListName, entry: Entry, drafts: Sequence[Form]) -> Entry:
    back = came_back(name, entry.text, drafts)
    if back is None:
        return entry
    return entry.model_copy(update={"held": entry.held + (not back), "relapses": entry.relapses + back})
