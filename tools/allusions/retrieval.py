"""The pool of allusions that a run offers its poet."""

from ...state.brief import Pool, PoolAllusion
from ...state.config import KgSettings
from .ranking import read_query
from .search import search
from .store import StoreError, open_store


def retrieve_pool(title: str, seed: str, settings: KgSettings) -> Pool:
    """A server's fault gives an empty pool with the error; a bad allusion file raises InputError."""
    if not settings.enabled:
        return Pool()
    query = read_query(title, seed)
    keywords = list(query.themes)
    try:
        with open_store() as store:
            ranked = search(store, query, settings.top_k, settings.files)
    except StoreError as error:
        return Pool(keywords=keywords, store="neo4j", error=str(error))
    allusions = [
        PoolAllusion(
            name=each.name, forms=list(each.forms), source=each.source, meaning=each.meaning, why=why
        )
        for each, _, why in ranked
    ]
    return Pool(keywords=keywords, allusions=allusions, store=store.name)
