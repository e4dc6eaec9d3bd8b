"""Mending a user's own ci, which keeps its punctuation and is never written again."""

import re
from dataclasses import dataclass

from ...state.base import Json
from ...state.brief import Brief
from ...state.config import RhymeBookName
from ...state.errors import InputError
from ...state.poem import Edit
from ..prosody import CheckResult, check, paste
from ..prosody.characters import HANZI
from ..roles import Call, Reviser
from .draft import MAX_CHANGE, Draft
from .mending import mended

_CHARACTER_AND_MARKS = re.compile(f"([{HANZI}□])([^{HANZI}□]*)")


@dataclass(frozen=True)
class Revision:
    text: str
    result: CheckResult
    edits: list[Edit]
    kept: float
    """The share of the draft's characters that stay."""

    def to_json(self) -> Json:
        return {
            "text": self.text,
            "conforms": self.result.conforms,
            "edits": [edit.to_json() for edit in self.edits],
            "cipai": self.result.cipai,
            "kept": round(self.kept, 4),
            "faults": [fault.to_dict() for fault in self.result.faults],
        }


def revise(
    text: str,
    cipai: str | None = None,
    rhyme_book: RhymeBookName = "cilin",
    *,
    reviser: Reviser | None = None,
    tries: int = 2,
    seed: int = 0,
    max_change: float = MAX_CHANGE,
) -> Revision:
    """With no reviser the search does it all. A draft that cannot be mended comes back with its faults."""
    if not 0 <= max_change <= 1:
        raise InputError(f"the most that may change is a share from 0 to 1, not {max_change}")
    original = check(text, cipai, rhyme_book)
    draft = Draft(original, rhyme_book, strict=False, max_change=max_change)
    brief = Brief(cipai=original.cipai, title="", rhyme_book=rhyme_book)
    poem = mended(draft, brief, reviser, tries, Call("revise", seed))
    result = poem.result
    typed = _as_typed(paste.extract(text).body, original.lines, result.lines)
    # Where the marks themselves were the fault, the tune's own punctuation takes their place.
    if typed is None or (result.conforms and not check(typed, result.cipai, rhyme_book).conforms):
        typed = result.text
    return Revision(typed, result, poem.edits, draft.kept_share(result.lines))


def _as_typed(body: str, before: list[str], after: list[str]) -> str | None:
    """The new lines under the user's own marks and line breaks, or None if those do not line up."""
    typed = _CHARACTER_AND_MARKS.findall(body)
    characters = "".join(character for character, _ in typed)
    if characters != "".join(before) or len(before) != len(after) or not all(before):
        return None
    all_marks = (marks for _, marks in typed)
    pieces = []
    for old, new in zip(before, after, strict=True):
        marks = [next(all_marks) for _ in old]
        if len(new) == len(old):
            pieces += map(str.__add__, new, marks)
        elif any(marks[:-1]) or not marks[-1]:
            return None
        else:
            pieces.append(new + marks[-1])
    return "".join(pieces)
