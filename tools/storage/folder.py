"""A run's folder: an export of the database that can always be made again."""

import os
import threading
from pathlib import Path
from typing import Any

import orjson

from .database import refuse_newer
from .runs import Runs, check_run_id

Json = dict[str, Any]
FORMAT_VERSION = 1
MANIFEST = "manifest.json"
# File name: the part of a round's record that makes its row.
ROW_FILES = {"rounds.jsonl": "round", "memory_snapshots.jsonl": "snapshot", "trace.jsonl": "trace"}
WHOLE_FILES = ("config.json", "kg_allusions.json", "intention.json", "memory_init.json", "best.json")


def best_of(state: Json) -> Json:
    """The winner's fields, with `top`. Until the run ends, the order is that of the rounds' own scores."""
    top = state["top"]
    return {
        **(top[0] if top else {}),
        **{key: state[key] for key in ("cipai", "title", "stop_reason")},
        "final": state["best"] is not None,
        "top": top,
    }


class RunFolder:
    def __init__(self, runs: Runs, run_id: str) -> None:
        self.runs = runs
        self.run_id = check_run_id(run_id)
        self.path = runs.database.out_dir / run_id

    def refresh(self, force: bool = False) -> Path:
        """Export everything, unless the folder is whole and current."""
        run = self.runs.get(self.run_id)
        exported = self._exported_record()
        if run["head"] is None or (exported == run["head"] and not force):
            return self.path
        self.path.mkdir(exist_ok=True)
        lineage = self.runs.lineage(run["head"])
        self._write_setup(run, [link.id for link in lineage if link.kind == "setup"])
        drafts = {name: self._draft(name) for name in ROW_FILES}
        for draft in drafts.values():
            draft.write_bytes(b"")
        for link in lineage:
            if link.kind == "round":
                _append_rows(self.runs.body(link.id), drafts)
        for name, draft in drafts.items():
            draft.replace(self.path / name)
        self._seal(self.runs.state(run["head"]))
        return self.path

    def add_round(self, body: Json, state: Json, previous: int | None) -> None:
        """Append one round, so that a long run's export costs the same each round."""
        if previous is None or self._exported_record() != previous:
            self.refresh()
            return
        _append_rows(body, {name: self.path / name for name in ROW_FILES})
        self._seal(state)

    def _write_setup(self, run: Json, setups: list[int]) -> None:
        setup, state = self.runs.body(setups[-1]), self.runs.state(setups[-1])
        about = {key: run[key] for key in ("cipai", "title", "kind", "parent", "parent_round")}
        config = {"format_version": FORMAT_VERSION, "run_id": self.run_id, **about, "poet": state["poet"]}
        self._write("config.json", config | {"models": state["models"]} | setup["config"])
        self._write("kg_allusions.json", state["pool"])
        self._write("intention.json", setup["intention"])
        self._write("memory_init.json", self.runs.state(self.runs.round_link(run, 0).id)["memory"])

    def _seal(self, state: Json) -> None:
        self._write("best.json", best_of(state))
        manifest = {"format_version": FORMAT_VERSION, "record": state["record"], "sizes": self._sizes()}
        self._write(MANIFEST, manifest)

    def _exported_record(self) -> int | None:
        """The record that the folder stands at, or None if it is missing or half written."""
        try:
            manifest = orjson.loads((self.path / MANIFEST).read_bytes())
            refuse_newer(self.path, manifest["format_version"], FORMAT_VERSION)
            return manifest["record"] if manifest["sizes"] == self._sizes() else None
        except (OSError, orjson.JSONDecodeError, KeyError, TypeError):
            return None

    def _sizes(self) -> dict[str, int]:
        return {name: (self.path / name).stat().st_size for name in (*WHOLE_FILES, *ROW_FILES)}

    def _draft(self, name: str) -> Path:
        return self.path / f".{name}.{os.getpid()}.{threading.get_ident()}.tmp"

    def _write(self, name: str, value: Json) -> None:
        draft = self._draft(name)
        draft.write_bytes(orjson.dumps(value, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))
        draft.replace(self.path / name)


def _append_rows(body: Json, paths: dict[str, Path]) -> None:
    for name, part in ROW_FILES.items():
        with paths[name].open("ab") as file:
            file.write(orjson.dumps(body[part], option=orjson.OPT_APPEND_NEWLINE))
