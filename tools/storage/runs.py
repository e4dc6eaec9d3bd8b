"""Runs, and the chain of records behind each.

A record names its parent, and a run names only its head. A branch therefore shares its parent's
first records, and nothing is ever overwritten.
"""

import os
import re
import secrets
import time
import uuid
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from ...state.errors import InputError, StorageError
from .database import FILE_NAME, Database, pack, unpack

Json = dict[str, Any]
RecordKind = Literal["setup", "round", "final"]

_RUN_ID = re.compile(r"\w([\w.-]{0,98}[\w-])?")
SUMMARY_COLUMNS = (
    "id, kind, parent, parent_round, thread_id, cipai, title, created, status, error, rounds, stop_reason, "
    "calls, tokens, cost, head"
)


class Link(NamedTuple):
    """A record without its content."""

    id: int
    kind: RecordKind
    round: int
    run_id: str
    created: float


@dataclass(frozen=True)
class Origin:
    kind: Literal["run", "branch", "replay", "fork"] = "run"
    parent: str | None = None
    round: int | None = None


def new_run_id() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}"


def check_run_id(run_id: str) -> str:
    if not _RUN_ID.fullmatch(run_id) or len(run_id.encode()) > 200 or run_id.lower().startswith(FILE_NAME):
        raise InputError(
            f"{run_id[:120]!r} cannot be a run id: use up to 100 letters, digits, '_', '-' and inner '.'"
        )
    return run_id


class Runs:
    def __init__(self, database: Database) -> None:
        self.database = database

    def create(self, entry: Json, config: Json, origin: Origin, thread_id: str | None = None) -> None:
        """`entry` is the state that the run starts from, kept until its first record is."""
        run_id = entry["run_id"]
        with self.database.transaction() as connection:
            self.refuse_taken(run_id)
            connection.execute(
                "INSERT INTO runs (id, kind, parent, parent_round, thread_id, cipai, title, created, rounds,"
                " head, config, entry) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (
                    *(run_id, origin.kind, origin.parent, origin.round, thread_id or str(uuid.uuid4())),
                    *(entry["cipai"], entry["title"], time.time(), entry["round"], entry["record"]),
                    *(pack(config), pack(entry)),
                ),
            )

    def refuse_taken(self, run_id: str) -> None:
        if self.exists(check_run_id(run_id)) or os.path.lexists(self.database.out_dir / run_id):
            raise InputError(f"run {run_id} already exists in {self.database.out_dir}; choose another id")

    def exists(self, run_id: str) -> bool:
        return bool(self.database.rows("SELECT 1 FROM runs WHERE id = ?", [run_id]))

    def all(self) -> list[Json]:
        return self.database.rows(f"SELECT {SUMMARY_COLUMNS} FROM runs ORDER BY rowid")

    def get(self, run_id: str) -> Json:
        rows = self.database.rows(f"SELECT {SUMMARY_COLUMNS} FROM runs WHERE id = ?", [check_run_id(run_id)])
        if not rows:
            raise InputError(f"there is no run {run_id} in {self.database.out_dir}; `runs` lists them")
        return rows[0]

    def config(self, run_id: str) -> Json:
        return self._unpacked("config", "runs", run_id)

    def entry(self, run_id: str) -> Json | None:
        return self._unpacked("entry", "runs", run_id)

    def latest_state(self, run: Json) -> Json:
        """The state that the run goes on from."""
        return self.entry(run["id"]) or self.state(run["head"]) | {"run_id": run["id"]}

    def fail(self, run_id: str, error: Exception) -> None:
        """What fails after the last record, such as its export, leaves the run finished."""
        message = str(error).encode(errors="replace").decode()
        with self.database.transaction() as connection:
            connection.execute(
                "UPDATE runs SET status = 'failed', error = ? WHERE id = ? AND status != 'finished'",
                (message, run_id),
            )

    def update(self, run_id: str, **columns: Any) -> None:
        values = [pack(value) if isinstance(value, dict) else value for value in columns.values()]
        with self.database.transaction() as connection:
            assignments = ", ".join(f"{name} = ?" for name in columns)
            connection.execute(f"UPDATE runs SET {assignments} WHERE id = ?", [*values, run_id])

    def append(self, kind: RecordKind, body: Json, state: Json) -> tuple[str, int]:
        """Add a record after `state["record"]`. If the run has moved on from there, it starts a fork."""
        with self.database.transaction() as connection:
            run = self.get(state["run_id"])
            run_id = run["id"]
            if run["head"] != state["record"]:
                run_id = new_run_id()
                origin = Origin("fork", run["id"], state["round"] - (kind == "round"))
                self.create(state | {"run_id": run_id}, self.config(run["id"]), origin, run["thread_id"])
            record = connection.execute(
                "INSERT INTO records (parent, run_id, kind, round, created, body, state)"
                " VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id",
                (state["record"], run_id, kind, state["round"], time.time(), pack(body), pack(state)),
            ).fetchall()[0][0]
            self.update(
                run_id,
                head=record,
                entry=None,
                error=None,
                rounds=state["round"],
                stop_reason=state["stop_reason"],
                status="finished" if kind == "final" else "running",
            )
        return run_id, record

    def lineage(self, head: int | None) -> list[Link]:
        """The records that lead to `head`, oldest first."""
        rows = self.database.rows(
            "WITH RECURSIVE line(id) AS (SELECT ? UNION SELECT parent FROM records JOIN line USING (id))"
            " SELECT id, kind, round, run_id, created, parent FROM records JOIN line USING (id) ORDER BY id",
            [head],
        )
        if missing := rows[0]["parent"] if rows else head:
            raise self._damaged(missing, "records")
        return [Link(*(row[name] for name in Link._fields)) for row in rows]

    def round_link(self, run: Json, number: int) -> Link:
        """The record that ends round `number`; for 0, the run's setup."""
        links = [link for link in self.lineage(run["head"]) if link.round == number]
        found = [link for link in links if link.kind == ("round" if number else "setup")]
        if not found:
            raise InputError(f"run {run['id']} has no round {number}: it has finished {run['rounds']}")
        return found[-1]

    def body(self, record: int) -> Json:
        return self._unpacked("body", "records", record)

    def state(self, record: int) -> Json:
        """The graph's state at the checkpoint that follows a record."""
        return self._unpacked("state", "records", record) | {"record": record}

    def _damaged(self, key: str | int, table: str) -> StorageError:
        return StorageError(f"{self.database.path} is damaged: {key} is missing from its {table}")

    def _unpacked(self, column: str, table: str, key: str | int) -> Any:
        rows = self.database.rows(f"SELECT {column} FROM {table} WHERE id = ?", [key])
        if not rows:
            raise self._damaged(key, table)
        return None if rows[0][column] is None else unpack(rows[0][column])
