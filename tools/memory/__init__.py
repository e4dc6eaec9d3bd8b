"""The poet's memory: how it starts, how a patch changes it, and how it outlives a run."""

from .entries import for_tune
from .guards import context_leak
from .lasting import merge_lessons
from .lessons import fallback_patch
from .patching import apply_patch
from .reading import memory_in, parse_memory, read_memory
from .starting import cold_start, rhyme_guidance, without_first_lessons

__all__ = [
    "apply_patch",
    "cold_start",
    "context_leak",
    "fallback_patch",
    "for_tune",
    "memory_in",
    "merge_lessons",
    "parse_memory",
    "read_memory",
    "rhyme_guidance",
    "without_first_lessons",
]
