"""Filling the templates of data/report/."""

import base64
import hashlib
import shlex
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from typing import Any

import orjson
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ...data import DATA_DIR
from . import verse

TEMPLATES = DATA_DIR / "report"
MISSING = "–"
SHOWN_CHARS = 2_000
"""Of a model's own words. A reply may run to a megabyte."""


def render(template: str, **context: Any) -> str:
    return _environment().get_template(template).render(context)


def command(out_dir: Path, *words: object) -> str:
    return shlex.join(["poet-evolve", *map(str, words), "--out-dir", str(out_dir)])


def _number(value: float | None, spec: str = ".1f") -> str:
    return MISSING if value is None else format(value, spec).replace("-", "−")


def _money(cost: float | None) -> str:
    return "unknown" if cost is None else f"${cost:,.4f}"


def _duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 60 else str(timedelta(seconds=round(seconds)))


def _clipped(text: str) -> str:
    hidden = len(text) - SHOWN_CHARS
    return f"{text[:SHOWN_CHARS]}… ({hidden:,} more characters)" if hidden > 0 else text


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": _number,
        "money": _money,
        "duration": _duration,
        "clipped": _clipped,
        "json": lambda value: orjson.dumps(value, option=orjson.OPT_INDENT_2).decode(),
        "counted": lambda count, noun: f"{count:,} {noun}{'' if count == 1 else 's'}",
        "moment": lambda time: f"{datetime.fromtimestamp(time).astimezone():%Y-%m-%d %H:%M %Z}",
    }
    style, script = ((TEMPLATES / name).read_text("utf-8") for name in ("report.css", "report.js"))
    shared: dict[str, Any] = {
        "style": Markup(style),
        "script": Markup(script),
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "command": command,
        "verse": verse,
    }
    environment.globals |= shared
    return environment
