"""An experiment's life: plan it, say what it would cost, do what is missing, sum it up."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Unpack

from ...graph import Workshop
from ...graph.options import Options, remember_machine
from ...state.base import Json
from ...state.errors import InputError
from ...tools.models.budget import Budget
from ...tools.storage.archive import Archive, RunBusyError
from .arms import Arm, Arms
from .estimate import Estimate, estimate_pair, estimate_run, require_prices
from .export import export
from .grid import read_grid
from .local import LocalSite
from .notebook import Notebook, Spending
from .plan import Cell, Pair, Plan
from .schedule import OnProgress, Schedule, Site
from .summary import Summary

DEFAULT_OUT_DIR = "results/acl_exp"


class Experiment:
    """`grid` is a file, `8x6`, or a grid's data. A cap replaces the grid's, and covers all of `out_dir`."""

    def __init__(
        self,
        grid: str | Path | Mapping[str, Any],
        out_dir: str | Path = DEFAULT_OUT_DIR,
        *,
        max_tokens: int | None = None,
        max_cost: float | None = None,
        **options: Unpack[Options],
    ) -> None:
        self.grid = read_grid(grid)
        self.out_dir = out_dir
        self._options = options
        self._arms = Arms(self.grid, options)
        self.plan = Plan(self._arms)
        self.max_tokens = self.grid.max_tokens if max_tokens is None else max_tokens
        self.max_cost = self.grid.max_cost if max_cost is None else max_cost
        if any(not cap > 0 for cap in (self.max_tokens, self.max_cost) if cap is not None):
            raise InputError("a cap on tokens or cost should be a number above 0")
        if self.max_cost is not None:
            for arm in (*self.plan.arms, self.plan.panel):
                require_prices(arm.config)

    def estimate(self) -> Estimate:
        """For what is missing; a run that was begun counts in full. It needs no key."""
        with closing(Archive(self.out_dir, create=False)) as archive:
            notebook = Notebook(archive)
            missing = Schedule(self.plan, notebook).missing
            least, most = (_cost_of(missing, repairs) for repairs in (False, True))
            cells = sum(isinstance(step, Cell) for step in missing)
            return Estimate(
                cells=len(self.plan.cells),
                pairs=len(self.plan.steps) - len(self.plan.cells),
                missing_cells=cells,
                missing_pairs=len(missing) - cells,
                drafts=self._arms.drafts,
                **dict(least),
                with_repairs=most,
                spent=Spending.total(notebook.spending().values()),
                within_cap=not missing or self._budget(notebook).affords(least.tokens, least.cost),
            )

    def run(
        self,
        scheduler: str | None = None,
        concurrency: int | None = None,
        on_progress: OnProgress = lambda *_: None,
    ) -> Summary:
        """Do what is missing, here or on the Dask cluster at `scheduler`, and write the summary's files."""
        from .summing import Summing  # SciPy is slow to load, and neither a dry run nor a worker needs it.

        with Workshop(self.out_dir) as workshop, _alone_in(workshop.archive):
            notebook = Notebook(workshop.archive)
            schedule = Schedule(self.plan, notebook)
            if schedule.missing:
                site = self._site(scheduler, workshop, notebook)
                schedule.work(site, concurrency or self._pace(site, schedule, notebook), on_progress)
            for arm in self.plan.arms:
                remember_machine(arm.config, self._options)
            summary = Summing(self.plan, notebook, schedule).summary(self._outline())
            export(summary)
        return summary

    def _budget(self, notebook: Notebook) -> Budget:
        return Budget(self.max_tokens, self.max_cost, *notebook.charged())

    def _site(self, scheduler: str | None, workshop: Workshop, notebook: Notebook) -> Site:
        if scheduler is None:
            return LocalSite(workshop, self.plan, self._budget(notebook))
        if not find_spec("distributed"):
            raise InputError("--scheduler needs Dask: pip install 'poet-evolve[dask]'")
        from .cluster import ClusterSite

        return ClusterSite(scheduler, notebook, self.plan, self._budget(notebook))

    def _pace(self, site: Site, schedule: Schedule, notebook: Notebook) -> int:
        """A cap that will be met should buy some whole tasks, not the first round of all of them."""
        if self.max_tokens is None and self.max_cost is None:
            return site.concurrency
        needed = _cost_of(schedule.missing, repairs=False)
        affordable = self._budget(notebook).affords(needed.tokens, needed.cost)
        return site.concurrency if affordable else min(site.concurrency, len(self.plan.arms))

    def _outline(self) -> Json:
        arms = self._arms
        return {
            **self.grid.model_dump(include={"description", "cipai", "titles", "variants"}),
            "seeds": arms.seeds,
            "rounds": arms.rounds,
            "drafts": arms.drafts,
            "arms": list(dict.fromkeys(arm.name for arm in self.plan.arms)),
            "models": list(dict.fromkeys(arm.model for arm in self.plan.arms)),
            "transfer_titles": self.plan.transfer_titles,
        }


@contextmanager
def _alone_in(archive: Archive) -> Iterator[None]:
    """Two experiments in one folder would each spend the whole cap."""
    try:
        with archive.driving("experiment"):
            yield
    except RunBusyError:
        raise InputError(f"another experiment is running in {archive.database.out_dir}") from None


def _cost_of(steps: list[Cell | Pair], repairs: bool) -> Spending:
    @cache
    def cost(arm: Arm, cipai: str, is_pair: bool) -> Spending:
        config = arm.on(cipai=cipai)
        return estimate_pair(config) if is_pair else estimate_run(config, repairs)

    return Spending.total(
        cost(step.panel, step.first.task.cipai, True)
        if isinstance(step, Pair)
        else cost(step.arm, step.task.cipai, False)
        for step in steps
    )
