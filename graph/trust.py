"""Which providers and files the user has chosen on this machine.

A database may be somebody else's, and could pair your key with their address. So a stored run's
providers and files are used only if you have run with the same ones, or your own config says the same.
"""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import orjson
from platformdirs import user_state_path

from ..state.config import Config
from ..state.errors import InputError
from ..state.scope import machine_part
from ..tools.settings import config_path, load_config

FILES_NOTED = 8


def trust(config: Config, files: Iterable[Path]) -> None:
    """`files` are where a key typed into the config can be found again, the likeliest first."""
    if _digest(config) == _digest(Config()):
        return
    note, paths = (
        _note(config),
        dict.fromkeys(bytes(file.absolute()) for file in (*files, *noted_files(config))),
    )
    # Without the note, a later resume merely asks for --config.
    with suppress(OSError):
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_bytes(b"\n".join(list(paths)[:FILES_NOTED]))


def noted_files(config: Config) -> list[Path]:
    try:
        return [Path(os.fsdecode(line)) for line in _note(config).read_bytes().splitlines()]
    except OSError:
        return []


def if_trusted(stored: Config) -> Config | None:
    """The stored config, with the keys that the user's files hold for the same addresses."""
    trusted = _digest(stored) == _digest(Config()) or os.path.exists(_note(stored))
    keyed = stored.model_copy(deep=True)
    for file in filter(None, (*noted_files(stored), config_path())):
        with suppress(InputError):
            own = load_config(file)
            trusted = trusted or _digest(own) == _digest(stored)
            for name, provider in keyed.providers.items():
                twin = own.providers.get(name)
                if twin and (twin.base_url, twin.base_url_env) == (provider.base_url, provider.base_url_env):
                    provider.api_key = provider.api_key or twin.api_key
    return keyed if trusted else None


def _digest(config: Config) -> str:
    machine = machine_part(config.to_json())
    return hashlib.sha256(orjson.dumps(machine, option=orjson.OPT_SORT_KEYS)).hexdigest()


def _note(config: Config) -> Path:
    return user_state_path("poet-evolve") / "providers" / _digest(config)
