"""A lasting poet as one JSON file."""

from pathlib import Path

from ..state.base import Json
from ..state.errors import InputError
from .memory import read_memory
from .settings import read_mapping
from .storage.database import refuse_newer
from .storage.poets import Poets, check_poet_name

FORMAT_VERSION = 1


def export_poet(poets: Poets, name: str) -> Json:
    memory = poets.memory(name)
    if memory is None:
        raise InputError(f"there is no poet {name} in {poets.database.out_dir}; `poets` lists them")
    return {"format_version": FORMAT_VERSION, "name": name, "memory": memory}


def import_poet(poets: Poets, path: str | Path, name: str | None = None, replace: bool = False) -> str:
    """Returns the poet's name: `name`, else the file's own."""
    content = read_mapping(path)
    refuse_newer(path, content.get("format_version", FORMAT_VERSION), FORMAT_VERSION)
    name = check_poet_name(str(name or content.get("name") or Path(path).stem))
    memory = read_memory(path).to_json()

    def take(stored: Json | None) -> Json:
        if stored not in (None, memory) and not replace:
            raise InputError(f"poet {name} already exists; give another --name, or --replace")
        return memory

    poets.change(name, take)
    return name
