"""Reading a run's settings from files, the environment and the command line."""

from .env import config_path, load_env
from .layers import layered, load_config, merged
from .mapping import read_mapping
from .validation import explain, parse_config

__all__ = [
    "config_path",
    "explain",
    "layered",
    "load_config",
    "load_env",
    "merged",
    "parse_config",
    "read_mapping",
]
