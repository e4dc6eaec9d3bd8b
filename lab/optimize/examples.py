"""Examples to optimise on, from stored runs or a user's file."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import orjson
from pydantic import ConfigDict, Field, ValidationError, model_validator

from ...state.base import Record
from ...state.brief import Brief, Intention
from ...state.config import Config
from ...state.errors import InputError
from ...state.limits import MAX_DRAFTS, MAX_POEM_CHARS, MAX_TITLE_CHARS
from ...state.memory import Memory
from ...state.poem import Candidate, Evidence
from ...tools.files import read_text
from ...tools.memory import cold_start
from ...tools.prosody import resolve_tune
from ...tools.repair import form_of

MAX_FILE_BYTES = 16 << 20
# A long run would otherwise be read whole, for examples that all share one title.
MAX_ROUNDS_OF_A_RUN = 10


@dataclass(frozen=True)
class Example:
    """`ranked` says that a user put the evidence's poems in order, best first."""

    brief: Brief
    evidence: Evidence | None = None
    wish: str = ""
    season: str = ""
    ranked: bool = False


class Row(Record):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, str_strip_whitespace=True)

    cipai: str
    title: str = Field(min_length=1, max_length=MAX_TITLE_CHARS)
    wish: str = Field(default="", max_length=MAX_POEM_CHARS)
    season: str = ""
    poems: list[Annotated[str, Field(min_length=1, max_length=MAX_POEM_CHARS)]] = Field(
        default_factory=list, max_length=MAX_DRAFTS
    )
    reasons: list[str] = Field(default_factory=list)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, row: Any) -> Any:
        """A table's export writes null for each empty cell."""
        return (
            {key: value for key, value in row.items() if value is not None} if isinstance(row, dict) else row
        )


def from_file(path: str | Path, config: Config) -> list[Example]:
    examples = []
    for place, data in _rows(path):
        try:
            examples.append(_from_row(Row.model_validate(data), config))
        except ValidationError as error:
            fault = error.errors()[0]
            field = ".".join(map(str, fault["loc"])) or "the row"
            keys = ", ".join(Row.model_fields)
            raise InputError(f"{path}, {place}: {field}: {fault['msg']} (the keys are {keys})") from error
        except InputError as error:
            raise InputError(f"{path}, {place}: {error}") from error
    return examples


def from_runs(out_dir: str | Path) -> list[Example]:
    """Every run folder under `out_dir`, an experiment's too."""
    folders = sorted(path.parent for path in Path(out_dir).rglob("rounds.jsonl"))
    if not folders:
        raise InputError(f"{out_dir} holds no runs to take examples from; give --out-dir or --examples")
    examples = []
    for folder in folders:
        try:
            examples += _from_run(folder)
        except (OSError, ValueError, KeyError, TypeError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"the run folder {folder} is damaged: {cause}") from error
    return examples


def _rows(path: str | Path) -> Iterator[tuple[str, Any]]:
    """A JSON list, or one object a line."""
    text = read_text(path, MAX_FILE_BYTES)
    first_line = 1
    try:
        if text.lstrip().startswith("["):
            yield from ((f"item {number}", row) for number, row in enumerate(orjson.loads(text), 1))
            return
        for first_line, line in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
            if line.strip():
                yield f"line {first_line}", orjson.loads(line)
    except orjson.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise InputError(
            f"{path}, line {line}: {error.msg}; give a JSON list or one object a line"
        ) from error


def _from_row(row: Row, config: Config) -> Example:
    cipai, book = resolve_tune(row.cipai), config.run.rhyme_book
    brief = Brief(cipai=cipai, title=row.title, rhyme_book=book, memory=cold_start(cipai, config))
    forms = [form_of(poem, cipai, book) for poem in row.poems]
    candidates = [
        Candidate(**dict(form), id=str(at), round=1, model="", draft=form, reasons=row.reasons[at : at + 1])
        for at, form in enumerate(forms)
    ]
    evidence = Evidence(round=1, candidates=candidates, selected="0") if candidates else None
    return Example(brief, evidence, row.wish, row.season, ranked=len(candidates) > 1)


def _from_run(folder: Path) -> Iterator[Example]:
    """Each round, with the memory as it stood before that round."""
    run, plan, pool, memory = (
        orjson.loads((folder / f"{name}.json").read_bytes())
        for name in ("config", "intention", "kg_allusions", "memory_init")
    )
    intention = Intention.model_validate(plan) if "theme" in plan else None
    with (
        (folder / "rounds.jsonl").open("rb") as rounds,
        (folder / "memory_snapshots.jsonl").open("rb") as kept,
    ):
        for _, line, snapshot in zip(range(MAX_ROUNDS_OF_A_RUN), rounds, kept, strict=False):
            row = orjson.loads(line)
            brief = Brief(
                cipai=run["cipai"],
                title=run["title"],
                rhyme_book=run["run"]["rhyme_book"],
                intention=intention,
                allusions=pool["allusions"],
                memory=Memory.model_validate(memory),
            )
            evidence = Evidence(
                round=row["round"], candidates=row["candidates"], selected=row["selected"]["id"]
            )
            yield Example(brief, evidence, wish=intention.seed if intention else "")
            memory = orjson.loads(snapshot)["memory"]
