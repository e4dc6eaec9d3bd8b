"""What every command prints with."""

import io
import re
import sys
from typing import Any

import click
import orjson

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON alone on stdout.")

INTERRUPTED = 130

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def allow_chinese() -> None:
    """A stream that cannot hold Chinese gets UTF-8. One such as GBK is kept, and marks what it lacks."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            holds_chinese = "宋".encode(stream.encoding, "ignore")
            stream.reconfigure(encoding=stream.encoding if holds_chinese else "utf-8", errors="replace")


def printable(text: str) -> str:
    """Users' and models' text must not steer the terminal."""
    return _CONTROLS.sub("\ufffd", text)


def say(text: str = "", *, err: bool = False, **style: Any) -> None:
    click.secho(printable(text), err=err, **style)


def print_json(value: Any) -> None:
    try:
        click.echo(orjson.dumps(value, option=orjson.OPT_INDENT_2))
    except orjson.JSONEncodeError:
        import json

        # A path that is not UTF-8 can be written only as escapes.
        click.echo(json.dumps(value, indent=2))
