"""Every model call's outcome, saved the moment that it is known.

A key's first part is its stage: `setup`, a round's number or `final`. Replies are loose until their
stage's record claims them; a resumed run reuses the loose ones, and a replay reads the claimed.
"""

from dataclasses import dataclass
from typing import Any, Literal

import orjson

from .database import Database, unpack

Json = dict[str, Any]
Outcome = Literal["reply", "unusable", "failed", "over_budget"]

_LOOSE = "record IS NULL AND run_id = ? AND key GLOB ?"


@dataclass(frozen=True)
class Exchange:
    key: str
    model: str
    prompt_hash: str
    outcome: Outcome
    reply: Json
    """A Reply's fields. For a call that failed, `text` is the error."""


class Replies:
    def __init__(self, database: Database) -> None:
        self.database = database

    def save(self, run_id: str, exchange: Exchange, paid: bool) -> None:
        with self.database.transaction() as connection:
            connection.execute(
                "INSERT INTO replies (run_id, key, model, prompt_hash, outcome, reply)"
                " VALUES (?, ?, ?, ?, ?, ?)",
                (
                    *(run_id, exchange.key, exchange.model, exchange.prompt_hash, exchange.outcome),
                    orjson.dumps(exchange.reply).decode(),
                ),
            )
            if paid:
                self._charge(run_id, exchange, 1)

    def loose(self, run_id: str, key: str = "*") -> list[Exchange]:
        return self._select(_LOOSE, run_id, key)

    def claimed(self, record: int, key: str = "*") -> list[Exchange]:
        return self._select("record = ? AND key GLOB ?", record, key)

    def before_fork(self, record: int, key: str) -> list[Exchange]:
        """A fork made in mid-round builds on replies that the round's earlier record has claimed."""
        earlier = (
            "SELECT id FROM records WHERE id < ?1 AND parent = (SELECT parent FROM records WHERE id = ?1)"
        )
        return self._select(f"record IN ({earlier}) AND key = ?2", record, key)

    def claim(self, run_id: str, keys: str, record: int, owner: str) -> None:
        """`owner` differs from `run_id` when the record began a fork, which then bears the cost."""
        if owner != run_id:
            for exchange in self.loose(run_id, keys):
                self._charge(run_id, exchange, -1)
                self._charge(owner, exchange, 1)
        self._execute(
            f"UPDATE replies SET record = ?, run_id = ? WHERE {_LOOSE}", record, owner, run_id, keys
        )

    def discard(self, run_id: str, keys: str) -> None:
        """Keep replies that led nowhere from being reused, or a resumed run would fail the same way."""
        self._execute(
            f"UPDATE replies SET outcome = 'unusable' WHERE outcome = 'reply' AND {_LOOSE}", run_id, keys
        )

    def _charge(self, run_id: str, exchange: Exchange, sign: int) -> None:
        if exchange.outcome == "over_budget":
            return
        tokens = exchange.reply["input_tokens"] + exchange.reply["output_tokens"]
        # An unknown price is NULL, which makes the total unknown too.
        self._execute(
            "UPDATE runs SET calls = calls + ?, tokens = tokens + ?, cost = cost + ? * ? WHERE id = ?",
            *(sign, sign * tokens, sign, exchange.reply["cost"], run_id),
        )

    def _execute(self, sql: str, *parameters: Any) -> None:
        with self.database.transaction() as connection:
            connection.execute(sql, parameters)

    def _select(self, condition: str, *parameters: str | int) -> list[Exchange]:
        rows = self.database.rows(
            f"SELECT key, model, prompt_hash, outcome, reply FROM replies WHERE {condition} ORDER BY id",
            parameters,
        )
        return [Exchange(**row | {"reply": unpack(row["reply"])}) for row in rows]
