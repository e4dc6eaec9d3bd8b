"""The `poet-evolve` command. A subcommand's module is imported only when it is called."""

import importlib
from typing import Any

import click

from ..state.errors import PoetError
from .output import INTERRUPTED, allow_chinese, say

# name: (module, summary). The module holds a click command of the same name.
COMMANDS = {
    "run": ("run", "Evolve a poet on a tune and title."),
    "resume": ("run", "Go on with a run that was cut."),
    "replay": ("run", "Run the nodes again on a run's recorded replies."),
    "branch": ("run", "Keep a run's first rounds and go on differently."),
    "runs": ("runs", "List runs as a family tree."),
    "show": ("runs", "Show one run or round."),
    "diff": ("runs", "Show where two runs part and how they differ."),
    "report": ("report", "Write an HTML report of a run or experiment."),
    "check": ("check", "Check a ci's structure, tones and rhyme."),
    "revise": ("revise", "Mend the faults in your own ci."),
    "cipai": ("cipai", "List the tunes, or show one."),
    "allusions": ("allusions", "Find allusions for a theme."),
    "kg": ("kg", "Load the allusion graph into Neo4j."),
    "poets": ("poets", "List, show, export and import lasting poets."),
    "data": ("data", "Fetch a printed book of tunes."),
    "experiment": ("experiment", "Run a grid of tunes, titles and arms."),
    "optimize": ("optimize", "Optimise one role's prompt."),
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return getattr(importlib.import_module(f".{COMMANDS[cmd_name][0]}", __package__), cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        allow_chinese()
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # Click ends quietly.
        except (PoetError, OSError) as error:
            say(f"Error: {error}", err=True)
            ctx.exit(getattr(error, "exit_code", 1))
        except KeyboardInterrupt:
            say("\nInterrupted.", err=True)
            ctx.exit(INTERRUPTED)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="poet-evolve")
def main() -> None:
    """A poet with a memory writes Song ci, and learns from its judges."""
