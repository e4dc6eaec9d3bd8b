"""From what a caller asks for, and what a run has stored, to the config that it goes on with."""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypedDict

import orjson
from platformdirs import user_state_path

from ..state.base import Json
from ..state.config import Config
from ..state.errors import InputError
from ..state.scope import machine_part, run_part
from ..tools.models.cast import cast_roles
from ..tools.settings import config_path, load_config, merged, parse_config


class Options(TypedDict, total=False):
    """Each later option overrides the earlier."""

    config: str | Path | Mapping[str, Any] | Config | None
    overrides: Sequence[str]
    """Such as `run.k=5`."""
    model: str | None
    mock: bool
    rounds: int | None
    seed: int | None


def new_config(options: Options, base: Json | None = None) -> Config:
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"unknown options: {', '.join(sorted(unknown))}")
    source = options.get("config")
    if isinstance(source, Config):
        source = source.to_json_with_keys()
    if isinstance(source, Mapping):
        source, base = None, merged(base or {}, dict(source))
    numbers = [f"run.{key}={value}" for key in ("rounds", "seed") if (value := options.get(key)) is not None]
    overrides = [*options.get("overrides", ()), *numbers]
    return load_config(source, overrides, options.get("model"), options.get("mock", False), base)


def continued_config(stored: Json, options: Options) -> Config:
    """A stored run's config with the caller's changes.

    A database may be somebody else's, and could pair your key with their address. So its providers
    and files are used only if you have run with the same ones, or your own config says the same.
    """
    if options.get("config") is not None:
        # A file's tune and title are defaults for new runs; only an override asks to change them.
        kept = [f"run.{key}={orjson.dumps(stored['run'][key]).decode()}" for key in ("cipai", "title")]
        return new_config({**options, "overrides": [*kept, *options.get("overrides", ())]}, run_part(stored))
    known = _known_machine(stored)
    config = new_config(options, merged(stored, known or {}))
    if known is None and not cast_roles(config).embedded:
        raise InputError(
            "this run's providers and files were not set up on this machine; give your own with --config"
        )
    return config


def remember_machine(config: Config, options: Options) -> None:
    """Note that the user chose these providers, and in which file any key typed into them is."""
    source = options.get("config")
    path = config_path(source) if source is None or isinstance(source, str | Path) else None
    marker = _marker(config.to_json())
    # Without the note, a later resume merely asks for --config.
    with suppress(OSError):
        if _digest(config.to_json()) != _digest(Config().to_json()) and (source or not marker.exists()):
            marker.parent.mkdir(parents=True, exist_ok=True)
            marker.write_text(str(path.absolute()) if path else "", encoding="utf-8")


def _known_machine(stored: Json) -> Json | None:
    """The stored providers and files if they are trusted, with any keys typed into their config file."""
    if _digest(stored) == _digest(Config().to_json()):
        return {}
    marker = _marker(stored)
    noted = marker.read_text(encoding="utf-8") if marker.exists() else None
    for path in filter(None, (noted, config_path(None))):
        with suppress(InputError):
            own = load_config(path)
            if _digest(own.to_json()) == _digest(stored):
                return machine_part(own.to_json_with_keys())
    return None if noted is None else {}


def _digest(config: Json) -> str:
    machine = machine_part(parse_config(config).to_json())
    return hashlib.sha256(orjson.dumps(machine, option=orjson.OPT_SORT_KEYS)).hexdigest()


def _marker(config: Json) -> Path:
    return user_state_path("poet-evolve") / "providers" / _digest(config)
