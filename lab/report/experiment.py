"""The page of an experiment, drawn from its summary.json alone."""

from collections import defaultdict
from pathlib import Path

import orjson
from jinja2 import UndefinedError

from ...state.base import Json
from ...state.errors import InputError
from ...tools.files import read_text
from ...tools.storage.database import refuse_newer
from . import charts
from .page import render

FORMAT_VERSION = 1
MAX_SUMMARY_BYTES = 256 << 20


def experiment_page(path: str | Path) -> str:
    """`path` is the experiment's summary.json."""
    text = read_text(path, MAX_SUMMARY_BYTES)
    # The summary's own model would bring LangGraph with it, so a wrong file shows itself in use.
    try:
        summary = orjson.loads(text)
        refuse_newer(path, summary["format_version"], FORMAT_VERSION)
        return _page(summary, Path(path).absolute().parent)
    except InputError:
        raise
    except (AttributeError, LookupError, TypeError, UndefinedError, ValueError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path} is not an experiment's summary: {cause}") from error


def _page(summary: Json, out_dir: Path) -> str:
    compared = summary["comparisons"] + summary["transfer"]
    estimates = [(row["difference"], row["interval"], row["crossed_interval"]) for row in compared]
    # One scale for all, so that the rows can be read against each other.
    ticks = charts.around_zero(
        [end for point, inner, outer in estimates for end in (point, *(inner or ()), *(outer or ()))]
    )
    forest = [
        (row, None if point is None else charts.interval(point, inner, outer, ticks))
        for row, (point, inner, outer) in zip(compared, estimates, strict=True)
    ]
    tasks: dict[tuple[str, str, int], list[Json]] = defaultdict(list)
    for cell in summary["cells"]:
        tasks[cell["cipai"], cell["title"], cell["seed"]].append(cell)
    return render("experiment.html", summary=summary, forest=forest, tasks=tasks, out_dir=out_dir)
