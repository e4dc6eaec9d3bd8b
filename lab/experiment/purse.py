"""One spending cap over workers that share no memory: each job takes an allowance along."""

import threading
from dataclasses import dataclass
from typing import TypeVar

from ...tools.models.budget import Budget
from .notebook import Notebook, Spending

Amount = TypeVar("Amount", int, float)


@dataclass(frozen=True)
class Allowance:
    number: int | None
    max_tokens: int | None
    max_cost: float | None
    is_last: bool
    """Whether it is all that is left, so that a job which cannot do with it has met the cap."""


class Purse:
    """An allowance is written down before it leaves, and counts as spent until its job reports."""

    def __init__(self, notebook: Notebook, budget: Budget) -> None:
        self._notebook = notebook
        self._budget = budget
        self._out = 0
        self._returned = threading.Condition()

    def take(self, wanted: Spending) -> Allowance:
        """Waits for other jobs to report, unless there is enough without them."""
        budget = self._budget
        with self._returned:
            self._returned.wait_for(lambda: not self._out or budget.affords(wanted.tokens, wanted.cost))
            tokens = _share(wanted.tokens, budget.max_tokens, budget.spent_tokens)
            cost = _share(wanted.cost or 0.0, budget.max_cost, budget.spent_cost)
            is_last = not budget.affords(wanted.tokens, wanted.cost)
            self._charge(tokens or 0, cost or 0.0)
            self._out += 1
            capped = tokens is not None or cost is not None
            number = self._notebook.open_allowance(tokens or 0, cost or 0.0) if capped else None
            return Allowance(number, tokens, cost, is_last)

    def settle(self, allowance: Allowance, used: Spending | None) -> None:
        """With nothing reported, the whole allowance stays charged."""
        with self._returned:
            if used is not None:
                self._notebook.close_allowance(allowance.number)
                self._charge(-(allowance.max_tokens or 0), -(allowance.max_cost or 0.0))
                self._charge(used.tokens, used.cost or 0.0)
            self._out -= 1
            self._returned.notify_all()

    def _charge(self, tokens: int, cost: float) -> None:
        self._budget.spent_tokens += tokens
        self._budget.spent_cost += cost


def _share(wanted: Amount, cap: Amount | None, spent: Amount) -> Amount | None:
    return None if cap is None else min(wanted, cap - min(spent, cap))
