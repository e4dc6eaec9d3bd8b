"""One piece of work, done the same way on this machine and on a worker."""

from concurrent.futures import ThreadPoolExecutor
from typing import Literal

from pydantic import Field

from ...graph import Workshop
from ...state.base import Record
from ...state.config import Config
from ...state.errors import BudgetError, InputError, PoetError, RunError, VendorError
from ...state.memory import Memory
from ...state.verdict import Ballot
from ...tools.judging import cast_ballot
from ...tools.ledger import Ledger
from ...tools.models.budget import Budget
from ...tools.models.cast import cast_roles
from ...tools.roles import Call
from ...tools.storage.archive import RunBusyError

SIDES: tuple[str, str] = ("first", "second")


class Outcome(Record):
    status: Literal["done", "failed", "capped", "refused", "cut_off"] = "done"
    """`refused` is a vendor's lasting no, such as a wrong key, which every other job would meet too."""
    error: str | None = None
    ballots: list[Ballot] = Field(default_factory=list)


class Job(Record):
    """A run, or with `poems` the judging of a pair. Its JSON holds no key."""

    id: str
    config: Config
    memory: Memory | None = None
    poems: tuple[str, str] | None = None

    def perform(self, workshop: Workshop) -> Outcome:
        try:
            if self.poems:
                return Outcome(ballots=self._judge(workshop, self.poems))
            if workshop.archive.runs.exists(self.id):
                workshop.resume(self.id, config=self.config)
            else:
                workshop.run(run_id=self.id, config=self.config, memory=self.memory)
        except Exception as error:  # One cell's fault, whatever it is, must not lose the others.
            if isinstance(error, InputError) and not isinstance(error, RunBusyError):
                raise
            return _failure(error)
        return Outcome()

    def _judge(self, workshop: Workshop, poems: tuple[str, str]) -> list[Ballot]:
        """Each judge sees the two texts alone, once in each order."""
        run, replies = self.config.run, workshop.archive.replies
        ledger = Ledger(self.id, Budget(parent=workshop.budget), replies)
        judges = cast_roles(self.config).judges
        sides: list[tuple[str, str]] = list(zip(SIDES, poems, strict=True))

        def ballot(seat: int, step: int) -> Ballot:
            key = f"{seat}/{sides[::step][0][0]}"
            call = Call(key, run.seed or 0, ledger.send)
            shown = dict(sides[::step])
            cast = cast_ballot(judges[seat], seat, "relative", run.cipai or "", run.title or "", shown, call)
            if len(cast.verdicts) < len(SIDES):
                replies.discard(self.id, f"{key}/*")
                raise RunError(f"{cast.judge} gave no verdict: {cast.error}")
            return cast

        with ThreadPoolExecutor(2 * len(judges)) as pool:
            asked = [pool.submit(ballot, seat, step) for seat in range(len(judges)) for step in (1, -1)]
        return [answer.result() for answer in asked]


def _failure(error: BaseException) -> Outcome:
    while isinstance(error, RunError) and isinstance(error.__cause__, PoetError):
        error = error.__cause__
    if isinstance(error, BudgetError | VendorError):
        return Outcome(status="capped" if isinstance(error, BudgetError) else "refused", error=str(error))
    return Outcome(status="failed", error=str(error) if isinstance(error, PoetError) else repr(error))
