"""One search of a store, with the user's own allusions laid over it."""

from functools import lru_cache

from .lexicon import Files, SavedFile, own, saved
from .ranking import Query, Ranked, rank
from .store import EmbeddedStore, Store

# Bounds the work of a search, however large the graph.
CANDIDATES_PER_TERM = 50


@lru_cache(maxsize=8)
def _own_store(files: tuple[SavedFile, ...]) -> EmbeddedStore:
    return EmbeddedStore(own(files))


def search(store: Store, query: Query, top_k: int, files: Files = ()) -> list[Ranked]:
    own_files = saved(files)
    replaced = {allusion.name for allusion in own(own_files)}
    terms = query.terms
    candidates = [each for each in store.linked(terms, CANDIDATES_PER_TERM) if each.name not in replaced]
    return rank(query, candidates + _own_store(own_files).linked(terms, CANDIDATES_PER_TERM), top_k)
