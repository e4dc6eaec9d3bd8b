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
        self.parent = parent
        self._held_tokens = 0
        self._held_cost = 0.0
        self._in_flight = 0
        self._chain: list[Budget] = [self, *(parent._chain if parent else [])]
        self._settled: threading.Condition = parent._settled if parent else threading.Condition()

    def _own_cap_passed(self, tokens: int, cost: float | None) -> str | None:
        if self.max_tokens is not None and self.spent_tokens + tokens > self.max_tokens:
            return f"{self.max_tokens:,} tokens ({self.spent_tokens:,} spent)"
        if self.max_cost is not None and self.spent_cost + (cost or 0) > self.max_cost:
            return f"${self.max_cost:g} (${self.spent_cost:.4f} spent)"
        return None

    def affords_alone(self, tokens: int, cost: float | None) -> bool:
        """Whether this much more fits beside what is spent. Calls in flight do not sway the answer."""
        return self._own_cap_passed(tokens, cost) is None

    def affords(self, tokens: int, cost: float | None) -> bool:
        with self._settled:
            return all(budget.affords_alone(tokens, cost) for budget in self._chain)

    def _reserve(self, tokens: int, cost: float) -> None:
        with self._settled:
            while True:
                for budget in self._chain:
                    if cap := budget._own_cap_passed(tokens, cost):
                        raise BudgetError(f"the next call could pass the cap of {cap}")
                if all(b.affords_alone(tokens + b._held_tokens, cost + b._held_cost) for b in self._chain):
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
