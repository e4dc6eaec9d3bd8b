"""The graph on SQLite: start, resume, replay, branch and look at runs."""

import asyncio
import os
import threading
from collections.abc import Callable, Coroutine, Generator, Mapping
from contextlib import AbstractContextManager, closing
from contextvars import ContextVar
from functools import cached_property, wraps
from pathlib import Path
from typing import Any, ParamSpec, Self, TypeVar, Unpack

from ..nodes.context import Context, Session
from ..nodes.start import first_state, ready_roles, settled
from ..state.base import Json, Record
from ..state.config import Config
from ..state.errors import InputError, RunError
from ..state.memory import Memory
from ..state.poem import StopReason
from ..tools.memory import for_tune, memory_in, read_memory
from ..tools.models.budget import Budget
from ..tools.models.loop import interruptible
from ..tools.settings import merged, parse_config
from ..tools.storage import DEFAULT_OUT_DIR
from ..tools.storage.archive import Archive
from ..tools.storage.compare import compare_runs
from ..tools.storage.database import FILE_NAME, folder_named
from ..tools.storage.history import list_runs, show_round, show_run
from ..tools.storage.poets import check_poet_name
from ..tools.storage.runs import Origin, new_run_id
from .amend import amended, for_branch, refuse_spent, resumed
from .driver import Driver
from .options import Options, continued_config, new_config, remember_machine
from .replay import Replay
from .wiring import in_thread

P = ParamSpec("P")
T = TypeVar("T")
MemorySource = Memory | Mapping[str, Any] | str | Path

_cancelled: ContextVar[threading.Event | None] = ContextVar("cancelled", default=None)


class RunResult(Record):
    run_id: str
    run_dir: str
    cipai: str
    title: str
    seed: int
    rounds: int
    stop_reason: StopReason | None
    best: Json | None
    flaw: str | None = None
    """Why `best` is not a poem to use, if no round gave a conforming and original one."""
    memory: Memory
    models: Json
    usage: Json
    difference: str | None = None
    """For a replay, the first place where it left the original."""


def _awaitable(method: Callable[P, T]) -> Callable[P, Coroutine[Any, Any, T]]:
    @wraps(method)
    async def twin(*args: P.args, **kwargs: P.kwargs) -> T:
        cancelled = threading.Event()

        def work() -> T:
            _cancelled.set(cancelled)
            return method(*args, **kwargs)

        try:
            return await in_thread(work)
        except asyncio.CancelledError:
            cancelled.set()
            raise

    return twin


