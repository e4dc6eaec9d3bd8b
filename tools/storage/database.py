"""The one SQLite file of an output folder."""

import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson
import zstandard
from tenacity import retry, retry_if_exception, stop_after_delay, wait_random

from ...state.errors import InputError, StorageError

FILE_NAME = "poet_evolve.sqlite"
FORMAT_VERSION = 1
BUSY_SECONDS = 60

SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS runs (
    id TEXT PRIMARY KEY, kind TEXT NOT NULL, parent TEXT, parent_round INTEGER, thread_id TEXT NOT NULL,
    cipai TEXT NOT NULL, title TEXT NOT NULL, created REAL NOT NULL,
    status TEXT NOT NULL DEFAULT 'running', error TEXT, rounds INTEGER NOT NULL DEFAULT 0, stop_reason TEXT,
    calls INTEGER NOT NULL DEFAULT 0, tokens INTEGER NOT NULL DEFAULT 0, cost REAL DEFAULT 0,
    head INTEGER, config BLOB NOT NULL, entry BLOB
);
CREATE TABLE IF NOT EXISTS records (
    id INTEGER PRIMARY KEY, parent INTEGER, run_id TEXT NOT NULL, kind TEXT NOT NULL, round INTEGER NOT NULL,
    created REAL NOT NULL, body BLOB NOT NULL, state BLOB NOT NULL
);
CREATE TABLE IF NOT EXISTS replies (
    id INTEGER PRIMARY KEY, run_id TEXT NOT NULL, record INTEGER, key TEXT NOT NULL, model TEXT NOT NULL,
    prompt_hash TEXT NOT NULL, outcome TEXT NOT NULL, reply TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS replies_by_record ON replies (record, run_id, key);
CREATE TABLE IF NOT EXISTS poets (name TEXT PRIMARY KEY, memory TEXT NOT NULL, updated REAL NOT NULL);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


def pack(value: Any) -> bytes:
    return zstandard.compress(orjson.dumps(value))


def unpack(stored: bytes | str) -> Any:
    """A blob is compressed JSON, and a text is plain."""
    try:
        return orjson.loads(stored if isinstance(stored, str) else zstandard.decompress(stored))
    except (zstandard.ZstdError, orjson.JSONDecodeError, TypeError) as error:
        raise StorageError(f"a record in {FILE_NAME} is damaged: {error}") from error


def refuse_newer(what: object, version: object, known: int) -> None:
    number = str(version).removesuffix(".0")
    if not number.isdecimal():
        raise InputError(f"{what}: format_version should be a whole number")
    if int(number) > known:
        raise InputError(
            f"{what} has format {version}, and this release reads up to {known}; upgrade poet-evolve"
        )


def _is_busy(error: BaseException) -> bool:
    return isinstance(error, sqlite3.OperationalError) and error.sqlite_errorname.startswith("SQLITE_BUSY")


def folder_named(out_dir: str | Path) -> Path:
    return Path(os.path.expanduser(out_dir)).absolute()


class Database:
    """One connection, shared by threads under `lock`."""

    def __init__(self, out_dir: str | Path, create: bool = True) -> None:
        self.out_dir = folder_named(out_dir)
        self.path = self.out_dir / FILE_NAME
        self.lock = threading.RLock()
        try:
            if create:
                self.out_dir.mkdir(parents=True, exist_ok=True)
            self.connection = sqlite3.connect(
                self._address(create), timeout=BUSY_SECONDS, check_same_thread=False, uri=True
            )
            self._prepare()
        except OSError as error:
            raise InputError(
                f"cannot {'write to' if create else 'read'} {self.out_dir}: {error.strerror}"
            ) from error
        except sqlite3.Error as error:
            raise InputError(f"cannot open {self.path}: {error}") from error

    @property
    def writable(self) -> bool:
        return all(os.access(path, os.W_OK) for path in (self.out_dir, self.path) if path.exists())

    def require_writable(self) -> None:
        if not self.writable:
            raise InputError(f"cannot write to {self.out_dir}: the folder or its database is read-only")

    def _address(self, create: bool) -> str:
        if create:
            self.require_writable()
        elif not self.path.exists():
            # Looking at a folder with no runs must not leave a file in it.
            return ":memory:"
        # SQLite reads through a log that it must be able to make, unless told that nobody is writing.
        at_rest = not self.writable and not os.path.exists(f"{self.path}-wal")
        return self.path.as_uri() + ("?immutable=1" if at_rest else "")

    # SQLite does not wait by itself when two processes both turn on the write-ahead log.
    @retry(
        retry=retry_if_exception(_is_busy),
        wait=wait_random(0.01, 0.1),
        stop=stop_after_delay(BUSY_SECONDS),
        reraise=True,
    )
    def _prepare(self) -> None:
        version = self.connection.execute("PRAGMA user_version").fetchone()[0]
        refuse_newer(self.path, version, FORMAT_VERSION)
        if version == 0:
            self.connection.execute("PRAGMA journal_mode = WAL")
            self.connection.executescript(SCHEMA)

    @contextmanager
    def _held(self) -> Iterator[None]:
        with self.lock:
            try:
                yield
            except sqlite3.Error as error:
                raise StorageError(f"{self.path}: {error}") from error

    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[dict[str, Any]]:
        with self._held():
            cursor = self.connection.execute(sql, parameters)
            names = [column[0] for column in cursor.description or ()]
            return [dict(zip(names, row, strict=True)) for row in cursor]

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All or nothing; one inside another joins it."""
        with self._held():
            if self.connection.in_transaction:
                yield self.connection
                return
            with self.connection:
                self.connection.execute("BEGIN IMMEDIATE")
                yield self.connection

    def close(self) -> None:
        with self.lock:
            self.connection.close()
