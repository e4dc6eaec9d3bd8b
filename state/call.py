"""Model calls and what they cost."""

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
