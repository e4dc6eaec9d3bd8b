"""The tables and prompts that ship with the package. SOURCES.md credits each."""

from pathlib import Path

DATA_DIR = Path(__file__).parent
