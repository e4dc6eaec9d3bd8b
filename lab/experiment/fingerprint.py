"""A cell is named after all that decides its result, so a changed experiment cannot meet a stale one."""

import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import orjson

from ...state.config import Config, ModelSettings
from ...state.errors import InputError
from ...state.scope import run_part
from ...tools.models.cast import role_settings
from ...tools.roles import EMBEDDED
from .grid import SHIPPED


def digest(*parts: Any) -> str:
    return hashlib.blake2b(orjson.dumps(parts, option=orjson.OPT_SORT_KEYS), digest_size=6).hexdigest()


def chat_roles(config: Config) -> dict[str, ModelSettings]:
    """The settings of the roles that a vendor's model plays."""
    return {key: own for key, own in role_settings(config).items() if own.model not in (None, EMBEDDED)}


def fingerprint(config: Config) -> str:
    """Keys, prices, timeouts and limits on calls in flight are left out: they change no poem."""
    settings = run_part(config.to_json())
    settings["run"] |= {"cipai": None, "title": None, "seed": None}
    roles = chat_roles(config)
    settings["llm"] = {
        key: own.model_dump(mode="json", exclude={"price"}) if key in roles else None
        for key, own in role_settings(config).items()
    }
    in_use = {own.provider_ref for own in roles.values()}
    addresses = {
        name: [provider.base_url, provider.base_url_env]
        for name, provider in config.providers.items()
        if name in in_use or None in in_use
    }
    return digest(settings, addresses, materials(config))


def materials(config: Config) -> str:
    """The release, its tables and prompts, and the user's own prompts and allusions."""
    prompts = sorted(Path(config.prompts.dir).rglob("*.jinja")) if config.prompts.dir else []
    return digest(_release(), _contents(prompts), _contents([Path(file) for file in config.kg.files]))


@cache
def _release() -> str:
    shipped = sorted(SHIPPED.parent.glob("*/**/*.*"))
    tables = [path for path in shipped if path.parent != SHIPPED and path.suffix not in (".pyc", ".md")]
    return digest(version("poet-evolve"), _contents(tables))


def _contents(paths: list[Path]) -> list[tuple[str, str]]:
    try:
        return [(path.name, hashlib.sha256(path.read_bytes()).hexdigest()) for path in paths]
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}") from error
