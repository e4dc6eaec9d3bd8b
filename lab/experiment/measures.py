"""What each cell and each arm produced."""

from collections import Counter
from collections.abc import Iterable
from statistics import fmean

from ...state.base import Json
from ...tools.originality import variety
from ...tools.storage.runs import Runs
from .notebook import Spending
from .summary import ArmRow, CellRow

DIGITS = 6
# Variety compares every two drafts, so a long run is sampled evenly.
VARIETY_SAMPLE = 64
_AVERAGED = ("score", "conforms_before_repair", "conforms_after_repair", "variety", "copies", "near_copies")


def mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return round(fmean(known), DIGITS) if known else None


def run_measures(runs: Runs, run: Json) -> Json:
    rounds = [runs.body(link.id)["round"] for link in runs.lineage(run["head"]) if link.kind == "round"]
    poems = [poem for row in rounds for poem in row["candidates"]]
    sample = [poem["text"] for poem in poems[:: len(poems) // VARIETY_SAMPLE + 1]]
    best = runs.state(run["head"])["best"]
    return {
        "stop_reason": run["stop_reason"],
        "text": best["text"],
        "conforms": best["conforms"],
        "drafts": len(poems),
        "failed_drafts": sum(len(row["failed_drafts"]) for row in rounds),
        # A poem that had to be written again did not pass as it was first written.
        "conforms_before_repair": mean(poem["draft"]["conforms"] and not poem["rewrites"] for poem in poems),
        "conforms_after_repair": mean(poem["conforms"] for poem in poems),
        "variety": round(variety(sample), DIGITS) if len(sample) > 1 else None,
        "copies": mean(bool(poem["copied"]) for poem in poems),
        "near_copies": mean(bool(poem["near_copy_of"]) for poem in poems),
    }


def arm_row(cells: list[CellRow]) -> ArmRow:
    statuses = Counter(cell.status for cell in cells)
    return ArmRow.model_validate(
        {
            "arm": cells[0].arm,
            "model": cells[0].model,
            "cells": len(cells),
            **{status: statuses[status] for status in ("finished", "failed", "unfinished")},
            "cut_short": sum(cell.stop_reason == "budget" for cell in cells),
            "drafts": sum(cell.drafts for cell in cells),
            "failed_drafts": sum(cell.failed_drafts for cell in cells),
            "winners_conforming": mean(cell.conforms for cell in cells),
            **{name: mean(getattr(cell, name) for cell in cells) for name in _AVERAGED},
            "usage": Spending.total(cell.usage for cell in cells),
        }
    )
