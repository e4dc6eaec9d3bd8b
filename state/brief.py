"""What a role is told. All but the memory is run context, which never enters the memory."""

from typing import Literal

from pydantic import Field

from .base import Record
from .config import RhymeBookName
from .memory import Memory


class Intention(Record):
    theme: str
    mood: str = ""
    season: str = ""
    scene: str = ""
    arc: str = Field(default="", description="How the poem moves from its opening to its close.")
    seed: str = Field(default="", description="The user's own wish for the poem.")
    rhyme_guidance: list[str] = Field(default_factory=list)
    source: Literal["model", "embedded", "fallback"] = "model"
    error: str | None = None


class PoolAllusion(Record):
    name: str
    forms: list[str]
    source: str = ""
    meaning: str = ""
    why: str = ""


class Pool(Record):
    keywords: list[str] = Field(default_factory=list)
    allusions: list[PoolAllusion] = Field(default_factory=list)
    store: str | None = None
    error: str | None = None


class LastPoem(Record):
    text: str
    structure_ok: bool
    tonal_score: float
    rhyme_score: float
    rhyme_feedback: str = ""


class Brief(Record):
    cipai: str
    title: str
    rhyme_book: RhymeBookName = "cilin"
    intention: Intention | None = None
    allusions: list[PoolAllusion] = Field(default_factory=list)
    memory: Memory = Field(default_factory=Memory)
    last_poem: LastPoem | None = None
