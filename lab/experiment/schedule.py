"""Doing the steps that are missing, several at once, each as soon as what it needs is there."""

import heapq
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from graphlib import TopologicalSorter
from typing import Protocol

from ...state.memory import Memory
from ...tools.models.loop import interruptible
from .jobs import Job, Outcome
from .notebook import Notebook
from .plan import Cell, Pair, Plan

OnProgress = Callable[[int, int, int], object]
"""Given the number of steps that are done, that failed, and in all."""


class Site(Protocol):
    """Where jobs are done."""

    concurrency: int

    def perform(self, job: Job) -> Outcome: ...

    def stop(self) -> None:
        """Make the jobs under way return soon."""


class Schedule:
    def __init__(self, plan: Plan, notebook: Notebook) -> None:
        self._notebook = notebook
        self._steps = plan.steps
        self._done = notebook.done() & {step.id for step in plan.steps}
        self.missing = [step for step in plan.steps if step.id not in self._done]
        self.failures: dict[str, str] = {}
        self.stopped: str | None = None

    def work(self, site: Site, concurrency: int, on_progress: OnProgress) -> None:
        places = {step: place for place, step in enumerate(self.missing)}
        order = TopologicalSorter(
            {places[step]: [places[need] for need in step.needs if need in places] for step in self.missing}
        )
        order.prepare()
        ready: list[int] = []
        running: dict[Future[Outcome], int] = {}
        with interruptible(), ThreadPoolExecutor(concurrency, "experiment") as pool:
            try:
                while True:
                    on_progress(len(self._done), len(self.failures), len(self._steps))
                    for place in order.get_ready():
                        heapq.heappush(ready, place)
                    while ready and len(running) < concurrency and not self.stopped:
                        place = heapq.heappop(ready)
                        running[pool.submit(self._perform, site, self.missing[place])] = place
                    if not running:
                        return
                    for future in wait(running, return_when=FIRST_COMPLETED).done:
                        place = running.pop(future)
                        if self._note(self.missing[place], future.result()):
                            order.done(place)
            finally:
                site.stop()

    def _perform(self, site: Site, step: Cell | Pair) -> Outcome:
        states = [self._notebook.final_state(need.id) for need in step.needs]
        if isinstance(step, Cell):
            memory = Memory.model_validate(states[0]["memory"]) if states else None
            return site.perform(Job(id=step.id, config=step.config, memory=memory))
        first, second = (state["best"]["text"] for state in states)
        outcome = site.perform(Job(id=step.id, config=step.config, poems=(first, second)))
        if outcome.status == "done":
            self._notebook.save_ballots(step.id, outcome.ballots)
        return outcome

    def _note(self, step: Cell | Pair, outcome: Outcome) -> bool:
        if outcome.status == "done":
            self._done.add(step.id)
        if outcome.status in ("failed", "refused"):
            self.failures[step.id] = outcome.error or ""
        if outcome.status in ("capped", "refused", "cut_off"):
            self.stopped = self.stopped or outcome.error
        return outcome.status == "done"
