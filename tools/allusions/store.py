"""Where the graph is kept: in this process, or on the Neo4j server that the environment names."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Protocol

from ...state.errors import PoetError
from .entry import Allusion
from .lexicon import shipped


class StoreError(PoetError):
    """The server cannot be used. The message never holds the password."""


class Store(Protocol):
    name: str

    def linked(self, terms: Collection[str], limit: int) -> list[Allusion]:
        """The allusions that link to any of the terms, each once, in any order.

        A term gives at most `limit`: by link weight, then the commonest, then by name.
        """
        ...


class EmbeddedStore:
    name = "embedded"

    def __init__(self, allusions: Iterable[Allusion]) -> None:
        ranked: defaultdict[str, list[tuple[float, int, Allusion]]] = defaultdict(list)
        for allusion in allusions:
            for term, link in allusion.links().items():
                ranked[term].append((-link.weight, -allusion.poems, allusion))
        self._by_term = {term: [row[-1] for row in sorted(rows)] for term, rows in ranked.items()}

    def linked(self, terms: Collection[str], limit: int) -> list[Allusion]:
        found = {each.name: each for term in terms for each in self._by_term.get(term, ())[:limit]}
        return list(found.values())


@cache
def embedded_store() -> EmbeddedStore:
    return EmbeddedStore(shipped())


def server_is_configured() -> bool:
    return bool(os.environ.get("NEO4J_URI", "").strip())


@contextmanager
def open_store() -> Iterator[Store]:
    if server_is_configured():
        from .neo4j_store import connect  # The driver takes longer to import than a search takes.

        with connect() as store:
            yield store
    else:
        yield embedded_store()
