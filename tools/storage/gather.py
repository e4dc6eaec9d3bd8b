"""Moving a run between databases, as from a worker's to the main one.

Checkpoints stay behind: they name records by their old numbers, and a driver makes new ones from the records.
"""

import sqlite3
import uuid
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ...state.errors import RunError
from .database import FILE_NAME, Database, pack, unpack
from .runs import Runs

Row = dict[str, Any]


def gather(source: Database, target: Database, run_id: str) -> None:
    """Copy a run, or bring an earlier copy up to date. Doing it twice is the same as doing it once.

    The records that `target` already holds keep their numbers, since a branch may hang from them.
    """
    with target.transaction() as connection:
        for run in source.rows("SELECT * FROM runs WHERE id = ?", [run_id]):
            numbers = _copy_records(source, target, run)
            run |= {"head": numbers[run["head"]], "thread_id": str(uuid.uuid4())}
            if run["entry"]:
                run["entry"] = _renumbered(run["entry"], numbers)
            changes = ", ".join(f"{name} = excluded.{name}" for name in run)
            _insert(connection, "runs", run, f"ON CONFLICT (id) DO UPDATE SET {changes}")
        loose = "FROM replies WHERE record IS NULL AND run_id = ?"
        connection.execute(f"DELETE {loose}", [run_id])
        for reply in source.rows(f"SELECT * {loose} ORDER BY id", [run_id]):
            _insert(connection, "replies", reply | {"id": None})


def _copy_records(source: Database, target: Database, run: Row) -> dict[int | None, int | None]:
    """Returns each record's number in `target`, by its number in `source`."""
    lineage = Runs(source).lineage(run["head"])
    heads = target.rows("SELECT head FROM runs WHERE id = ?", [run["id"]])
    held = Runs(target).lineage(heads[0]["head"]) if heads else []
    if [link[1:] for link in held] != [link[1:] for link in lineage[: len(held)]]:
        raise RunError(f"run {run['id']} has gone another way in {target.out_dir}, and is not overwritten")
    numbers: dict[int | None, int | None] = {None: None}
    numbers |= {theirs.id: ours.id for theirs, ours in zip(lineage, held, strict=False)}
    for link in lineage[len(held) :]:
        record = source.rows("SELECT * FROM records WHERE id = ?", [link.id])[0]
        record |= {"id": None, "parent": numbers[record["parent"]]}
        record["state"] = _renumbered(record["state"], numbers)
        numbers[link.id] = _insert(target.connection, "records", record)
        for reply in source.rows("SELECT * FROM replies WHERE record = ? ORDER BY id", [link.id]):
            _insert(target.connection, "replies", reply | {"id": None, "record": numbers[link.id]})
    return numbers


def _renumbered(blob: bytes, numbers: dict[int | None, int | None]) -> bytes:
    state = unpack(blob)
    return pack(state | {"record": numbers[state["record"]]})


def _insert(connection: sqlite3.Connection, table: str, row: Row, clause: str = "") -> int | None:
    sql = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))}) {clause}"
    return connection.execute(sql, list(row.values())).lastrowid


def wrap(source: Database, run_id: str) -> bytes:
    """A database file that holds this run alone, to send to another machine."""
    with TemporaryDirectory() as folder:
        with closing(Database(folder)) as alone:
            gather(source, alone, run_id)
        return alone.path.read_bytes()


def unwrap(parcel: bytes, target: Database, run_id: str) -> None:
    with TemporaryDirectory() as folder:
        Path(folder, FILE_NAME).write_bytes(parcel)
        with closing(Database(folder)) as alone:
            gather(alone, target, run_id)