class Workshop:
    """The runs and poets of one output folder. Any number of threads and processes may share it.

    `on_event` is given each `setup`, `round` and `final` record as it is made. `budget` is a cap
    shared by all the runs; one that meets it stops, and can be resumed.
    """

    def __init__(
        self,
        out_dir: str | Path = DEFAULT_OUT_DIR,
        on_event: Callable[[Json], object] | None = None,
        budget: Budget | None = None,
    ) -> None:
        self.on_event = on_event
        self.budget = budget
        self._out_dir = folder_named(out_dir)
        self._opening = threading.Lock()
        self._archive: Archive | None = None
        self._stored()  # A database that cannot be read is refused at once.

    @property
    def archive(self) -> Archive:
        """Made on first use, so that a mistaken call leaves no folder behind."""
        with self._opening:
            if self._archive is None:
                self._archive = Archive(self._out_dir, create=not self._has_database())
            return self._archive

    def run(
        self,
        cipai: str | None = None,
        title: str | None = None,
        *,
        run_id: str | None = None,
        poet: str | None = None,
        memory: MemorySource | None = None,
        **options: Unpack[Options],
    ) -> RunResult:
        """Evolve a poet, from a cold start, from `memory`, or from the lasting `poet`."""
        asked = {key: value for key, value in {"cipai": cipai, "title": title}.items() if value is not None}
        config = settled(parse_config(merged(new_config(options).to_json_with_keys(), {"run": asked})))
        poet = None if poet is None else check_poet_name(poet)
        start = _loaded(memory)
        if poet and start is None:
            start = Memory.model_validate(self._stored().poets.memory(poet) or {})
        entry = first_state(new_run_id() if run_id is None else run_id, config, ready_roles(config), start)
        remember_machine(config, options)
        return self._begin(entry | {"poet": poet}, config, Origin())

    def resume(self, run_id: str, **options: Unpack[Options]) -> RunResult:
        """Go on with a run that was cut. A finished run is only exported again."""
        self._stored().runs.get(run_id)
        runs = self.archive.runs
        self.archive.database.require_writable()
        with self.archive.driving(run_id):
            run = runs.get(run_id)
            self.archive.folder(run_id).refresh(force=True)
            if run["status"] == "finished":
                if any(options.get(key) for key in ("overrides", "model", "rounds", "seed")):
                    last = run["rounds"]
                    raise InputError(
                        f"run {run_id} has finished: go on with `branch {run_id} --round {last}`"
                    )
            elif run["kind"] == "replay":
                raise InputError(f"run {run_id} is a replay: replay {run['parent']} again instead")
            else:
                config = settled(continued_config(parse_config(runs.config(run_id)), options))
                if entry := resumed(self.archive, run, config, ready_roles(config)):
                    runs.update(run_id, config=config.to_json(), entry=entry)
                self._follow(self._driver.events(run_id, self._context(config), restart=bool(entry)))
        return self._result(run_id)

    def replay(self, run_id: str, round: int | None = None, *, new_id: str | None = None) -> RunResult:
        """Run the nodes again on the recorded replies, into a new run. It needs no key and no network."""
        new_id = new_run_id() if new_id is None else new_id
        self._stored().runs.get(run_id)
        replay = Replay(self._driver, run_id, new_id, round)
        with self._new_run(new_id):
            self._follow(replay.events())
        return self._result(new_id).model_copy(update={"difference": replay.difference})

    def branch(
        self,
        run_id: str,
        round: int,
        *,
        new_id: str | None = None,
        memory: MemorySource | None = None,
        poet: str | None = None,
        **options: Unpack[Options],
    ) -> RunResult:
        """Keep rounds 1 to `round`, and go on with a new seed and any other changes.

        The new rounds teach a lasting poet only if `poet` names one.
        """
        runs = self._stored().runs
        parent = runs.get(run_id)
        last_kept = runs.round_link(parent, round)
        # If the parent was itself changed just after that round, the change is kept too.
        links = [
            link for link in runs.lineage(parent["head"]) if link.round == round and link.kind != "final"
        ]
        state = runs.state(links[-1].id)
        inherited = parse_config(merged(runs.config(run_id), runs.latest_state(parent)["settings"]))
        config = settled(continued_config(for_branch(inherited, round), options))
        entry = amended(state, config, ready_roles(config))
        if round:
            refuse_spent(state, entry, config, runs.body(last_kept.id)["round"]["usage"])
        entry |= {
            "run_id": new_run_id() if new_id is None else new_id,
            "poet": None if poet is None else check_poet_name(poet),
        }
        if edited := _loaded(memory):
            version = max(edited.version, state["memory"]["version"])
            entry["memory"] = for_tune(edited, parent["cipai"]).to_json() | {"version": version}
        return self._begin(entry, config, Origin("branch", run_id, round))

    def runs(self) -> list[Json]:
        return list_runs(self._stored())

    def show(self, run_id: str, round: int | None = None) -> Json:
        archive = self._stored()
        return show_run(archive, run_id) if round is None else show_round(archive, run_id, round)

    def diff(self, first_id: str, second_id: str) -> Json:
        return compare_runs(self._stored().runs, first_id, second_id)

    arun = _awaitable(run)
    aresume = _awaitable(resume)
    areplay = _awaitable(replay)
    abranch = _awaitable(branch)
    aruns = _awaitable(runs)
    ashow = _awaitable(show)
    adiff = _awaitable(diff)

    def close(self) -> None:
        if self._archive:
            self._archive.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @cached_property
    def _driver(self) -> Driver:
        return Driver(self.archive)

    def _has_database(self) -> bool:
        return os.path.exists(self._out_dir / FILE_NAME)

    def _stored(self) -> Archive:
        """For reading, which makes no file."""
        return self.archive if self._has_database() else Archive(self._out_dir, create=False)

    def _new_run(self, run_id: str) -> AbstractContextManager[None]:
        self._stored().runs.refuse_taken(run_id)
        self.archive.database.require_writable()
        return self.archive.driving(run_id)

    def _begin(self, entry: Json, config: Config, origin: Origin) -> RunResult:
        run_id = entry["run_id"]
        with self._new_run(run_id):
            self.archive.runs.create(entry, config.to_json(), origin)
            self._follow(self._driver.events(run_id, self._context(config)))
        return self._result(run_id)

    def _context(self, config: Config) -> Context:
        session = Session(self.archive, shared_budget=self.budget, cancelled=_cancelled.get())
        return Context(config=config, session=session)

    def _follow(self, events: Generator[Json]) -> None:
        with interruptible(), closing(events):
            for event in events:
                if self.on_event:
                    self.on_event(event)
                if (cancelled := _cancelled.get()) and cancelled.is_set():
                    raise RunError("the run was cancelled")

    def _result(self, run_id: str) -> RunResult:
        return RunResult.model_validate(show_run(self.archive, run_id))


def _loaded(memory: MemorySource | None) -> Memory | None:
    if isinstance(memory, Mapping):
        return memory_in(dict(memory), "memory")
    return read_memory(memory) if isinstance(memory, str | Path) else memory
