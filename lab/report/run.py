"""The page of one run, in whatever state it is."""

from typing import NamedTuple, get_args

from markupsafe import Markup

from ...state.base import Json
from ...state.config import Dimension
from ...tools.allusions.lexicon import shipped
from ...tools.prosody.rhyme_books import BOOKS
from ...tools.storage.archive import Archive
from ...tools.storage.runs import Runs
from . import charts
from .page import render
from .spending import bill, bills_by_role
from .stages import History


class Plot(NamedTuple):
    name: str
    svg: Markup
    last: float | None
    flagged: list[int]


def run_page(archive: Archive, run_id: str) -> str:
    run, state = _standing(archive.runs, run_id)
    history = History(archive, run)
    best = next(iter(state["top"]), None)
    pool = (state["pool"] or {}).get("allusions", [])
    return render(
        "run.html",
        run=run | {"status": archive.status(run)},
        state=state,
        best=best,
        allusions=_explained(best["allusions"], pool) if best else [],
        pool=pool,
        book=BOOKS[state["settings"]["run"]["rhyme_book"]][0],
        history=history,
        dimensions=get_args(Dimension),
        plots=_plots(history) if history.rounds else {},
        family=_family(archive, run_id),
        bills=bills_by_role(history.exchanges),
        total=bill(history.exchanges),
        out_dir=archive.database.out_dir,
    )


def _standing(runs: Runs, run_id: str) -> tuple[Json, Json]:
    """A run and its state, which agree even while the run is being driven."""
    runs.get(run_id)
    # A new, branched or amended run has an entry until its next record.
    entry, run = runs.entry(run_id), runs.get(run_id)
    return run, entry if entry and entry["record"] == run["head"] else runs.state(run["head"])


def _explained(uses: list[Json], pool: list[Json]) -> list[Json]:
    """The user's own allusions are known from the pool alone: a stored run's files are never opened."""
    stories = {(each.name, each.source): each for each in shipped()}
    meanings = {each["name"]: each["meaning"] for each in pool}
    explained = []
    for use in uses:
        known = stories.get((use["name"], use["source"]))
        meaning = meanings.get(use["name"], known.meaning if known else "")
        explained.append(use | {"story": known.story if known else "", "meaning": meaning})
    return explained


def _plots(history: History) -> dict[str, Plot]:
    traces = {number: stage.body["trace"] for number, stage in history.rounds.items()}

    def plot(name: str, values: dict[int, float | None], ticks: list[float], flagged: list[int]) -> Plot:
        return Plot(name, charts.by_round(values, ticks, set(flagged)), values[max(values)], flagged)

    plots = [
        plot(
            name,
            {number: trace["scores"].get(name) for number, trace in traces.items()},
            [0, 2, 4, 6, 8, 10],
            [number for number, trace in traces.items() if name in trace["regressions"]],
        )
        for name in get_args(Dimension)
    ]
    margins = {number: trace["margin"] for number, trace in traces.items()}
    crowned = [number for number, stage in history.rounds.items() if stage.new_champion]
    plots.append(plot("margin", margins, charts.around_zero(margins.values()), crowned))
    return {each.name: each for each in plots}


def _family(archive: Archive, run_id: str) -> list[tuple[int, Json]]:
    """The tree that holds this run, from its root down: each run with its depth."""
    runs, paths = archive.runs.all(), dict[str, tuple[int, ...]]()
    for order, run in enumerate(runs):
        paths[run["id"]] = (*paths.get(run["parent"], ()), order)
    family = sorted(path for path in paths.values() if path[0] == paths[run_id][0])
    return [(len(path) - 1, runs[path[-1]] | {"status": archive.status(runs[path[-1]])}) for path in family]
