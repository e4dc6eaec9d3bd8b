"""Everything stored under one output folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ...state.errors import InputError
from .database import Database
from .folder import RunFolder
from .poets import Poets
from .replies import Replies
from .runs import Runs, check_run_id

Json = dict[str, Any]


class RunBusyError(InputError):
    """Another driver holds the run."""


class Archive:
    def __init__(self, out_dir: str | Path, create: bool = True) -> None:
        self.database = Database(out_dir, create)
        self.runs = Runs(self.database)
        self.replies = Replies(self.database)
        self.poets = Poets(self.database)

    def folder(self, run_id: str) -> RunFolder:
        return RunFolder(self.runs, run_id)

    @contextmanager
    def driving(self, run_id: str, shared_in_process: bool = False, patience: float = 0.2) -> Iterator[None]:
        """Hold a run against other drivers. The system lets go when the process dies.

        The default `patience`, in seconds, outlasts a look at the run's status.
        """
        from filelock import FileLock, Timeout

        path = self.database.out_dir / ".locks" / f"{check_run_id(run_id)}.lock"
        lock = FileLock(path, thread_local=False, is_singleton=shared_in_process)
        try:
            lock.acquire(timeout=patience, poll_interval=0.02)
        except Timeout:
            raise RunBusyError(f"run {run_id} is already being driven by another process") from None
        try:
            yield
        finally:
            lock.release()

    def status(self, run: Json) -> str:
        """A run that is marked as running, but that nobody holds, was cut."""
        if run["status"] != "running" or not self.database.writable:
            return run["status"]
        try:
            with self.driving(run["id"], patience=0):
                # It may have ended since the row was read.
                return self.runs.get(run["id"])["status"].replace("running", "interrupted")
        except RunBusyError:
            return "running"

    def close(self) -> None:
        self.database.close()
