"""A generic critic loop."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Suggestion:
    dimension: str
    target: str
    edit: str
