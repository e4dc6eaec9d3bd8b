"""Named poets, whose memory lasts from run to run."""

import time
import unicodedata
from collections.abc import Callable
from typing import Any

import orjson

from ...state.errors import InputError
from .database import Database, unpack

Json = dict[str, Any]
MAX_NAME_CHARS = 100


def check_poet_name(name: str) -> str:
    """Spellings that look the same name one poet."""
    name = unicodedata.normalize("NFC", " ".join(name.split()))
    if not 0 < len(name) <= MAX_NAME_CHARS or {"Cc", "Cs"} & set(map(unicodedata.category, name)):
        raise InputError(f"a poet's name is 1 to {MAX_NAME_CHARS} characters of plain text")
    return name


class Poets:
    def __init__(self, database: Database) -> None:
        self.database = database

    def all(self) -> list[Json]:
        rows = self.database.rows("SELECT name, memory, updated FROM poets ORDER BY name")
        return [row | {"memory": unpack(row["memory"])} for row in rows]

    def memory(self, name: str) -> Json | None:
        rows = self.database.rows("SELECT memory FROM poets WHERE name = ?", [check_poet_name(name)])
        return unpack(rows[0]["memory"]) if rows else None

    def change(self, name: str, revise: Callable[[Json | None], Json]) -> None:
        """Read, revise and write in one transaction, so that two runs lose none of each other's lessons."""
        with self.database.transaction() as connection:
            memory = orjson.dumps(revise(self.memory(name))).decode()
            connection.execute(
                "INSERT OR REPLACE INTO poets VALUES (?, ?, ?)", (check_poet_name(name), memory, time.time())
            )
