"""A generic layered metric, and one module for each role's own."""

from .layered import Grade, LayeredMetric, Rule, Score, violations

__all__ = ["Grade", "LayeredMetric", "Rule", "Score", "violations"]
