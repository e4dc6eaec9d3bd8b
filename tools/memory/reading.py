"""Reading a memory that a user has saved or edited."""

from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ...state.base import Json
from ...state.errors import InputError
from ...state.limits import MAX_MEMORY_BYTES
from ...state.memory import GENERAL, LIST_NAMES, Entry, ListName, Memory
from ..prosody import resolve_tune
from ..settings import read_mapping
from .entries import new_entry, rebuilt
from .guards import shape_fault
from .wording import bare


def read_memory(path: str | Path) -> Memory:
    """JSON or YAML: a memory, or anything that holds one under `memory`. An entry may be a plain string."""
    return memory_in(read_mapping(path, MAX_MEMORY_BYTES), path)


def memory_in(data: Json, source: str | Path) -> Memory:
    try:
        return parse_memory(_unwrapped(data))
    except InputError as error:
        raise InputError(f"{source}: {error}") from error


def _unwrapped(data: Json) -> Any:
    if "memory" not in data:
        return data
    if beside := [name for name in LIST_NAMES if name in data]:
        raise InputError(f"{beside[0]} must be inside memory, not beside it")
    return data["memory"]


def parse_memory(data: Any) -> Memory:
    if not isinstance(data, dict) or not data:
        raise InputError(f"expected a memory, with any of the lists {', '.join(LIST_NAMES)}")
    _refuse_unknown(data, Memory, "the memory")
    try:
        version = Memory(version=data.get("version") or 0).version
    except ValidationError as error:
        raise InputError("version must be a whole number") from error
    return rebuilt(version, lambda name: _entries(name, data.get(name) or []))


def _entries(name: ListName, items: Any) -> list[Entry]:
    if not isinstance(items, list):
        raise InputError(f"{name} must be a list")
    entries: dict[str, Entry] = {}
    for place, item in enumerate(items, 1):
        if item is not None:
            entry = _entry(
                name, {"text": item} if isinstance(item, str) else item, f"entry {place} of {name}"
            )
            entries.setdefault(entry.id, entry)
    return list(entries.values())


def _entry(name: ListName, item: Any, where: str) -> Entry:
    if not isinstance(item, dict) or "text" not in item:
        raise InputError(f"{where} must be a string, or have a `text`; quote a string that has a colon in it")
    _refuse_unknown(item, Entry, where)
    try:
        entry = Entry.model_validate(
            {key: value for key, value in item.items() if value is not None} | {"id": ""}
        )
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{where}: {first['loc'][0]}: {first['msg']}") from error
    if fault := shape_fault(name, entry.text):
        raise InputError(f"{where} {fault}")
    try:
        scope = GENERAL if bare(entry.scope) in (GENERAL, "") else resolve_tune(entry.scope)
    except InputError as error:
        raise InputError(f"{where}: the scope is `{GENERAL}` or a tune: {error}") from error
    # The id follows the text, so an entry that was copied and edited is a new one.
    fresh = new_entry(name, entry.text, scope)
    return entry.model_copy(update={"id": fresh.id, "text": fresh.text, "scope": scope})


def _refuse_unknown(data: Json, model: type[Memory | Entry], where: str) -> None:
    for key in data:
        if key not in model.model_fields:
            raise InputError(f"unknown key {key!r} in {where}; allowed: {', '.join(model.model_fields)}")
