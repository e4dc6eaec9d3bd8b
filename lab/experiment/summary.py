"""The shape of summary.json. A share runs from 0 to 1, and is None where there is nothing to count."""

from typing import Literal

from ...state.base import Json, Record
from .notebook import Spending

FORMAT_VERSION = 1
Interval = tuple[float, float]
Finding = Literal["better", "worse", "within_noise", "too_few"]
PairOutcome = Literal["win", "tie", "loss", "forfeit_won", "forfeit_lost", "unjudged"]


class Measures(Record):
    """Of finished runs, but for `usage`, which includes what failed ones spent."""

    drafts: int = 0
    failed_drafts: int = 0
    score: float | None = None
    """The fresh judge's mean points for the winner, from 1 to 10."""
    conforms_before_repair: float | None = None
    conforms_after_repair: float | None = None
    variety: float | None = None
    copies: float | None = None
    near_copies: float | None = None
    usage: Spending


class CellRow(Measures):
    run_id: str
    arm: str
    model: str
    cipai: str
    title: str
    seed: int
    status: Literal["finished", "failed", "unfinished"]
    error: str | None = None
    stop_reason: str | None = None
    text: str | None = None
    conforms: bool | None = None


class ArmRow(Measures):
    arm: str
    model: str
    cells: int
    finished: int
    failed: int
    unfinished: int
    cut_short: int
    """Finished early by a cap of the run's own."""
    winners_conforming: float | None


class PairRow(Record):
    label: str
    cipai: str
    title: str
    seed: int
    first: str
    second: str
    points: tuple[float, float] | None = None
    difference: float | None = None
    outcome: PairOutcome
    error: str | None = None


class Comparison(Record):
    """`arm` less `against`, in the judge's points."""

    label: str
    arm: str
    model: str
    against: str
    against_model: str
    pairs: int
    judged: int
    tasks: int
    difference: float | None
    interval: Interval | None
    crossed_interval: Interval | None
    p_value: float | None
    wins: int
    ties: int
    losses: int
    forfeits_won: int
    forfeits_lost: int
    win_rate: float | None
    """A tie is half a win, and a failed cell loses to a finished one."""
    verdict: Finding
    reading: str


class Panel(Record):
    models: list[str]
    held_out: bool


class Summary(Record):
    format_version: int = FORMAT_VERSION
    complete: bool
    stopped: str | None
    out_dir: str
    grid: Json
    judge: Panel
    arms: list[ArmRow]
    comparisons: list[Comparison]
    transfer: list[Comparison]
    usage: dict[Literal["runs", "judging", "folder"], Spending]
    notes: list[str]
    cells: list[CellRow]
    pairs: list[PairRow]
