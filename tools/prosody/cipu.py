"""Other authorities than the induced tunes: a printed book that was fetched, or a user's own file."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from ...state.errors import InputError
from ..files import read_text
from .cipu_notation import parse_templates
from .template import Template

PRINTED_BOOKS = {"qinding": "钦定词谱", "long": "唐宋词格律"}
MAX_CIPU_BYTES = 8 << 20


def book_path(book: str) -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("poet-evolve") / "cipu" / f"{book}.txt"


def load_cipu(name_or_path: str | Path) -> Mapping[str, list[Template]]:
    """Each tune's name, and each alias, with its variants. A file is read again only when it changes."""
    name = str(name_or_path)
    path = book_path(name) if name in PRINTED_BOOKS else Path(name).expanduser()
    try:
        status = path.stat()
    except OSError as error:
        if name in PRINTED_BOOKS:
            raise InputError(f"{name} has not been fetched; run `poet-evolve data fetch {name}`") from error
        raise InputError(
            f"cannot read {name}: {error.strerror}; a cipu is {', '.join(PRINTED_BOOKS)} or a template file"
        ) from error
    return _load(path.absolute(), status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=4)
def _load(path: Path, _modified: int, _size: int) -> Mapping[str, list[Template]]:
    return parse_templates(read_text(path, MAX_CIPU_BYTES), str(path))
