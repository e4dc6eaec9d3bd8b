"""Driving one stored run through the graph."""

import sqlite3
import uuid
from collections.abc import Generator
from contextlib import suppress
from typing import Any, cast

from langchain_core.runnables import RunnableConfig

from ..nodes.context import Context
from ..state.base import Json
from ..state.errors import RunError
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
        except (RunError, sqlite3.Error, OSError) as error:
            with suppress(sqlite3.Error):
                runs.update(run_id, status="failed", error=str(error))
            raise RunError(f"{str(error).rstrip('.')}. Run {run_id} is saved and can be resumed") from error

    def _position(self, run: Json, restart: bool) -> RunnableConfig:
        """The run's thread, with its latest checkpoint at the run's next step."""
        runs = self.archive.runs
        thread: RunnableConfig = {"configurable": {"thread_id": run["thread_id"]}}
        latest = self.graph.get_state(thread)
        on_course = (latest.values.get("run_id"), latest.values.get("record")) == (run["id"], run["head"])
        if latest.next and on_course and not restart and run["status"] != "failed":
            return thread

        # The thread has been forked, or its round failed, or the run was cut between a record and its
        # checkpoint. A new thread starts the round again, and meets the replies that were already paid for.
        if latest.values:
            thread = {"configurable": {"thread_id": str(uuid.uuid4())}}
            runs.update(run["id"], thread_id=thread["configurable"]["thread_id"])
        entry = runs.entry(run["id"])
        state: Any = entry or runs.state(run["head"]) | {"run_id": run["id"]}
        self.graph.update_state(thread, state, as_node="start" if entry else "converge")
        return thread
