"""Optimising one role's prompt with DSPy. Only `search` imports DSPy, and the result needs none."""

from .optimizer import Options, optimize
from .report import Report

__all__ = ["Options", "Report", "optimize"]
