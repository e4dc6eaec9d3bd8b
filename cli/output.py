"""What every command prints with."""

import re
from typing import Any

import click
import orjson

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON alone on stdout.")

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Users' and models' text must not steer the terminal."""
    return _CONTROLS.sub("\ufffd", text)


def say(text: str = "", *, err: bool = False, **style: Any) -> None:
    click.secho(printable(text), err=err, **style)


def print_json(value: Any) -> None:
    click.echo(orjson.dumps(value, option=orjson.OPT_INDENT_2))
