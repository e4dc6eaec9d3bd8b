"""Whether a poem is new: against the corpus, and against the other poems of its run."""

from .copies import copied_runs, copied_spans
from .likeness import likeness, near_copy, variety

__all__ = ["copied_runs", "copied_spans", "likeness", "near_copy", "variety"]
