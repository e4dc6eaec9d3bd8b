"""What an experiment keeps in the folder's database, beside its runs."""

import math
from collections.abc import Iterable
from typing import Annotated

import orjson
from pydantic import AfterValidator

from ...state.base import Json, Record
from ...state.verdict import Ballot
from ...tools.storage.archive import Archive

_TABLES = (
    "CREATE TABLE IF NOT EXISTS pairs (id TEXT PRIMARY KEY, ballots TEXT NOT NULL)",
    "CREATE TABLE IF NOT EXISTS allowances "
    "(id INTEGER PRIMARY KEY, tokens INTEGER NOT NULL, cost REAL NOT NULL)",
)

# Rounded, since the last digits of a sum depend on the order in which replies came.
Dollars = Annotated[float, AfterValidator(lambda cost: round(cost, 12))]


class Spending(Record):
    calls: int = 0
    tokens: int = 0
    cost: Dollars | None = 0.0
    """None if a price is unknown."""

    @classmethod
    def total(cls, parts: Iterable["Spending"]) -> "Spending":
        parts = list(parts)
        costs = [part.cost for part in parts if part.cost is not None]
        return cls(
            calls=sum(part.calls for part in parts),
            tokens=sum(part.tokens for part in parts),
            cost=math.fsum(costs) if len(costs) == len(parts) else None,
        )


class Notebook:
    def __init__(self, archive: Archive) -> None:
        self.archive = archive
        self._database = archive.database
        with self._database.transaction() as connection:
            for table in _TABLES:
                connection.execute(table)

    def runs(self) -> dict[str, Json]:
        return {run["id"]: run for run in self.archive.runs.all()}

    def done(self) -> set[str]:
        """The ids of finished runs and judged pairs."""
        sql = "SELECT id FROM runs WHERE status = 'finished' UNION SELECT id FROM pairs"
        return {row["id"] for row in self._database.rows(sql)}

    def final_state(self, run_id: str) -> Json:
        return self.archive.runs.state(self.archive.runs.get(run_id)["head"])

    def ballots(self, pair_id: str) -> list[Ballot]:
        rows = self._database.rows("SELECT ballots FROM pairs WHERE id = ?", [pair_id])
        return [Ballot.model_validate(ballot) for row in rows for ballot in orjson.loads(row["ballots"])]

    def save_ballots(self, pair_id: str, ballots: list[Ballot]) -> None:
        text = orjson.dumps([ballot.to_json() for ballot in ballots]).decode()
        with self._database.transaction() as connection:
            connection.execute("INSERT OR REPLACE INTO pairs VALUES (?, ?)", (pair_id, text))

    def spending(self) -> dict[str, Spending]:
        """By run or pair. A pair has no row among the runs, so its replies are added up."""
        rows = self._database.rows(
            "SELECT id, calls, tokens, cost FROM runs UNION ALL SELECT run_id, count(*),"
            " sum(json_extract(reply, '$.input_tokens') + json_extract(reply, '$.output_tokens')),"
            " iif(count(json_extract(reply, '$.cost')) = count(*), sum(json_extract(reply, '$.cost')), NULL)"
            " FROM replies WHERE record IS NULL AND run_id NOT IN (SELECT id FROM runs) GROUP BY run_id"
        )
        return {row["id"]: Spending.model_validate(row) for row in rows}

    def unaccounted(self) -> Spending:
        """What workers were allowed and never reported on. They may have spent it all."""
        return Spending.total(map(Spending.model_validate, self._database.rows("SELECT * FROM allowances")))

    def charged(self) -> tuple[int, float]:
        """The tokens and dollars that count against a cap: all that this folder is known to have cost."""
        parts = [*self.spending().values(), self.unaccounted()]
        return sum(part.tokens for part in parts), math.fsum(part.cost or 0.0 for part in parts)

    def open_allowance(self, tokens: int, cost: float) -> int | None:
        with self._database.transaction() as connection:
            return connection.execute("INSERT INTO allowances VALUES (NULL, ?, ?)", (tokens, cost)).lastrowid

    def close_allowance(self, number: int | None) -> None:
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM allowances WHERE id = ?", [number])
