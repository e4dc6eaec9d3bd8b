"""Model calls and what they cost."""

import math
from collections.abc import Iterable
from typing import Literal, TypedDict

from .base import Record


class Message(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


class Reply(Record):
    """Tokens and cost cover every attempt. An unknown price is None, never 0."""

    text: str
    finish_reason: str | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    attempts: int = 1
    seconds: float = 0.0


class Usage(Record):
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0.0
    refused: int = 0
    """Calls that were not made, because of a cap."""

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    @classmethod
    def total(cls, parts: Iterable["Usage"]) -> "Usage":
        parts = list(parts)
        costs = [part.cost for part in parts if part.cost is not None]
        return cls(
            calls=sum(part.calls for part in parts),
            input_tokens=sum(part.input_tokens for part in parts),
            output_tokens=sum(part.output_tokens for part in parts),
            # fsum does not depend on the order in which tasks finished.
            cost=math.fsum(costs) if len(costs) == len(parts) else None,
            refused=sum(part.refused for part in parts),
        )
