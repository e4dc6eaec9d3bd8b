"""What a poet carries from round to round, and the patches that change it."""

from typing import Any, Literal, get_args

from pydantic import Field, model_validator

from .base import Record

ListName = Literal[
    "inspirations", "revision_checks", "avoid_patterns", "rhyme_lessons", "good_phrases", "bad_cases"
]
LIST_NAMES: tuple[ListName, ...] = get_args(ListName)
PHRASE_LISTS: tuple[ListName, ...] = ("good_phrases", "bad_cases")
GENERAL = "general"


class Entry(Record):
    id: str
    text: str
    scope: str = Field(default=GENERAL, description="`general`, or the one tune that the entry is for.")
    round: int = 0
    evidence: str = ""
    held: int = Field(default=0, ge=0, description="Rounds in which the fault that it names stayed away.")
    relapses: int = Field(default=0, ge=0, description="Rounds in which that fault came back.")
    support: int = Field(default=0, ge=0, description="Times that it was proposed again.")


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

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, data: Any) -> Any:
        return {"text": data} if isinstance(data, str) else data


class Patch(Record):
    """An addition may be a plain string. A removal is an entry's id or its text."""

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

    def additions(self, name: ListName) -> list[Addition]:
        return getattr(self, f"add_{name}")

    def removals(self, name: ListName) -> list[str]:
        return getattr(self, f"remove_{name}")


class Rejection(Record):
    field: str
    text: str
    reason: str


class Proposal(Record):
    patch: Patch
    raw: str = ""
