"""What `langgraph dev` loads: the graph and a checkpointer, on the command line's database."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext, suppress
from dataclasses import replace
from functools import cache
from typing import Any

import aiosqlite
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.runtime import Runtime
from langgraph_sdk import get_client
from langgraph_sdk.errors import APIError
from starlette.applications import Starlette

from ..nodes.context import Context, Session
from ..state.base import Json
from ..state.errors import PoetError
from ..tools.storage import DEFAULT_OUT_DIR
from ..tools.storage.archive import Archive
from ..tools.storage.database import BUSY_SECONDS
from .checkpoints import Serializer
from .wiring import Node, build_graph, in_thread

POLL_SECONDS = 2
THREADS_LISTED = 1000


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
                    archive().runs.fail(run_id, error)
                raise

    return run


@asynccontextmanager
async def checkpointer() -> AsyncIterator[AsyncSqliteSaver]:
    path = (await in_thread(archive)).database.path
    async with aiosqlite.connect(path, timeout=BUSY_SECONDS) as connection:
        yield AsyncSqliteSaver(connection, serde=Serializer())


async def _list_runs_as_threads() -> None:
    """The server keeps its own list of threads, which runs made at the command line must join."""
    client, listed = get_client(api_key=None), set[str]()
    while True:
        await asyncio.sleep(POLL_SECONDS)
        for run in (await in_thread(lambda: archive().runs.all()))[-THREADS_LISTED:]:
            if run["thread_id"] not in listed:
                listed.add(run["thread_id"])
                about = {"run": run["id"], "cipai": run["cipai"], "title": run["title"]}
                with suppress(APIError):
                    await client.threads.create(
                        thread_id=run["thread_id"], graph_id="poet", metadata=about, if_exists="do_nothing"
                    )


@asynccontextmanager
async def _lifespan(_: Starlette) -> AsyncIterator[None]:
    task = asyncio.create_task(_list_runs_as_threads())
    yield
    task.cancel()


app = Starlette(lifespan=_lifespan)
graph = build_graph(around=_stored)
