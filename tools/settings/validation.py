"""From plain data to a Config, or to one line that names the key and what is allowed."""

import difflib
from collections.abc import Iterator, Sequence
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from ...state.base import Json
from ...state.config import Config
from ...state.errors import InputError
from .mapping import safe_name

_EXPECTED = {
    "model_type": "should be a section of `key: value` settings",
    "dict_type": "should be a section of `key: value` settings",
    "list_type": "should be a list",
    "string_type": "should be text; put it in quotes",
    "string_unicode": "holds bytes that are not text in this terminal's encoding",
    "int_parsing": "should be a whole number",
    "int_from_float": "should be a whole number",
    "float_parsing": "should be a number",
    "bool_parsing": "should be true or false",
    "missing": "is required",
}


def _section(annotation: Any) -> type[BaseModel] | None:
    """The section that a field holds: alone, in a list, or under the user's own names."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_section, get_args(annotation))), None)


def _keys_at(model: type[BaseModel], path: Sequence[str | int]) -> list[str]:
    for part in path:
        if field := model.model_fields.get(str(part)):
            model = _section(field.annotation) or model
    return list(model.model_fields)


def _all_keys(model: type[BaseModel], prefix: str = "") -> Iterator[str]:
    for name, field in model.model_fields.items():
        yield prefix + name
        if (section := _section(field.annotation)) and section is field.annotation:
            yield from _all_keys(section, f"{prefix}{name}.")


def _choices(name: str, allowed: list[str], elsewhere: Sequence[str] = ()) -> str:
    nearest = difflib.get_close_matches(name.lower(), allowed, n=1, cutoff=0.8) or elsewhere[:5]
    nearest = nearest or difflib.get_close_matches(name.lower(), allowed, n=1, cutoff=0.5)
    guess = f"; did you mean {' or '.join(nearest)}?" if nearest else "."
    return f"{guess} Allowed: {', '.join(map(safe_name, allowed)) or 'none is defined'}"


def explain(error: ValidationError, model: type[BaseModel], name: str = "") -> str:
    """The first mistake in one line. No value is shown, since any of them may be a key."""
    mistakes = error.errors(include_input=False)
    first = min(mistakes, key=lambda mistake: mistake["type"] != "extra_forbidden")
    path = [part for part in first["loc"] if part != "[key]"]
    key = ".".join(filter(None, [name, *map(safe_name, path)])) or "the config"
    if first["type"] == "extra_forbidden":
        unknown = safe_name(path[-1])
        elsewhere = [known for known in _all_keys(model) if f".{known}".endswith(f".{unknown}")]
        problem = "is not a setting" + _choices(unknown, _keys_at(model, path[:-1]), elsewhere)
    else:
        problem = first["msg"].removeprefix("Value error, ").removeprefix("Input ").removeprefix("String ")
        problem = _EXPECTED.get(first["type"], problem.removeprefix("List "))
        if first["type"] == "model_type":
            problem += f". Allowed: {', '.join(_keys_at(model, path))}"
    more = f" (and {len(mistakes) - 1} more)" if len(mistakes) > 1 else ""
    return f"{key} {problem}{more}"


def parse_config(data: Json) -> Config:
    try:
        config = Config.model_validate(data)
    except ValidationError as error:
        raise InputError(explain(error, Config)) from None
    for role, settings in config.llm.roles().items():
        if (ref := settings.provider_ref) and ref not in config.providers:
            choices = _choices(ref, list(config.providers))
            raise InputError(f"llm.{role}.provider_ref: {safe_name(ref)} is not under providers{choices}")
    return config
