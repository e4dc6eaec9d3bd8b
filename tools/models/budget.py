"""Token and cost caps that count the calls in flight."""

import threading
from collections.abc import Sequence

from ...state.call import Message, Reply
from ...state.errors import BudgetError, ModelError
from ..roles import ChatModel


class Budget:
    """A call must fit this budget and every one above it, such as an experiment's over its runs'."""

    def __init__(
        self,
        max_tokens: int | None = None,
        max_cost: float | None = None,
        spent_tokens: int = 0,
        spent_cost: float = 0.0,
        parent: "Budget | None" = None,
    ) -> None:
        self.max_tokens = max_tokens
        self.max_cost = max_cost
        self.spent_tokens = spent_tokens
        self.spent_cost = spent_cost
        self._held_tokens = 0
        self._held_cost = 0.0
        self._in_flight = 0
        self._chain: list[Budget] = [self, *(parent._chain if parent else [])]
        self._settled: threading.Condition = parent._settled if parent else threading.Condition()

    def _cap_passed(self, tokens: int, cost: float | None, *, with_held: bool = False) -> str | None:
        for budget in self._chain:
            total_tokens = budget.spent_tokens + tokens + with_held * budget._held_tokens
            total_cost = budget.spent_cost + (cost or 0) + with_held * budget._held_cost
            if budget.max_tokens is not None and total_tokens > budget.max_tokens:
                return f"{budget.max_tokens:,} tokens ({budget.spent_tokens:,} spent)"
            if budget.max_cost is not None and total_cost > budget.max_cost:
                return f"${budget.max_cost:g} (${budget.spent_cost:.4f} spent)"
        return None

    def affords(self, tokens: int, cost: float | None) -> bool:
        """Whether this much more fits beside what is spent. Calls in flight do not sway the answer."""
        with self._settled:
            return self._cap_passed(tokens, cost) is None

    def _reserve(self, tokens: int, cost: float) -> None:
        with self._settled:
            while True:
                if cap := self._cap_passed(tokens, cost):
                    raise BudgetError(f"the next call could pass the cap of {cap}")
                if not self._cap_passed(tokens, cost, with_held=True):
                    break
                self._settled.wait()  # A call in flight may use less than it holds.
            for budget in self._chain:
                budget._in_flight += 1
                budget._held_tokens += tokens
                budget._held_cost += cost

    def _settle(self, tokens: int, cost: float, used: Reply | ModelError | None) -> None:
        with self._settled:
            for budget in self._chain:
                budget._in_flight -= 1
                budget._held_tokens -= tokens
                # Rounding must leave nothing held, or a waiter would wait for no call.
                budget._held_cost = budget._held_cost - cost if budget._in_flight else 0.0
                if used is not None:
                    budget.spent_tokens += used.input_tokens + used.output_tokens
                    budget.spent_cost += used.cost or 0.0
            self._settled.notify_all()

    def complete(self, model: ChatModel, messages: Sequence[Message]) -> Reply:
        capped = any(b.max_tokens is not None or b.max_cost is not None for b in self._chain)
        tokens, cost = model.estimate(messages) if capped else (0, 0.0)
        if cost is None and any(budget.max_cost is not None for budget in self._chain):
            raise BudgetError(f"the price of {model.name} is unknown, so a cost cap cannot be kept")
        self._reserve(tokens, cost or 0.0)
        used: Reply | ModelError | None = None
        try:
            used = reply = model.complete(messages)
            return reply
        except ModelError as error:
            used = error
            raise
        finally:
            self._settle(tokens, cost or 0.0, used)
