"""The shipped allusions, and the user's own."""

import os
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import orjson

from ...data import DATA_DIR
from ...state.errors import InputError
from .entry import Allusion

LEXICON_PATH = DATA_DIR / "allusions" / "lexicon.jsonl"
EVIDENCE_PATH = DATA_DIR / "allusions" / "evidence.tsv"

Files = Iterable[str | Path]


class Evidence(NamedTuple):
    """How many ci hold a form, and one of them."""

    poems: int
    poet: str
    tune: str


@cache
def shipped() -> tuple[Allusion, ...]:
    """Commonest first."""
    return tuple(Allusion.from_json(orjson.loads(row)) for row in LEXICON_PATH.read_bytes().splitlines())


@cache
def evidence() -> dict[str, Evidence]:
    rows = (row.split("\t") for row in EVIDENCE_PATH.read_text("utf-8").splitlines()[1:])
    return {form: Evidence(int(poems), poet, tune) for form, poems, poet, tune in rows}


class SavedFile(NamedTuple):
    """A cache key that changes when the user saves the file again."""

    path: str
    modified: int
    size: int


def saved(files: Files) -> tuple[SavedFile, ...]:
    found = []
    for file in files:
        path = os.path.abspath(os.path.expanduser(file))
        try:
            status = os.stat(path)
        except OSError as error:
            raise InputError(f"cannot read {file}: {error.strerror}") from error
        found.append(SavedFile(path, status.st_mtime_ns, status.st_size))
    return tuple(found)


@lru_cache(maxsize=8)
def own(files: tuple[SavedFile, ...]) -> tuple[Allusion, ...]:
    if not files:
        return ()
    from .own_file import read_allusions  # Needs pydantic, which a plain check never loads.

    return merge(*(read_allusions(file.path) for file in files))


def merge(*lexicons: Iterable[Allusion]) -> tuple[Allusion, ...]:
    """A later allusion replaces an earlier one of the same name."""
    return tuple({allusion.name: allusion for lexicon in lexicons for allusion in lexicon}.values())


def check_files(files: Files) -> None:
    """Raises InputError unless every file can be read as allusions."""
    own(saved(files))
