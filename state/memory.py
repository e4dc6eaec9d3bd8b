"""What a poet carries from round to round, and the patches that change it."""

from typing import Literal, get_args

from pydantic import Field

from .base import Record

ListName = Literal[
    "inspirations", "revision_checks", "avoid_patterns", "rhyme_lessons", "good_phrases", "bad_cases"
]
LIST_NAMES: tuple[ListName, ...] = get_args(ListName)
GENERAL = "general"


class Entry(Record):
    id: str
    text: str
    scope: str = Field(default=GENERAL, description="`general`, or the one tune that the entry is for.")
    round: int = 0
    evidence: str = ""


class Memory(Record):
    version: int = 0
    inspirations: list[Entry] = Field(default_factory=list)
    revision_checks: list[Entry] = Field(default_factory=list)
    avoid_patterns: list[Entry] = Field(default_factory=list)
    rhyme_lessons: list[Entry] = Field(default_factory=list)
    good_phrases: list[Entry] = Field(default_factory=list)
    bad_cases: list[Entry] = Field(default_factory=list)

    def entries(self, name: ListName) -> list[Entry]:
        return getattr(self, name)


class Addition(Record):
    text: str
    scope: Literal["general", "tune"] = "general"
    evidence: str = ""


class Patch(Record):
    """A removal is an entry's id or its text."""

    add_inspirations: list[Addition] = Field(default_factory=list)
    add_revision_checks: list[Addition] = Field(default_factory=list)
    add_avoid_patterns: list[Addition] = Field(default_factory=list)
    add_rhyme_lessons: list[Addition] = Field(default_factory=list)
    add_good_phrases: list[Addition] = Field(default_factory=list)
    add_bad_cases: list[Addition] = Field(default_factory=list)
    remove_inspirations: list[str] = Field(default_factory=list)
    remove_revision_checks: list[str] = Field(default_factory=list)
    remove_avoid_patterns: list[str] = Field(default_factory=list)
    remove_rhyme_lessons: list[str] = Field(default_factory=list)
    remove_good_phrases: list[str] = Field(default_factory=list)
    remove_bad_cases: list[str] = Field(default_factory=list)


class Rejection(Record):
    field: str
    text: str
    reason: str


class Proposal(Record):
    patch: Patch
    raw: str = ""
