"""The ci checker: tunes, structure, tones and rhyme."""

from .checker import check, check_against
from .display import describe, render
from .result import CheckResult, Fault
from .template import Line, Phrasing, Refrain, Template
from .tunes import aliases, resolve_tune, templates, tune_names, writing_template

__all__ = [
    "CheckResult",
    "Fault",
    "Line",
    "Phrasing",
    "Refrain",
    "Template",
    "aliases",
    "check",
    "check_against",
    "describe",
    "render",
    "resolve_tune",
    "templates",
    "tune_names",
    "writing_template",
]
