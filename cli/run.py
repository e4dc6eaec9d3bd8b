"""`run`, `resume`, `replay` and `branch`."""

import os
import signal
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from ..state.errors import RunError
from .options import config_options, out_dir_option
from .output import INTERRUPTED, json_option, print_json, say
from .views import say_event, say_run

if TYPE_CHECKING:
    from ..graph import RunResult, Workshop

seed_option = click.option(
    "--seed", type=int, help="Makes the embedded models repeatable; drawn if not given."
)
new_id_option = click.option("--run-id", "new_id", metavar="ID", help="The new run's id and folder name.")


@click.command()
@click.option("--cipai", help="The tune, such as 鹧鸪天.")
@click.option("--title", help="What the ci is about, such as 雪夜访友.")
@click.option("--rounds", type=int, help="Run exactly this many rounds, not until convergence.")
@seed_option
@click.option("--poet", metavar="NAME", help="A lasting poet, who keeps the lessons for later runs.")
@config_options
@new_id_option
@out_dir_option
@json_option
def run(out_dir: str, as_json: bool, new_id: str | None, **options: Any) -> None:
    """Evolve a poet on a tune and title.

    Exits with 1 if even the best poem has faults or copied lines.
    """
    _refuse_flawed(_drive(out_dir, as_json, lambda workshop: workshop.run(run_id=new_id, **options)))


@click.command()
@click.argument("run_id", metavar="ID")
@config_options
@out_dir_option
@json_option
def resume(out_dir: str, as_json: bool, **options: Any) -> None:
    """Go on with a run that was cut. No recorded call is made again."""
    _refuse_flawed(_drive(out_dir, as_json, lambda workshop: workshop.resume(**options)))


@click.command()
@click.argument("run_id", metavar="ID")
@click.option("--round", type=int, help="Replay only this round, from its checkpoint.")
@new_id_option
@out_dir_option
@json_option
def replay(out_dir: str, as_json: bool, **options: Any) -> None:
    """Run the nodes again on a run's recorded replies, with no key or network.

    Exits with 1, and names the first difference, if the result is not the same.
    """
    result = _drive(out_dir, as_json, lambda workshop: workshop.replay(**options))
    if result.difference:
        say(f"The replay differs at {result.difference}", err=True, fg="red")
        raise SystemExit(1)
    say(f"The replay is identical to {options['run_id']}.", err=True, fg="green")


@click.command()
@click.argument("run_id", metavar="ID")
@click.option("--round", type=int, required=True, help="Keep rounds 1 to this; 0 keeps only the setup.")
@click.option("--rounds", type=int, help="The new total of rounds.")
@click.option("--memory", metavar="FILE", help="Go on with this edited memory.")
@seed_option
@click.option("--poet", metavar="NAME", help="Let the new rounds teach this lasting poet.")
@config_options
@new_id_option
@out_dir_option
@json_option
def branch(out_dir: str, as_json: bool, **options: Any) -> None:
    """Keep a run's first rounds, and go on with another seed, model, setting or memory."""
    _refuse_flawed(_drive(out_dir, as_json, lambda workshop: workshop.branch(**options)))


def _drive(out_dir: str, as_json: bool, action: Callable[["Workshop"], "RunResult"]) -> "RunResult":
    previous = signal.signal(signal.SIGINT, _leave)
    try:
        from ..graph import Workshop

        with Workshop(out_dir, on_event=say_event) as workshop:
            result = action(workshop)
    finally:
        signal.signal(signal.SIGINT, previous)
    (print_json if as_json else say_run)(result.to_json())
    return result


def _refuse_flawed(result: "RunResult") -> None:
    if result.flaw:
        raise RunError(
            f"no round gave a sound poem, and the best is shown only for the record: {result.flaw}. "
            "Try another model, or more rounds"
        )


def _leave(*_: object) -> None:
    """Every step is already saved, so there is no reason to wait for the calls in flight."""
    os.write(
        2, b"\nInterrupted. If the run had begun, `poet-evolve runs` lists it and `resume ID` goes on.\n"
    )
    os._exit(INTERRUPTED)
