"""A candidate poem, from its draft to its scores."""

from typing import Literal

from pydantic import Field

from .base import Json, Record


class Form(Record):
    """The checker's findings on one text."""

    text: str
    variant: int | None = None
    structure_ok: bool
    tonal_score: float
    rhyme_score: float
    conforms: bool
    stanzas: list[list[str]] = Field(default_factory=list)
    faults: list[Json] = Field(default_factory=list)
    rhyme_feedback: str = ""
    rhyme_diagnostics: Json = Field(default_factory=dict)


class LineEdit(Record):
    """A reviser's new wording for one line, counted from 1."""

    line: int
    text: str


class Edit(Record):
    line: int
    before: str
    after: str
    by: str = Field(description="The reviser's name, or `search` for the constrained search.")
    accepted: bool = True
    reason: str = ""


class Candidate(Form):
    """The form fields describe `text`, the poem after repair; `draft` is what the poet wrote."""

    id: str = Field(description="`r<round>c<number>`")
    round: int
    model: str
    draft: Form
    edits: list[Edit] = Field(default_factory=list)
    rewrites: int = 0
    copied: list[str] = Field(default_factory=list, description="Runs taken from an earlier poem.")
    near_copy_of: str | None = None
    allusion_count: int = 0
    allusions: list[Json] = Field(default_factory=list)
    ac_factor: float = 0.0
    informativeness: float | None = None
    aesthetic: float | None = None
    rank: float | None = None
    reasons: list[str] = Field(default_factory=list)
    fitness: float | None = None
    selection_score: float | None = None


class Evidence(Record):
    """One round, as the memory editor sees it."""

    round: int
    candidates: list[Candidate]
    selected: str


StopReason = Literal["target", "plateau", "budget", "fixed"]
