"""A generic critic loop: score a draft, apply the critic's suggestions, and know when to stop.

The loop owns the round count, the trace and the stopping rule. The critic only scores, and the reviser
only edits.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Generic, Literal, Protocol, TypeVar

from .stopping import Rule, Stop, decide, improved, regressions, weighted_mean

Draft = TypeVar("Draft")
Read = TypeVar("Read", contravariant=True)


@dataclass(frozen=True)
class Suggestion:
    """`edit` says what to do to `target`, so that `dimension` improves."""

    dimension: str
    target: str
    edit: str


@dataclass(frozen=True)
class Critique:
    scores: Mapping[str, float]
    suggestions: Sequence[Suggestion] = ()
    round: int = 1
    reason: str = ""


class Critic(Protocol[Read]):
    def __call__(self, draft: Read, round: int, /) -> Critique: ...


class Reviser(Protocol[Draft]):
    def __call__(self, draft: Draft, suggestions: Sequence[Suggestion], /) -> Draft:
        """Returns a new draft, and leaves the given one as it was."""
        ...


class SecondCritic(Protocol[Read]):
    def __call__(self, draft: Read, suggestion: Suggestion, /) -> bool:
        """False vetoes the suggestion, and the reviser never sees it."""
        ...


@dataclass(frozen=True)
class TraceEvent:
    """One round. `suggestions` and `vetoed` are counts; `regressions` fell since the round before."""

    round: int
    scores: dict[str, float]
    mean: float
    suggestions: int
    vetoed: int
    regressions: list[str]
    verdict: Stop | Literal["continue"]
    reason: str

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class Outcome(Generic[Draft]):
    """`draft` is the one that the last event scored. `improved` is False if no round ever helped."""

    draft: Draft
    stop: Stop
    trace: list[TraceEvent]
    improved: bool


@dataclass(frozen=True)
class CriticLoop(Generic[Draft]):
    critic: Critic[Draft]
    reviser: Reviser[Draft]
    rule: Rule = field(default_factory=Rule)
    second_critic: SecondCritic[Draft] | None = None

    def run(self, draft: Draft) -> Outcome[Draft]:
        history: list[dict[str, float]] = []
        trace: list[TraceEvent] = []
        while True:
            critique = self.critic(draft, len(history) + 1)
            scores = dict(critique.scores)
            if history and scores.keys() != history[0].keys():
                raise ValueError(f"the critic scored {sorted(history[0])} at first, and now {sorted(scores)}")
            fallen = regressions(history[-1], scores) if history else []
            history.append(scores)
            stop = decide(self.rule, history)
            upheld = critique.suggestions if stop else self._upheld(draft, critique)
            trace.append(
                TraceEvent(
                    round=len(history),
                    scores=scores,
                    mean=weighted_mean(scores, self.rule.weights),
                    suggestions=len(critique.suggestions),
                    vetoed=len(critique.suggestions) - len(upheld),
                    regressions=fallen,
                    verdict=stop or "continue",
                    reason=critique.reason,
                )
            )
            if stop:
                return Outcome(draft, stop, trace, improved(self.rule, history))
            if upheld:
                draft = self.reviser(draft, upheld)

    def _upheld(self, draft: Draft, critique: Critique) -> Sequence[Suggestion]:
        if self.second_critic is None:
            return critique.suggestions
        return [suggestion for suggestion in critique.suggestions if self.second_critic(draft, suggestion)]
