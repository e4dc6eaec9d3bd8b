"""What judges say."""

from typing import Literal

from pydantic import Field

from .base import Record


class Verdict(Record):
    informativeness: float = Field(ge=1, le=10)
    aesthetic: float = Field(ge=1, le=10)
    reason: str = ""
    rank: int | None = Field(default=None, description="From 1, in a relative batch.")


class Ballot(Record):
    """One judge's pass over a batch in one order. A poem it failed on is missing from `verdicts`."""

    judge: str
    seat: int = 0
    mode: Literal["relative", "absolute"]
    order: list[str]
    verdicts: dict[str, Verdict] = Field(default_factory=dict)
    fallback: str | None = Field(default=None, description="Why a ranking gave way to absolute scores.")
    error: str | None = None
