"""A run or an experiment as one HTML page that needs no network."""

from .experiment import experiment_page
from .run import run_page

__all__ = ["experiment_page", "run_page"]
