"""`experiment`."""

import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from .options import config_options
from .output import json_option, print_json, printable, say

if TYPE_CHECKING:
    from ..lab.experiment import Estimate, Summary
    from ..lab.experiment.notebook import Spending

LOGGED_STEPS = 20


@click.command()
@click.argument("grid", metavar="GRID")
@click.option(
    "--dry-run", is_flag=True, help="Estimate the calls and cost of what is missing, and run nothing."
)
@click.option(
    "--max-cost", type=float, metavar="USD", help="Spend no more in --out-dir, earlier runs included."
)
@click.option("--max-tokens", type=int, metavar="N", help="The same cap, in tokens.")
@click.option(
    "--concurrency", type=click.IntRange(1, 1024), metavar="N", help="Cells at once; 64 for chat models."
)
@click.option("--scheduler", metavar="ADDRESS", help="Run the cells on this Dask cluster.")
@config_options
@click.option(
    "--out-dir",
    default="results/acl_exp",
    envvar="POET_EVOLVE_OUT_DIR",
    show_default=True,
    metavar="DIR",
    help="The folder of the summary, the database and the runs.",
)
@json_option
def experiment(
    dry_run: bool, concurrency: int | None, scheduler: str | None, as_json: bool, **options: Any
) -> None:
    """Run a grid of tunes, titles and arms, and say whether the memory helps.

    GRID is a JSON or YAML file, or `8x6` for the shipped grid. Running it again does only what is missing.
    Exits with 1 if a cell failed or the cap was met.
    """
    from ..lab.experiment import Experiment

    planned = Experiment(**options)
    if dry_run:
        estimate = planned.estimate()
        if as_json:
            print_json(estimate.to_json())
        else:
            _say_estimate(estimate)
        return
    with _progress() as on_progress:
        summary = planned.run(scheduler, concurrency, on_progress)
    if as_json:
        print_json(summary.to_json())
    else:
        _say_summary(summary)
    for note in summary.notes:
        say(note, err=True, fg="yellow")
    if not summary.complete:
        raise SystemExit(1)


@contextmanager
def _progress() -> Iterator[Callable[[int, int, int], None]]:
    """A bar on a terminal, and a few lines in a log."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    task, logged = bar.add_task("Runs and judgings", total=None), set[int]()

    def show(done: int, failed: int, total: int) -> None:
        failures = f" ({failed} failed)" if failed else ""
        bar.update(task, completed=done, total=total, description=f"Runs and judgings{failures}")
        if bar.disable and (mark := (done + failed) * LOGGED_STEPS // total) not in logged:
            logged.add(mark)
            say(f"Runs and judgings: {done} of {total}{failures}", err=True)

    def leave(*_: object) -> None:
        """Every step is already saved, so there is no reason to wait for the calls in flight."""
        cursor = b"" if bar.disable else b"\x1b[?25h"
        os.write(2, cursor + b"\nInterrupted. The same command goes on with what is missing.\n")
        os._exit(130)

    previous = signal.signal(signal.SIGINT, leave)
    try:
        with bar:
            yield show
    finally:
        signal.signal(signal.SIGINT, previous)


def _spent(usage: "Spending | Estimate") -> str:
    cost = "cost unknown" if usage.cost is None else f"${usage.cost:,.4f}"
    return f"{usage.calls:,} calls, {usage.tokens:,} tokens, {cost}"


def _say_estimate(estimate: "Estimate") -> None:
    say(
        f"To do: {estimate.missing_cells:,} of {estimate.cells:,} runs and "
        f"{estimate.missing_pairs:,} of {estimate.pairs:,} judgings. "
        f"Each arm gets {estimate.drafts} drafts a task."
    )
    say(f"If no draft needs repair: about {_spent(estimate)}")
    say(f"If every draft does:      about {_spent(estimate.with_repairs)}")
    say(f"Spent in this folder:     {_spent(estimate.spent)}")
    if not estimate.within_cap:
        say("The cap would stop the experiment before its end.", fg="yellow")


def _say_summary(summary: "Summary") -> None:
    arms, several = summary.arms, len(summary.grid["models"]) > 1
    _say_table(
        [
            "arm",
            "runs",
            "failed",
            "drafts",
            "score",
            "conform",
            "repaired",
            "variety",
            "copies",
            "tokens",
            "cost",
        ],
        [
            [
                f"{arm.arm} ({arm.model})" if several else arm.arm,
                f"{arm.finished}/{arm.cells}",
                str(arm.failed),
                f"{arm.drafts:,}",
                _shown(arm.score, ".2f"),
                _shown(arm.conforms_before_repair, ".0%"),
                _shown(arm.conforms_after_repair, ".0%"),
                _shown(arm.variety, ".2f"),
                _shown(arm.copies, ".0%"),
                f"{arm.usage.tokens:,}",
                _shown(arm.usage.cost, ",.4f"),
            ]
            for arm in arms
        ],
    )
    if compared := [*summary.comparisons, *summary.transfer]:
        _say_table(
            ["comparison", "pairs", "difference", "95% interval", "won/tied/lost", "win rate"],
            [
                [
                    row.label,
                    f"{row.judged}/{row.pairs}",
                    _shown(row.difference, "+.2f"),
                    " to ".join(f"{end:+.2f}" for end in row.interval or ()) or "-",
                    f"{row.wins + row.forfeits_won}/{row.ties}/{row.losses + row.forfeits_lost}",
                    _shown(row.win_rate, ".0%"),
                ]
                for row in compared
            ],
        )
        for row in compared:
            say(row.reading)
        say(f"\nJudged by {', '.join(summary.judge.models)}: {_spent(summary.usage['judging'])}")
    say(f"Summary: {os.path.join(summary.out_dir, 'summary.json')}")


def _shown(value: float | None, style: str) -> str:
    return "-" if value is None else format(value, style)


def _say_table(header: list[str], rows: list[list[str]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    table = Table(
        header[0], *(Column(name, justify="right") for name in header[1:]), box=None, pad_edge=False
    )
    for row in rows:
        table.add_row(*map(printable, row))
    # Wide, since a terminal that wraps a row still shows every digit, and Rich would cut them off.
    Console(markup=False, emoji=False, highlight=False, width=400).print(table)
    say()
