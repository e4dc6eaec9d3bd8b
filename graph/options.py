"""From what a caller asks for, and what a run has stored, to the config that it goes on with."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict

from ..state.base import Json
from ..state.config import Config
from ..state.errors import InputError
from ..state.scope import run_part
from ..tools.models.cast import cast_roles
from ..tools.settings import config_path, layered, load_config
from .trust import if_trusted, noted_files, trust


class Options(TypedDict, total=False):
    """Each later option overrides the earlier."""

    config: str | Path | Mapping[str, Any] | Config | None
    overrides: Sequence[str]
    """Such as `run.k=5`."""
    model: str | None
    mock: bool
    rounds: int | None
    seed: int | None


def new_config(options: Options, base: Json | None = None, kept: Json | None = None) -> Config:
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"unknown options: {', '.join(sorted(unknown))}")
    source = options.get("config")
    if isinstance(source, Config):
        source = source.to_json_with_keys()
    if isinstance(source, Mapping):
        source, base = None, layered(base or {}, dict(source))
    numbers = [f"run.{key}={value}" for key in ("rounds", "seed") if (value := options.get(key)) is not None]
    overrides = [*options.get("overrides", ()), *numbers]
    return load_config(source, overrides, options.get("model"), options.get("mock", False), base, kept)


def remember_machine(config: Config, options: Options) -> None:
    """Note that the user chose this new config's providers and files."""
    trust(config, _file_read(options.get("config")))


def continued_config(stored: Config, options: Options) -> Config:
    """A stored run's config with the caller's changes."""
    trusted, source = if_trusted(stored), options.get("config")
    if source is None and trusted is None:
        config = new_config(options, stored.to_json())
        if cast_roles(config).embedded:
            return config
        raise InputError(
            "this run's providers and files were not set up on this machine; give your own with --config"
        )
    base = trusted.to_json_with_keys() if trusted else run_part(stored.to_json())
    config = new_config(options, base, {"run": _own_to_the_run(stored, source)})
    trust(config, [*_file_read(source), *noted_files(stored)])
    return config


def _file_read(source: object) -> list[Path]:
    path = config_path(source) if isinstance(source, str | Path | None) else None
    return [path] if path else []


def _own_to_the_run(stored: Config, source: object) -> Json:
    """In a whole config these are defaults for new runs. Only a dict or an override asks to change them."""
    asked = source.get("run") if isinstance(source, Mapping) else None
    return {
        key: getattr(stored.run, key)
        for key in ("cipai", "title", "seed", "rounds")
        if not isinstance(asked, Mapping) or asked.get(key) is None
    }
