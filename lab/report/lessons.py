"""The life of each entry of the memory, from the stage that brought it to the one that dropped it."""

from dataclasses import dataclass, field

from ...state.base import Json
from ...state.memory import LIST_NAMES, PHRASE_LISTS, ListName
from ...state.poem import Form
from ...tools.memory.tracking import came_back
from ...tools.memory.wording import bare, quoted


@dataclass
class Lesson:
    list_name: ListName
    entry: Json
    """As it last stood, with its counts."""
    since: int
    learned: bool
    """False if it came with a setup. The entry's own `round` may then be that of another run."""
    witnesses: list[str] = field(default_factory=list)
    """The candidates of that round that show what it names."""
    until: int | None = None


@dataclass
class Change:
    added: list[Lesson]
    removed: list[Lesson]


class Lessons:
    def __init__(self) -> None:
        self.held: dict[tuple[ListName, str, str], Lesson] = {}
        self.dropped: list[Lesson] = []

    def follow(self, memory: Json, number: int, candidates: list[Json] | None = None) -> Change:
        """Move on to the memory after round `number`, or, with no candidates, after a setup."""
        before, self.held = self.held, {}
        added = []
        for name in LIST_NAMES:
            for entry in memory[name]:
                # An edited memory can give an old id new words.
                key = (name, entry["id"], entry["text"])
                lesson = before.pop(key, None)
                if lesson is None:
                    shown = [poem["id"] for poem in candidates or () if _shows(poem, name, entry["text"])]
                    lesson = Lesson(name, entry, number, candidates is not None, shown)
                    added.append(lesson)
                lesson.entry = entry
                self.held[key] = lesson
        removed = list(before.values())
        for lesson in removed:
            lesson.until = number
        self.dropped += removed
        return Change(added, removed)

    def lists(self) -> dict[ListName, list[Lesson]]:
        return {name: [each for each in self.held.values() if each.list_name == name] for name in LIST_NAMES}


def _shows(candidate: Json, name: ListName, text: str) -> bool:
    if came_back(name, text, [Form.model_validate(candidate["draft"])]):
        return True
    words = map(bare, quoted(text) or ([text] if name in PHRASE_LISTS else []))
    return any(word and word in bare(candidate["text"]) for word in words)
