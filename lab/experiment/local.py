"""Doing jobs in this process, where they share one budget and each provider's limit on calls in flight."""

import threading

from ...graph import Workshop
from ...nodes.start import ready_roles
from ...state.errors import RunError
from ...tools.models.budget import Budget
from .jobs import Job, Outcome
from .plan import Plan

CONCURRENCY = 64


class LocalSite:
    def __init__(self, workshop: Workshop, plan: Plan, budget: Budget) -> None:
        for arm in (*plan.arms, plan.panel):
            ready_roles(arm.config)
        # The embedded models wait for nothing, so threads would only take turns.
        self.concurrency = CONCURRENCY if plan.calls_vendors else 1
        self._stopped = threading.Event()
        self._workshop = workshop
        workshop.budget, workshop.on_event = budget, self._leave_if_stopped

    def perform(self, job: Job) -> Outcome:
        return job.perform(self._workshop)

    def stop(self) -> None:
        self._stopped.set()

    def _leave_if_stopped(self, _: object) -> None:
        if self._stopped.is_set():
            raise RunError("the experiment was stopped")
