"""What `langgraph dev` loads: the graph and a checkpointer, on the command line's database."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from dataclasses import replace
from functools import cache
from typing import Any

import aiosqlite
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.runtime import Runtime

from ..nodes.context import Context, Session
from ..state.base import Json
from ..state.errors import PoetError
from ..tools.storage import DEFAULT_OUT_DIR
from ..tools.storage.archive import Archive
from ..tools.storage.database import BUSY_SECONDS
from .checkpoints import Serializer
from .wiring import Node, build_graph, in_thread


@cache
def archive() -> Archive:
    return Archive(os.environ.get("POET_EVOLVE_OUT_DIR") or DEFAULT_OUT_DIR)


def _stored(node: Node) -> Node:
    def run(state: Any, runtime: Runtime[Context]) -> Json:
        context = replace(runtime.context or Context(), session=Session(archive()))
        run_id = state.get("run_id")
        with archive().driving(run_id, shared_in_process=True) if run_id else nullcontext():
            try:
                return node(state, runtime.override(context=context))
            except PoetError as error:
                if run_id and archive().runs.get(run_id)["head"] == state["record"]:
                    archive().runs.update(run_id, status="failed", error=str(error))
                raise

    return run


@asynccontextmanager
async def checkpointer() -> AsyncIterator[AsyncSqliteSaver]:
    path = (await in_thread(archive)).database.path
    async with aiosqlite.connect(path, timeout=BUSY_SECONDS) as connection:
        yield AsyncSqliteSaver(connection, serde=Serializer())


graph = build_graph(around=_stored)
