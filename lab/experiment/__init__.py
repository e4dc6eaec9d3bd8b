"""Experiments that tell learning from luck: a grid of tunes and titles, run under several arms."""

from .estimate import Estimate
from .experiment import DEFAULT_OUT_DIR, Experiment
from .summary import Summary

__all__ = ["DEFAULT_OUT_DIR", "Estimate", "Experiment", "Summary"]
