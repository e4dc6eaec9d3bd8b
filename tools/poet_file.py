"""A lasting poet as one JSON file."""

from pathlib import Path

from ..state.base import Json
from ..state.errors import InputError
from ..state.limits import MAX_MEMORY_BYTES
from .memory import memory_in
from .settings import read_mapping
from .storage.database import refuse_newer
from .storage.poets import Poets, check_poet_name

FORMAT_VERSION = 1


def export_poet(poets: Poets, name: str) -> Json:
    memory = poets.memory(name)
    if memory is None:
        raise InputError(f"there is no poet {name} in {poets.database.out_dir}; `poets` lists them")
    return {"format_version": FORMAT_VERSION, "name": name, "memory": memory}


def read_poet(path: str | Path, name: str | None = None) -> tuple[str, Json]:
    """The poet's name, which is the file's own unless given, and its memory."""
    content = read_mapping(path, MAX_MEMORY_BYTES)
    refuse_newer(path, content.get("format_version", FORMAT_VERSION), FORMAT_VERSION)
    memory = memory_in(content, path).to_json()
    return check_poet_name(str(content.get("name") or Path(path).stem) if name is None else name), memory


def import_poet(poets: Poets, name: str, memory: Json, replace: bool = False) -> None:
    def take(stored: Json | None) -> Json:
        if stored not in (None, memory) and not replace:
            raise InputError(f"poet {name} already exists; give another --name, or --replace")
        return memory

    poets.change(name, take)
