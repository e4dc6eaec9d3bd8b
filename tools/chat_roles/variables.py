"""The variables that several prompts share."""

from ...state.base import Json
from ...state.brief import Brief
from ...state.config import MemorySettings
from ...state.memory import LIST_NAMES
from ..memory.entries import cap, for_tune
from ..prosody import describe, writing_template
from ..prosody.rhyme_books import BOOKS

MAX_NOTE_CHARS = 300


def note(text: str) -> str:
    """One bounded line, so that a prompt's length depends on the caps alone."""
    return " ".join(text.split())[:MAX_NOTE_CHARS]


def task_variables(cipai: str, title: str) -> Json:
    return {"cipai": cipai, "title": note(title)}


def book_variables(brief: Brief) -> Json:
    title, sounds = BOOKS[brief.rhyme_book]
    return task_variables(brief.cipai, brief.title) | {
        "rhyme_book": title,
        "modern_sounds": sounds == "modern",
    }


def form_variables(brief: Brief) -> Json:
    template = writing_template(brief.cipai)
    length = sum(len(line.tones) for line in template.lines)
    return book_variables(brief) | {"template": describe(template), "length": length}


def memory_variables(brief: Brief, settings: MemorySettings) -> Json:
    caps = {name: cap(settings, name) for name in LIST_NAMES}
    known = for_tune(brief.memory, brief.cipai)
    memory = {
        name: [{"id": entry.id, "text": note(entry.text)} for entry in known.entries(name)[: caps[name]]]
        for name in LIST_NAMES
    }
    return {"memory": memory, "caps": caps}
