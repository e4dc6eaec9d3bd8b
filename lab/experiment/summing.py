"""Reading an experiment's summary out of the database."""

from collections import defaultdict

from ...state.base import Json
from ...tools.roles import EMBEDDED
from .comparing import comparison, judged
from .measures import arm_row, mean, run_measures
from .notebook import Notebook, Spending
from .plan import Cell, Contest, Pair, Plan
from .schedule import Schedule
from .summary import CellRow, PairRow, Panel, Summary

_FORFEITS = {("finished", "failed"): "forfeit_won", ("failed", "finished"): "forfeit_lost"}


class Summing:
    def __init__(self, plan: Plan, notebook: Notebook, schedule: Schedule) -> None:
        self._plan, self._notebook, self._schedule = plan, notebook, schedule
        self._runs = notebook.runs()
        self._spending = notebook.spending()
        self._cells = {cell: self._cell_row(cell) for cell in plan.cells}

    def summary(self, grid: Json) -> Summary:
        plan = self._plan
        rows = {
            contest: [self._pair_row(contest, pair) for pair in contest.pairs] for contest in plan.contests
        }
        pairs = [pair for part in rows.values() for pair in part]
        self._give_scores(pairs)
        compared = {contest: comparison(contest, part) for contest, part in rows.items()}
        selectors = {name for arm in plan.arms for name in arm.judge_names}
        judging = (self._spending.get(step.id, Spending()) for step in plan.steps if isinstance(step, Pair))
        summary = Summary(
            complete=self._notebook.done() >= {step.id for step in plan.steps},
            stopped=self._schedule.stopped,
            out_dir=str(self._notebook.archive.database.out_dir),
            grid=grid,
            judge=Panel(models=plan.panel.judge_names, held_out=selectors.isdisjoint(plan.panel.judge_names)),
            arms=[
                arm_row([row for cell, row in self._cells.items() if cell.arm is arm]) for arm in plan.arms
            ],
            comparisons=[found for contest, found in compared.items() if not contest.is_transfer],
            transfer=[found for contest, found in compared.items() if contest.is_transfer],
            usage={
                "runs": Spending.total(row.usage for row in self._cells.values()),
                "judging": Spending.total(judging),
                "folder": Spending.total(self._spending.values()),
            },
            notes=[],
            cells=list(self._cells.values()),
            pairs=pairs,
        )
        return summary.model_copy(update={"notes": self._notes(summary)})

    def _cell_row(self, cell: Cell) -> CellRow:
        run, error = self._runs.get(cell.id), self._schedule.failures.get(cell.id)
        found: Json = {"status": "unfinished" if error is None else "failed", "error": error}
        if run and run["status"] == "finished":
            self._notebook.archive.folder(cell.id).refresh()
            found = {"status": "finished", **run_measures(self._notebook.archive.runs, run)}
        return CellRow(
            run_id=cell.id,
            arm=cell.arm.name,
            model=cell.arm.model,
            usage=self._spending.get(cell.id, Spending()),
            **cell.task._asdict(),
            **found,
        )

    def _pair_row(self, contest: Contest, pair: Pair) -> PairRow:
        first, second = self._cells[pair.first], self._cells[pair.second]
        found: Json = {"outcome": _FORFEITS.get((first.status, second.status), "unjudged")}
        if ballots := self._notebook.ballots(pair.id):
            found = judged(ballots, first.text == second.text)
        return PairRow(
            label=contest.label,
            first=first.run_id,
            second=second.run_id,
            error=self._schedule.failures.get(pair.id),
            **pair.first.task._asdict(),
            **found,
        )

    def _give_scores(self, pairs: list[PairRow]) -> None:
        points: dict[str, list[float]] = defaultdict(list)
        for pair in pairs:
            for run_id, score in zip((pair.first, pair.second), pair.points or (), strict=False):
                points[run_id].append(score)
        for row in self._cells.values():
            row.score = mean(points[row.run_id])

    def _notes(self, summary: Summary) -> list[str]:
        failed = [cell for cell in summary.cells if cell.status == "failed"]
        unjudged = [pair for pair in summary.pairs if pair.error]
        unfinished = sum(arm.unfinished for arm in summary.arms)
        short = sum(cell.stop_reason == "budget" or cell.failed_drafts > 0 for cell in summary.cells)
        others = len(self._runs.keys() - {cell.run_id for cell in summary.cells})
        lost = self._notebook.unaccounted()
        notes = [
            summary.stopped and f"Stopped early: {summary.stopped}.",
            failed
            and f"Failed cells: {len(failed)}, each a loss in the win rates and absent from the differences. "
            f"The first, {failed[0].run_id}: {failed[0].error}",
            unjudged and f"Pairs that could not be judged: {len(unjudged)}. The first: {unjudged[0].error}",
            unfinished and f"Unfinished cells: {unfinished}.",
            not summary.complete and "The same command goes on with what is missing.",
            short
            and f"Cells with fewer drafts than planned, through failed calls or their own cap: {short}.",
            summary.pairs
            and not summary.judge.held_out
            and "The judge also took part in selection, so a gain may only be a better fit to its taste. "
            "Name another as `judge` in the grid.",
            any(arm.model == EMBEDDED for arm in summary.arms)
            and "The embedded poet wrote these poems. The result says nothing about a chat model.",
            others and f"Runs in this folder that belong to other settings, and are not used: {others}.",
            (lost.tokens or lost.cost)
            and "Some workers never reported. All that they were allowed to spend counts against the cap.",
        ]
        return [note for note in notes if isinstance(note, str)]
