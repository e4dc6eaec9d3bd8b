"""Driving one stored run through the graph."""

import sqlite3
import uuid
from collections.abc import Generator
from contextlib import suppress
from typing import cast

from langchain_core.runnables import RunnableConfig

from ..nodes.context import Context
from ..state.base import Json
from ..state.errors import InputError, PoetError, RunError, StorageError
from ..tools.storage.archive import Archive
from .checkpoints import saver_on
from .wiring import build_graph


class Driver:
    def __init__(self, archive: Archive) -> None:
        self.archive = archive
        self.graph = build_graph(saver_on(archive.database))

    def events(self, run_id: str, context: Context, restart: bool = False) -> Generator[Json]:
        """Go on from where the run stands, and yield each record as it is made. The caller holds the run."""
        runs = self.archive.runs
        try:
            thread = self._position(runs.get(run_id), restart)
            runs.update(run_id, status="running", error=None)
            stream = self.graph.stream(None, thread, context=context, stream_mode="custom", durability="sync")
            yield from cast(Generator[Json], stream)
        except (PoetError, sqlite3.Error, OSError) as error:
            with suppress(StorageError):
                runs.fail(run_id, error)
            kind = InputError if isinstance(error, InputError) else RunError
            raise kind(f"{str(error).rstrip('.。')}. Run {run_id} is saved and can be resumed") from error

    def _position(self, run: Json, restart: bool) -> RunnableConfig:
        """The run's thread, with its latest checkpoint at the run's next step."""
        runs = self.archive.runs
        thread: RunnableConfig = {"configurable": {"thread_id": run["thread_id"]}}
        try:
            latest = self.graph.get_state(thread)
        except StorageError:
            latest = None
        stands_at = latest and latest.next and (latest.values.get("run_id"), latest.values.get("record"))
        if stands_at == (run["id"], run["head"]) and not restart and run["status"] != "failed":
            return thread

        # The thread has been forked or damaged, or its round failed, or the run was cut between a record and
        # its checkpoint. A new thread starts the round again, and meets the replies that were paid for.
        if latest is None or latest.values:
            thread = {"configurable": {"thread_id": str(uuid.uuid4())}}
            runs.update(run["id"], thread_id=thread["configurable"]["thread_id"])
        as_node = "start" if runs.entry(run["id"]) else "converge"
        self.graph.update_state(thread, runs.latest_state(run), as_node=as_node)
        return thread
