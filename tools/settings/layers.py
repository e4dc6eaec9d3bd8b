"""A config is built in layers: a stored one, a file, `--set`, `--model`, `--mock`."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...state.base import Json
from ...state.config import Config
from ...state.errors import InputError
from .env import config_path, load_env
from .mapping import MAX_DEPTH, parse_yaml, read_mapping, safe_name
from .validation import parse_config

_PATHS = (("prompts", "dir"), ("kg", "files"), ("judge_cache", "path"))


def _unshared(value: Any) -> Any:
    """A copy in which YAML aliases share nothing, so that an override of one leaves the others."""
    if isinstance(value, dict):
        return {key: _unshared(item) for key, item in value.items()}
    return [_unshared(item) for item in value] if isinstance(value, list) else value


def merged(a: Json, b: Json) -> Json:
    """A new mapping with `b` over `a`. Sections merge, lists are replaced, an empty section sets nothing."""
    result = _unshared(a)
    for key, value in b.items():
        if isinstance(result.get(key), dict) and isinstance(value, dict | None):
            result[key] = merged(result[key], value or {})
        else:
            result[key] = _unshared(value)
    return result


def _mapping_at(data: Json, key: str) -> Json:
    """Anything but a mapping is left for validation to name."""
    return data[key] if isinstance(data.get(key), dict) else {}


def anchor_paths(data: Json, folder: Path) -> None:
    """Absolute paths let a run resume from any folder."""

    def anchored(value: Any) -> Any:
        if isinstance(value, list):
            return [anchored(item) for item in value]
        is_path = value and isinstance(value, str)
        return os.path.abspath(folder / os.path.expanduser(value)) if is_path else value

    for section, key in _PATHS:
        if key in (settings := _mapping_at(data, section)):
            settings[key] = anchored(settings[key])


def layered(base: Json, layer: Json) -> Json:
    """Providers are replaced and not merged, or one layer's key could go to another layer's address."""
    return merged(base | {"providers": {}} if layer.get("providers") else base, layer)


def _with_file(data: Json, path: Path) -> Json:
    layer = _unshared(read_mapping(path))
    anchor_paths(layer, path.parent)
    return layered(data, layer)


def _override(data: Json, assignment: str) -> None:
    dotted, equals, text = (part.strip() for part in assignment.partition("="))
    keys = re.sub(r"\[(\d+)\]", r".\1", dotted).split(".")
    name = f"--set {safe_name(dotted)}"
    if not equals or not all(keys) or len(keys) > MAX_DEPTH:
        raise InputError(f"{name} should look like run.k=4")
    if re.search("[\ud800-\udfff]", assignment):
        raise InputError(f"{name} holds bytes that are not text in this terminal's encoding")
    # Other text stays as typed, and validation reads it as the type that the key has.
    is_yaml = text in ("null", "~") or text.startswith(("[", "{", '"', "'")) or "extra_body" in keys
    holder: Any = data
    for key, following in zip(keys, [*keys[1:], None], strict=True):
        slot: Any = key
        if isinstance(holder, list):
            if key not in map(str, range(len(holder) + 1)):
                raise InputError(f"{name}: the list takes an index from 0 to {len(holder)}")
            slot = int(key)
            holder.extend([None] * (slot + 1 - len(holder)))
        if following is None:
            holder[slot] = parse_yaml(text, name) if is_yaml else text
            return
        if not isinstance(holder[slot] if isinstance(holder, list) else holder.get(slot), dict | list):
            holder[slot] = [] if following.isdecimal() else {}
        holder = holder[slot]


def _with_model(config: Config, model: str | None) -> Config:
    for settings in config.llm.roles().values():
        if settings.model not in (None, model):
            settings.price = None  # It was the other model's.
        settings.model = model
    return config


def load_config(
    path: str | Path | None = None,
    overrides: Sequence[str] = (),
    model: str | None = None,
    mock: bool = False,
    base: Json | None = None,
    kept: Json | None = None,
) -> Config:
    """`base` is a stored config's JSON. With it, only a file that is named is read.

    `kept` is what the file may not change, though an override may.
    """
    load_env()
    data = _unshared(base or {})
    if (path or base is None) and (file := config_path(path)):
        data = _with_file(data, file)
    data = merged(data, kept or {})
    for assignment in overrides:
        _override(data, assignment)
    anchor_paths(data, Path())
    config = parse_config(data)
    if model is not None:
        if not (model := model.strip()):
            raise InputError("--model should name a model, such as deepseek-v3.2")
        config = _with_model(config, parse_config({"llm": {"poet": {"model": model}}}).llm.poet.model)
    return _with_model(config, None) if mock else config
