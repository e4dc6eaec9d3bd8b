"""What the working folder and the environment supply."""

import io
import os
from pathlib import Path

from dotenv import dotenv_values

from ...state.errors import InputError
from ...state.limits import MAX_CONFIG_BYTES
from ..files import read_text


def load_env() -> None:
    """Load ./.env. A variable that is already set wins, and a blank one in the file sets nothing."""
    if not os.path.isfile(".env"):
        return
    text = read_text(".env", MAX_CONFIG_BYTES)
    if "\0" in text:
        raise InputError(".env is not a text file; save it as UTF-8")
    for name, value in dotenv_values(stream=io.StringIO(text)).items():
        if value and "=" not in name:
            os.environ.setdefault(name, value)


def config_path(path: str | Path | None = None) -> Path | None:
    """The file that was named, else POET_EVOLVE_CONFIG, else ./config.yaml if it is there."""
    load_env()
    if named := path or os.environ.get("POET_EVOLVE_CONFIG"):
        return Path(os.path.expanduser(named))
    return Path("config.yaml") if os.path.isfile("config.yaml") else None
