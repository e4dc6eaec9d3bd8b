"""What the checker reports."""

from dataclasses import dataclass, field
from typing import Any, Literal

from .template import Template

FaultKind = Literal["length", "tone", "rhyme", "refrain", "repetition"]


@dataclass(slots=True)
class Fault:
    """Lines end at 句 and 韵, not at 读. Lines and columns count characters from 1, without marks."""

    kind: FaultKind
    line: int
    column: int
    message: str
    suggestions: list[str] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "line": self.line,
            "column": self.column,
            "message": self.message,
            "suggestions": self.suggestions,
        }


@dataclass(slots=True)
class CheckResult:
    cipai: str
    variant: int
    structure_ok: bool
    tonal_score: float
    """The share of fixed positions that fit. A line of wrong length or degenerate text fits nowhere."""
    rhyme_score: float
    """The share of required rhymes that agree with their set."""
    conforms: bool
    text: str
    """The poem alone, punctuated, one stanza a row."""
    stanzas: list[list[str]]
    stanzas_known: bool
    """False where the tune's breaks are not known; `stanzas` then holds all the lines as one."""
    faults: list[Fault]
    advice: list[Fault]
    """Departures that too few poems speak against to be faults."""
    ambiguous: list[dict[str, Any]]
    """`line, column, char` of each polyphone that fits a fixed position in only one of its readings."""
    unknown: list[dict[str, Any]]
    """`line, column, char` of each character whose tone is not known."""
    similar_cipai: list[str]
    """Other likely tunes, best first. Empty when the poem plainly is the tune that was named."""
    allusions: list[dict[str, Any]]
    rhyme_feedback: str
    rhyme_diagnostics: dict[str, Any]
    template: Template = field(repr=False)
    """The variant that was matched, broken into lines as this poem breaks it."""
    lines: list[str] = field(repr=False)
    """One for each of `template.lines`; empty where the poem lacks the line."""

    def to_dict(self) -> dict[str, Any]:
        return {
            "cipai": self.cipai,
            "variant": self.variant,
            "structure_ok": self.structure_ok,
            "tonal_score": self.tonal_score,
            "rhyme_score": self.rhyme_score,
            "conforms": self.conforms,
            "text": self.text,
            "stanzas": self.stanzas,
            "stanzas_known": self.stanzas_known,
            "faults": [fault.to_dict() for fault in self.faults],
            "advice": [fault.to_dict() for fault in self.advice],
            "ambiguous": self.ambiguous,
            "unknown": self.unknown,
            "similar_cipai": self.similar_cipai,
            "allusions": self.allusions,
            "rhyme_feedback": self.rhyme_feedback,
            "rhyme_diagnostics": self.rhyme_diagnostics,
        }
