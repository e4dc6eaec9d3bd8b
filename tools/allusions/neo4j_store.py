"""The graph on a Neo4j server. Only nodes labelled PoetAllusion or PoetTerm are read or written."""

import hashlib
import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import neo4j
import orjson
from neo4j.exceptions import AuthError, DriverError, Neo4jError, ServiceUnavailable

from .entry import Allusion
from .store import StoreError

CONNECT_SECONDS = 1.5
BATCH = 1_000
BAD_URI = "NEO4J_URI must look like bolt://host:7687, with no user or password"

CONSTRAINTS = (
    "CREATE CONSTRAINT poet_allusion_name IF NOT EXISTS FOR (a:PoetAllusion) REQUIRE a.name IS UNIQUE",
    "CREATE CONSTRAINT poet_term_text IF NOT EXISTS FOR (t:PoetTerm) REQUIRE t.text IS UNIQUE",
)
IS_LOADED = "RETURN EXISTS { (:PoetAllusion) }"
DIGESTS = "MATCH (a:PoetAllusion) RETURN a.name, a.digest"
LINKED = """
MATCH (t:PoetTerm) WHERE t.text IN $terms
UNWIND COLLECT {
    MATCH (t)<-[link:ABOUT|INVOLVES|WRITTEN_AS]-(a:PoetAllusion)
    RETURN a ORDER BY link.weight DESC, a.poems DESC, a.name LIMIT $limit
} AS a
RETURN collect(DISTINCT a.entry)
"""
WRITE = """
UNWIND $rows AS row
MERGE (a:PoetAllusion {name: row.properties.name}) SET a += row.properties
FOREACH (old IN [(a)-[link:ABOUT|INVOLVES|WRITTEN_AS]->(:PoetTerm) | link] | DELETE old)
FOREACH (link IN row.ABOUT |
    MERGE (t:PoetTerm {text: link[0]}) CREATE (a)-[:ABOUT {weight: link[1]}]->(t))
FOREACH (link IN row.INVOLVES |
    MERGE (t:PoetTerm {text: link[0]}) CREATE (a)-[:INVOLVES {weight: link[1]}]->(t))
FOREACH (link IN row.WRITTEN_AS |
    MERGE (t:PoetTerm {text: link[0]}) CREATE (a)-[:WRITTEN_AS {weight: link[1]}]->(t))
"""
# A node that the user has linked to other data stays, out of reach of any search.
RETIRE = """
MATCH (a:PoetAllusion) WHERE a.name IN $names
REMOVE a.digest
FOREACH (old IN [(a)-[link:ABOUT|INVOLVES|WRITTEN_AS]->(:PoetTerm) | link] | DELETE old)
WITH a WHERE NOT EXISTS { (a)--() } DELETE a
"""
SWEEP = "MATCH (t:PoetTerm) WHERE NOT EXISTS { (t)--() } CALL { WITH t DELETE t } IN TRANSACTIONS"


class Loaded(NamedTuple):
    written: int
    unchanged: int
    removed: int


class Neo4jStore:
    name = "neo4j"

    def __init__(self, session: neo4j.Session) -> None:
        self._session = session

    def linked(self, terms: Collection[str], limit: int) -> list[Allusion]:
        [entries] = self._session.run(LINKED, terms=list(terms), limit=limit).value()
        if not entries and self._session.run(IS_LOADED).value() == [False]:
            raise StoreError("the Neo4j database holds no allusions; run `poet-evolve kg load`")
        return [Allusion.from_json(orjson.loads(entry)) for entry in entries]

    def load(self, allusions: Sequence[Allusion]) -> Loaded:
        """Makes the server hold exactly these allusions, writing only those that differ."""
        for constraint in CONSTRAINTS:
            self._session.run(constraint).consume()
        held = {name: digest for name, digest in self._session.run(DIGESTS) if digest}
        changed = [each for each in allusions if held.get(each.name) != _digest(each)]
        gone = sorted(held.keys() - {each.name for each in allusions})
        for at in range(0, len(changed), BATCH):
            self._session.run(WRITE, rows=[_row(each) for each in changed[at : at + BATCH]]).consume()
        for at in range(0, len(gone), BATCH):
            self._session.run(RETIRE, names=gone[at : at + BATCH]).consume()
        if held and (changed or gone):
            self._session.run(SWEEP).consume()
        return Loaded(len(changed), len(allusions) - len(changed), len(gone))


def _digest(allusion: Allusion) -> str:
    return hashlib.sha256(repr((allusion, allusion.links())).encode()).hexdigest()[:16]


def _row(allusion: Allusion) -> dict[str, Any]:
    fields = allusion._asdict()
    shown = {key: fields[key] for key in ("name", "source", "story", "meaning", "mood", "poems")}
    # The driver decodes one JSON string many times faster than a map of lists.
    stored = {"entry": orjson.dumps(fields).decode(), "digest": _digest(allusion)}
    row: dict[str, Any] = {"properties": shown | stored}
    for term, link in allusion.links().items():
        row.setdefault(link.relation, []).append([term, link.weight])
    return row


@contextmanager
def connect() -> Iterator[Neo4jStore]:
    """Opens the server that the environment names. Any fault of it, then or later, is a StoreError."""
    password = os.environ.get("NEO4J_PASSWORD", "")
    try:
        # Auto-commit queries, since the driver's managed transactions retry a dead server for a minute.
        with _driver(password) as driver, driver.session(database=_setting("DATABASE") or None) as session:
            yield Neo4jStore(session)
    except AuthError:
        raise StoreError("Neo4j refused NEO4J_USER or NEO4J_PASSWORD") from None
    except (Neo4jError, DriverError, OSError) as error:
        reason = (getattr(error, "message", None) or str(error)).partition("\n")[0].rstrip(":")
        problem = "cannot reach Neo4j at NEO4J_URI" if isinstance(error, ServiceUnavailable) else "Neo4j"
        raise StoreError(f"{problem}: {reason.replace(password, '***') if password else reason}") from None


def _setting(name: str) -> str:
    return os.environ.get(f"NEO4J_{name}", "").strip()


def _driver(password: str) -> neo4j.Driver:
    # The driver also takes http://, the address of Neo4j's browser, but keeps no deadline on it.
    if not _setting("URI").startswith(("bolt", "neo4j")):
        raise StoreError(BAD_URI)
    try:
        return neo4j.GraphDatabase.driver(
            _setting("URI"),
            auth=(_setting("USER") or "neo4j", password) if password else None,
            connection_timeout=CONNECT_SECONDS,
            connection_acquisition_timeout=CONNECT_SECONDS,
            notifications_min_severity="OFF",
            telemetry_disabled=True,
        )
    except (DriverError, ValueError):
        # The driver's message may quote the URI, and users put passwords in URIs.
        raise StoreError(BAD_URI) from None
