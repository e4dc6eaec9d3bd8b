"""A metric in three layers: the rules, the answer and its quality."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

Case = TypeVar("Case")
Output = TypeVar("Output")

Rule = Callable[[Case, Output], str | None]
"""Says why an output is not allowed, in words that the model can act on."""


@dataclass(frozen=True)
class Grade:
    """One layer's value, from 0 to 1, and what would raise it."""

    value: float
    feedback: str = ""

    def __post_init__(self) -> None:
        if not 0 <= self.value <= 1:
            raise ValueError(f"a grade is from 0 to 1, not {self.value}")


@dataclass(frozen=True)
class Score:
    score: float
    feedback: str
    rules: float = 0.0
    answer: float = 0.0
    quality: float = 0.0


def violations(rules: Iterable[Rule[Case, Output]], case: Case, output: Output) -> list[str]:
    return [reason for rule in rules if (reason := rule(case, output))]


@dataclass(frozen=True)
class LayeredMetric(Generic[Case, Output]):
    """When a broken rule zeroes the total, the other layers only ever see lawful output."""

    rules: Sequence[Rule[Case, Output]]
    answer: Callable[[Case, Output], Grade]
    quality: Callable[[Case, Output], Grade]
    broken_rule_zeroes: Literal["total", "layer"] = "total"
    weights: tuple[float, float, float] = (0.4, 0.4, 0.2)

    def __call__(self, case: Case, output: Output) -> Score:
        broken = violations(self.rules, case, output)
        if broken and self.broken_rule_zeroes == "total":
            return Score(0.0, "\n".join(broken))
        grades = (
            Grade(0.0 if broken else 1.0, "\n".join(broken)),
            self.answer(case, output),
            self.quality(case, output),
        )
        total = sum(weight * grade.value for weight, grade in zip(self.weights, grades, strict=True))
        feedback = "\n".join(grade.feedback for grade in grades if grade.feedback)
        return Score(total / sum(self.weights), feedback, *(grade.value for grade in grades))
