"""Carrying one round's lessons into a poet that other runs may be changing too."""

from ...state.config import MemorySettings
from ...state.memory import Entry, ListName, Memory
from .entries import cap, rebuilt, surplus, twin_of, without

_COUNTS = ("held", "relapses", "support")


def merge_lessons(stored: Memory, before: Memory, after: Memory, settings: MemorySettings) -> Memory:
    """`stored` with the change from `before` to `after`. Doing it twice is the same as doing it once."""

    def merged(name: ListName) -> list[Entry]:
        return _merge(stored.entries(name), before.entries(name), after.entries(name), cap(settings, name))

    result = rebuilt(stored.version, merged)
    return result.model_copy(update={"version": max(stored.version + (result != stored), after.version)})


def _merge(stored: list[Entry], before: list[Entry], after: list[Entry], room: int) -> list[Entry]:
    old = {entry.id: entry for entry in before}
    new = {entry.id: entry for entry in after}
    entries = [_counted(entry, new.get(entry.id, entry)) for entry in without(stored, without(before, after))]
    learned = [entry for entry in after if entry.id not in old or entry.support > old[entry.id].support]
    # What this run never saw, it has no grounds to drop.
    spared = {entry.id for entry in without(stored, before)}
    for entry in learned:
        twin = twin_of(entry, entries)
        spared.add((twin or entry).id)
        if twin is None:
            entries.append(entry)
    for scope in dict.fromkeys(entry.scope for entry in learned):
        # A run with small caps must not shrink a poet that was raised with large ones.
        scope_room = max(room, sum(entry.scope == scope for entry in stored))
        entries = without(entries, surplus([e for e in entries if e.scope == scope], scope_room, spared))
    return entries


def _counted(stored: Entry, ours: Entry) -> Entry:
    """The greater count and not the sum, which a repeated merge would inflate."""
    return stored.model_copy(update={key: max(getattr(stored, key), getattr(ours, key)) for key in _COUNTS})
