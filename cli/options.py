"""Options that several commands share."""

from collections.abc import Callable
from typing import Any

import click

from ..tools.storage import DEFAULT_OUT_DIR

Command = Callable[..., Any]

out_dir_option = click.option(
    "--out-dir",
    default=DEFAULT_OUT_DIR,
    envvar="POET_EVOLVE_OUT_DIR",
    show_default=True,
    metavar="DIR",
    help="The folder of the database and the runs.",
)


def config_options(command: Command) -> Command:
    """Adds `config`, `overrides`, `model` and `mock`."""
    for option in (
        click.option("--mock", is_flag=True, help="Use the embedded models, whatever is configured."),
        click.option("--model", metavar="NAME", help="Use this chat model for every role."),
        click.option("--set", "overrides", multiple=True, metavar="A.B=V", help="Change one config key."),
        click.option(
            "--config", metavar="FILE", help="A YAML config; a new run reads ./config.yaml by default."
        ),
    ):
        command = option(command)
    return command
