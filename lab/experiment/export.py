"""summary.json, and its tables as CSV."""

import csv
import io
import re
from pathlib import Path
from typing import Any

import orjson

from ...state.base import Json
from ...state.errors import RunError
from .summary import Summary

# What a spreadsheet would run as a formula, or turn into a number, a date or a truth value.
_NOT_TEXT = re.compile(r"[\s=+\-@＝＋－＠]|[\d.($¥][\W\dEe年月日]*$|(?i:true|false)$")
_LEADING = ("run_id", "arm", "model", "cipai", "title", "seed", "status")


def export(summary: Summary) -> None:
    folder, data = Path(summary.out_dir), summary.to_json()
    files = {
        "summary.json": orjson.dumps(data, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE),
        "summary.csv": _csv(_arm_rows(data)),
        "cells.csv": _csv(data["cells"]),
        "pairs.csv": _csv(data["pairs"]),
    }
    for name, content in files.items():
        try:
            draft = folder / f".{name}.tmp"
            draft.write_bytes(content)
            draft.replace(folder / name)
        except OSError as error:
            raise RunError(f"cannot write {folder / name}: {error.strerror}. The runs are saved") from error


def _arm_rows(data: Json) -> list[Json]:
    """Each arm, with the comparison in which it is the one compared against."""
    compared = {(row["against"], row["against_model"]): row for row in data["comparisons"] + data["transfer"]}
    return [
        arm
        | {
            key: value
            for key, value in compared.get((arm["arm"], arm["model"]), {}).items()
            if key not in ("arm", "model", "against", "against_model")
        }
        for arm in data["arms"]
    ]


def _csv(rows: list[Json]) -> bytes:
    flat = [_flat(row) for row in rows]
    names = dict.fromkeys(name for row in flat for name in row)
    text = io.StringIO()
    writer = csv.DictWriter(
        text, list(dict.fromkeys([*(name for name in _LEADING if name in names), *names]))
    )
    writer.writeheader()
    writer.writerows({name: as_text(value) for name, value in row.items()} for row in flat)
    # Without the mark, Excel reads UTF-8 as the system's own encoding.
    return text.getvalue().encode("utf-8-sig")


def _flat(row: Json) -> Json:
    flat: Json = {}
    for name, value in row.items():
        if name == "usage":
            flat |= value
        elif name == "points" or name.endswith("interval"):
            ends = ("first", "second") if name == "points" else ("low", "high")
            flat |= {f"{name}_{end}": part for end, part in zip(ends, value or (None, None), strict=True)}
        else:
            flat[name] = value
    return flat


def as_text(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and _NOT_TEXT.match(value) else value
