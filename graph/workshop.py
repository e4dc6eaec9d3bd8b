"""The graph on SQLite: start, resume, replay, branch and look at runs."""

import asyncio
import secrets
import threading
from collections.abc import Callable, Coroutine, Generator
from contextlib import closing
from contextvars import ContextVar
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, Self, TypeVar, Unpack

from ..nodes.context import Context, Session
from ..nodes.start import first_state, ready_roles, settled
from ..state.base import Json, Record
from ..state.config import Config
from ..state.errors import InputError, RunError
from ..state.memory import Memory
from ..state.poem import StopReason
from ..tools.memory import for_tune, read_memory
from ..tools.models.budget import Budget
from ..tools.models.loop import interruptible
from ..tools.settings import merged, parse_config
from ..tools.storage import DEFAULT_OUT_DIR
from ..tools.storage.archive import Archive
from ..tools.storage.compare import compare_runs
from ..tools.storage.history import list_runs, show_round, show_run
from ..tools.storage.poets import check_poet_name
from ..tools.storage.runs import Origin, new_run_id
from .amend import amended, with_room_after
from .driver import Driver
from .options import Options, continued_config, new_config, remember_machine
from .replay import Replay
from .wiring import in_thread

P = ParamSpec("P")
T = TypeVar("T")
MemorySource = Memory | str | Path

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
        self.archive = Archive(out_dir)
        self.on_event = on_event
        self.budget = budget
        self._driver = Driver(self.archive)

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
        start = _loaded(memory) or (
            Memory.model_validate(self.archive.poets.memory(poet) or {}) if poet else None
        )
        entry = first_state(new_run_id() if run_id is None else run_id, config, ready_roles(config), start)
        return self._begin(entry | {"poet": poet}, config, Origin(), options)

    def resume(self, run_id: str, **options: Unpack[Options]) -> RunResult:
        """Go on with a run that was cut. A finished run is only exported again."""
        runs = self.archive.runs
        runs.get(run_id)
        with self.archive.driving(run_id):
            run, stored = runs.get(run_id), runs.config(run_id)
            self.archive.folder(run_id).refresh(force=True)
            if run["status"] != "finished":
                if run["kind"] == "replay":
                    raise InputError(f"run {run_id} is a replay: replay {run['parent']} again instead")
                config = settled(continued_config(stored, options))
                roles = ready_roles(config)
                remember_machine(config, options)
                changed = config.to_json() != parse_config(stored).to_json()
                if changed:
                    state = runs.entry(run_id) or runs.state(run["head"]) | {"run_id": run_id}
                    entry = amended(state, config, roles)
                    entry["stop_reason"] = entry["stop_reason"] or state["stop_reason"]
                    runs.update(run_id, config=config.to_json(), entry=entry)
                self._follow(self._driver.events(run_id, self._context(config), restart=changed))
        return self._result(run_id)

    def replay(self, run_id: str, round: int | None = None, *, new_id: str | None = None) -> RunResult:
        """Run the nodes again on the recorded replies, into a new run. It needs no key and no network."""
        new_id = new_run_id() if new_id is None else new_id
        with self.archive.driving(new_id):
            replay = Replay(self._driver, run_id, new_id, round)
            self._follow(replay.events(Session(self.archive)))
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
        runs = self.archive.runs
        parent = runs.get(run_id)
        state = runs.state(runs.round_link(parent, round).id)
        inherited = with_room_after(parse_config(merged(runs.config(run_id), state["settings"])), round)
        options["overrides"] = [f"run.seed={secrets.randbits(32)}", *options.get("overrides", ())]
        config = settled(continued_config(inherited.to_json(), options))
        entry = amended(state, config, ready_roles(config))
        entry |= {
            "run_id": new_run_id() if new_id is None else new_id,
            "poet": None if poet is None else check_poet_name(poet),
        }
        if edited := _loaded(memory):
            entry["memory"] = for_tune(edited, parent["cipai"]).to_json()
        return self._begin(entry, config, Origin("branch", run_id, round), options)

    def runs(self) -> list[Json]:
        return list_runs(self.archive)

    def show(self, run_id: str, round: int | None = None) -> Json:
        return show_run(self.archive, run_id) if round is None else show_round(self.archive, run_id, round)

    def diff(self, first_id: str, second_id: str) -> Json:
        return compare_runs(self.archive.runs, first_id, second_id)

    arun = _awaitable(run)
    aresume = _awaitable(resume)
    areplay = _awaitable(replay)
    abranch = _awaitable(branch)
    aruns = _awaitable(runs)
    ashow = _awaitable(show)
    adiff = _awaitable(diff)

    def close(self) -> None:
        self.archive.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _begin(self, entry: Json, config: Config, origin: Origin, options: Options) -> RunResult:
        run_id = entry["run_id"]
        with self.archive.driving(run_id):
            self.archive.runs.create(entry, config.to_json(), origin)
            remember_machine(config, options)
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
    return read_memory(memory) if isinstance(memory, str | Path) else memory
