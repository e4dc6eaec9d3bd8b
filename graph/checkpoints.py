"""How checkpoints are written: compressed, and read back as data only."""

from typing import Any

import zstandard
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver

from ..state.errors import StorageError
from ..tools.storage.database import Database

_COMPRESSED = "zstd+msgpack"


class Serializer:
    """Every step stores the whole state, and its parallel tasks repeat it, so it shrinks tenfold."""

    def __init__(self) -> None:
        # With no allowed modules, somebody else's database cannot name code to run.
        self._plain = JsonPlusSerializer(allowed_msgpack_modules=None)

    def dumps_typed(self, obj: Any) -> tuple[str, bytes]:
        kind, data = self._plain.dumps_typed(obj)
        return (_COMPRESSED, zstandard.compress(data, 1)) if kind == "msgpack" else (kind, data)

    def loads_typed(self, data: tuple[str, bytes]) -> Any:
        kind, payload = data
        if kind == _COMPRESSED:
            try:
                return self._plain.loads_typed(("msgpack", zstandard.decompress(payload)))
            except (zstandard.ZstdError, ValueError, TypeError) as error:
                raise StorageError(f"a checkpoint is damaged: {error}") from error
        if kind != "null":
            raise StorageError(
                f"a checkpoint is stored as {kind!r}, which poet-evolve does not write or read"
            )
        return None


def saver_on(database: Database) -> SqliteSaver:
    """Shares the database's connection, since two would only wait for each other."""
    saver = SqliteSaver(database.connection, serde=Serializer())
    saver.lock = database.lock  # pyright: ignore[reportAttributeAccessIssue]
    return saver
