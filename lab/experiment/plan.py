"""Every run and every judging of an experiment, worked out before anything is spent."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from itertools import cycle, product
from typing import NamedTuple

from ...state.config import Config
from ...state.errors import InputError
from .arms import EVOLVE, Arm, Arms
from .fingerprint import chat_roles, digest

MAX_CELLS = 100_000


class Task(NamedTuple):
    cipai: str
    title: str
    seed: int


@dataclass(frozen=True, eq=False)
class Cell:
    """One ordinary run."""

    arm: Arm
    task: Task
    trained_on: str | None = None
    """For transfer, the title that the memory evolved on."""
    teacher: "Cell | None" = None
    """The run whose final memory this one starts from."""

    @cached_property
    def run_seed(self) -> int:
        """The same for every arm of a task, and unrelated between tasks."""
        return int(digest(*self.task, self.trained_on), 16)

    @cached_property
    def id(self) -> str:
        words = [self.arm.name, *(re.sub(r"\W", "", text)[:12] for text in self.task[:2])]
        unique = digest(self.arm.name, self.arm.fingerprint, self.run_seed, self.teacher and self.teacher.id)
        return "-".join(filter(None, [*words, unique]))

    @property
    def needs(self) -> list["Cell"]:
        return [self.teacher] if self.teacher else []

    @property
    def config(self) -> Config:
        return self.arm.on(cipai=self.task.cipai, title=self.task.title, seed=self.run_seed)


@dataclass(frozen=True, eq=False)
class Pair:
    """Two cells of one task, whose winners are judged against each other."""

    first: Cell
    second: Cell
    panel: Arm

    @cached_property
    def id(self) -> str:
        return f"pair-{digest(self.first.id, self.second.id, self.panel.fingerprint)}"

    @property
    def needs(self) -> list[Cell]:
        return [self.first, self.second]

    @property
    def config(self) -> Config:
        return self.panel.on(**self.first.task._asdict())


@dataclass(frozen=True, eq=False)
class Contest:
    first: Arm
    second: Arm
    names: tuple[str, str]
    is_transfer: bool = False
    pairs: list[Pair] = field(default_factory=list)

    @property
    def label(self) -> str:
        return " - ".join(self.names)


class Plan:
    def __init__(self, arms: Arms) -> None:
        grid = arms.grid
        self.panel = arms.for_judging()
        self._several_models = len(arms.bases) > 1
        tested = grid.transfer and EVOLVE in grid.arms
        self.transfer_titles = grid.unseen_titles() if tested else []
        width = len({*grid.arms, *grid.variants}) + 2 * tested
        size = len(grid.cipai) * len(grid.titles) * len(arms.seeds) * len(arms.bases) * width
        if size > MAX_CELLS:
            raise InputError(f"the grid has {size:,} cells; the limit is {MAX_CELLS:,}")

        teams = [arms.of(base) for base in arms.bases]
        rivals = [(team[0], other) for team in teams for other in team[1:]]
        rivals += [(teams[0][0], team[0]) for team in teams[1:]]
        direct = [self._contest(*pair) for pair in rivals]
        transfers = {
            team[0]: self._contest(*arms.for_transfer(base), is_transfer=True)
            for team, base in zip(teams, arms.bases, strict=True)
            if tested
        }
        self.contests = [*direct, *transfers.values()]

        self.steps: list[Cell | Pair] = []
        """Task by task, so that an experiment which stops early has whole pairs to show."""
        unseen = dict(zip(grid.titles, cycle(self.transfer_titles), strict=False))
        for seed, title, cipai in product(arms.seeds, grid.titles, grid.cipai):
            cells = {arm: Cell(arm, Task(cipai, title, seed)) for team in teams for arm in team}
            self.steps += cells.values()
            for contest in direct:
                self._add_pair(contest, cells[contest.first], cells[contest.second])
            for arm, contest in transfers.items():
                task = Task(cipai, unseen[title], seed)
                both = Cell(contest.first, task, title, cells[arm]), Cell(contest.second, task, title)
                self.steps += both
                self._add_pair(contest, *both)
        self.cells = [step for step in self.steps if isinstance(step, Cell)]
        self.arms = list(dict.fromkeys(cell.arm for cell in self.cells))
        self.calls_vendors = any(chat_roles(arm.config) for arm in (*self.arms, self.panel))

    def _contest(self, first: Arm, second: Arm, is_transfer: bool = False) -> Contest:
        return Contest(first, second, (self._name(first), self._name(second)), is_transfer)

    def _name(self, arm: Arm) -> str:
        return f"{arm.name} ({arm.model})" if self._several_models else arm.name

    def _add_pair(self, contest: Contest, first: Cell, second: Cell) -> None:
        contest.pairs.append(Pair(first, second, self.panel))
        self.steps.append(contest.pairs[-1])
