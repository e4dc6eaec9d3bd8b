"""Entries: their ids, their scope, and which of them a full list keeps."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Sequence

from ...state.config import MemorySettings
from ...state.memory import GENERAL, LIST_NAMES, Entry, ListName, Memory
from .wording import bare, one_line, same_lesson


def new_entry(name: ListName, text: str, scope: str = GENERAL, round: int = 0, evidence: str = "") -> Entry:
    """The id comes from the content, so two runs give one id to one lesson and to no other."""
    digest = hashlib.blake2b(f"{name}/{scope}/{bare(text)}".encode(), digest_size=5).hexdigest()
    return Entry(id=f"{name[0]}{digest}", text=one_line(text), scope=scope, round=round, evidence=evidence)


def cap(settings: MemorySettings, name: ListName) -> int:
    return getattr(settings, f"max_{name}")


def rebuilt(version: int, entries: Callable[[ListName], list[Entry]]) -> Memory:
    return Memory(version=version, **{name: entries(name) for name in LIST_NAMES})


def applies_to(entry: Entry, cipai: str) -> bool:
    return entry.scope in (GENERAL, cipai)


def for_tune(memory: Memory, cipai: str) -> Memory:
    return rebuilt(memory.version, lambda name: [e for e in memory.entries(name) if applies_to(e, cipai)])


def twin_of(entry: Entry, entries: Iterable[Entry]) -> Entry | None:
    """The entry that already says this, wherever this one would apply."""
    return next(
        (
            other
            for other in entries
            if other.id == entry.id
            or (applies_to(other, entry.scope) and same_lesson(other.text, entry.text))
        ),
        None,
    )


def usefulness(entry: Entry) -> float:
    """How often its fault stayed away (a half if untried), and a little for each time it was proposed again.

    A rate and not a count, or the first lessons learned would never make way.
    """
    tried = entry.held + entry.relapses
    return (entry.held / tried if tried else 0.5) + 0.2 * min(entry.support, 3)


def surplus(entries: Sequence[Entry], room: int, spared: Collection[str] = ()) -> list[Entry]:
    """Those that must go for the rest to fit: the least useful, the oldest among equals, the spared last."""
    worst_first = sorted(entries, key=lambda entry: (entry.id in spared, usefulness(entry)))
    return worst_first[: max(len(entries) - room, 0)]


def without(entries: Iterable[Entry], gone: Iterable[Entry]) -> list[Entry]:
    ids = {entry.id for entry in gone}
    return [entry for entry in entries if entry.id not in ids]
