"""The judge cache's file: langchain-community's SQLite cache, read as text only."""

import functools
import json
import logging
import warnings
from pathlib import Path

from langchain_core.outputs import Generation
from sqlalchemy import URL, create_engine, select
from sqlalchemy.exc import SQLAlchemyError

from ...state.errors import InputError

with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
    from langchain_community.cache import FullLLMCache, SQLAlchemyCache

log = logging.getLogger(__name__)
_OWNER = "poet-evolve judge"


class CacheFile(SQLAlchemyCache):
    def text(self, question: str) -> str | None:
        """`lookup` would build whichever objects the file names. A row that is unreadable is a miss."""
        query = select(FullLLMCache.response).filter_by(prompt=question, llm=_OWNER)
        try:
            with self.engine.connect() as connection:
                text = json.loads(connection.scalar(query) or "{}")["kwargs"]["text"]
        except (SQLAlchemyError, ValueError, LookupError, TypeError):
            return None
        return text if isinstance(text, str) else None

    def keep(self, question: str, text: str) -> None:
        """A reply that was paid for is still used when it cannot be cached."""
        try:
            self.update(question, _OWNER, [Generation(text=text)])
        except SQLAlchemyError as error:
            log.info("a judge's reply was not cached: %s", type(error).__name__)


@functools.cache
def cache_file(path: Path) -> CacheFile:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        return CacheFile(create_engine(URL.create("sqlite", database=str(path))))
    except (OSError, SQLAlchemyError) as error:
        cause = getattr(error, "orig", None) or getattr(error, "strerror", error)
        raise InputError(f"judge_cache.path: cannot use {path}: {cause}") from None
