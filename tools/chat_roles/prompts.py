"""Prompt files: the shipped ones, and those of a user's folder in their place."""

import difflib
import json
import traceback
from collections.abc import Mapping
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from jinja2 import FunctionLoader, StrictUndefined, TemplateSyntaxError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from ...data import DATA_DIR
from ...state.base import Json
from ...state.errors import InputError
from ...state.limits import MAX_CONFIG_BYTES
from ..files import read_text

SHIPPED = "shipped/"
_FULL_WIDTH_BRACKETS = str.maketrans("<>", "＜＞")


class Prompts:
    """`overrides` maps a file's name to its source. `shipped/NAME` always names the shipped file."""

    def __init__(self, overrides: Mapping[str, str]) -> None:
        self.overrides = dict(overrides)
        shipped = shipped_sources()
        sources = shipped | {SHIPPED + name: source for name, source in shipped.items()} | self.overrides
        self.environment = ImmutableSandboxedEnvironment(
            loader=FunctionLoader(lambda name: (sources[name], name, None) if name in sources else None),
            undefined=StrictUndefined,
            trim_blocks=True,
            keep_trailing_newline=True,
        )
        self.environment.filters["json"] = partial(json.dumps, ensure_ascii=False)

    def render(self, name: str, variables: Json) -> str:
        try:
            prompt = self.environment.get_template(name).render(_as_text(variables)).strip()
        except TemplateSyntaxError as error:
            raise InputError(f"prompt file {error.name}, line {error.lineno}: {error.message}") from error
        except RecursionError as error:
            raise InputError(f"prompt file {name} includes or extends itself; use {SHIPPED}{name}") from error
        except Exception as error:  # A template is the user's program, and may raise anything.
            frames = traceback.extract_tb(error.__traceback__)
            places = [f"{f.filename}, line {f.lineno}" for f in frames if f.filename.endswith(".jinja")]
            place = places[-1] if places else name
            raise InputError(f"prompt file {place}: {type(error).__name__}: {error}") from error
        if not prompt:
            raise InputError(f"prompt file {name} gives an empty prompt")
        return prompt


def load_prompts(folder: str | None) -> Prompts:
    return _compiled(tuple(_read_overrides(Path(folder).expanduser()).items()) if folder else ())


@lru_cache(maxsize=1)
def shipped_sources() -> dict[str, str]:
    return {path.name: path.read_text("utf-8") for path in sorted((DATA_DIR / "prompts").glob("*.jinja"))}


@lru_cache(maxsize=16)
def _compiled(overrides: tuple[tuple[str, str], ...]) -> Prompts:
    return Prompts(dict(overrides))


def _read_overrides(folder: Path) -> dict[str, str]:
    try:
        paths = sorted(path for path in folder.iterdir() if not _is_clutter(path.name))
    except OSError as error:
        raise InputError(f"prompts.dir: cannot read the folder {folder}: {error.strerror}") from error
    names = list(shipped_sources())
    for path in paths:
        if path.name not in names:
            nearest = difflib.get_close_matches(path.name, names, n=3, cutoff=0.5) or names
            raise InputError(f"prompts.dir: {path} is not a prompt's name; use one of {', '.join(nearest)}")
    if not paths:
        raise InputError(f"prompts.dir: {folder} holds no prompt file; the names are {', '.join(names)}")
    return {path.name: read_text(path, MAX_CONFIG_BYTES) for path in paths}


def _is_clutter(name: str) -> bool:
    return name.lower().startswith((".", "readme", "thumbs.db", "desktop.ini")) or name.endswith(
        ("~", ".bak")
    )


def _as_text(value: Any) -> Any:
    """No title, poem or memory entry can close the tag that holds it."""
    if isinstance(value, str):
        return value.translate(_FULL_WIDTH_BRACKETS)
    if isinstance(value, dict):
        return {key: _as_text(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_text(item) for item in value]
    return value
