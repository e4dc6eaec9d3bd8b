"""Experiments, prompt optimisation and the report."""
