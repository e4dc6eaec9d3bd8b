"""What the stopping rule remembers, and what it reports each round."""

from typing import Literal

from pydantic import Field

from .base import Record
from .poem import StopReason


class Champion(Record):
    id: str
    text: str


class Progress(Record):
    """Bounded: the lists hold the last few rounds only, oldest first."""

    champions: list[Champion] = Field(default_factory=list)
    margins: list[float | None] = Field(default_factory=list)
    scores: dict[str, float] = Field(default_factory=dict, description="Those of the last round.")
    improved: bool = Field(default=False, description="Whether any round has gained on its champion.")


class TraceEvent(Record):
    round: int
    scores: dict[str, float]
    suggestions: int = Field(description="The number of faults in the selected poem's draft.")
    verdict: Literal["continue"] | StopReason
    margin: float | None = Field(
        default=None, description="The selected poem's lead over the former champion."
    )
    regressions: list[str] = Field(default_factory=list)
    confirmation: float | None = Field(
        default=None, description="The lead over the champion of three rounds ago, if it was judged again."
    )
    note: str = ""
