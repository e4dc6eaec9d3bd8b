import contextlib
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest

from poet_evolve.state.call import Reply
from poet_evolve.state.errors import BudgetError, ModelError, VendorError
from poet_evolve.tools.models.budget import Budget


@dataclass
class Model:
    """Holds 100 tokens and $0.10 for each call."""

    uses: int = 100
    error: Exception | None = None
    held_cost: float | None = 0.1
    name = "model"

    def estimate(self, messages):
        return 100, self.held_cost

    def complete(self, messages):
        time.sleep(0.005)
        if self.error:
            raise self.error
        return Reply(text="好", output_tokens=self.uses, cost=self.uses / 1000)


def calls_made(budgets, model):
    def ask(budget):
        with contextlib.suppress(BudgetError):
            return budget.complete(model, [])

    with ThreadPoolExecutor(len(budgets)) as pool:
        return sum(reply is not None for reply in pool.map(ask, budgets))


@pytest.mark.parametrize("caps", [(550, None), (None, 0.55)])
def test_calls_in_flight_count_against_a_cap(caps):
    budget = Budget(*caps)
    assert calls_made([budget] * 30, Model()) == 5
    assert (budget.spent_tokens, budget.spent_cost) == (500, pytest.approx(0.5))


def test_a_call_waits_when_those_in_flight_may_leave_room():
    assert calls_made([Budget(300, None)] * 30, Model(uses=10)) == 21


def test_runs_share_the_cap_above_them():
    parent = Budget(500, None, spent_tokens=100)
    runs = [Budget(300, None, parent=parent) for _ in range(3)]
    assert calls_made(runs * 5, Model()) == 4
    assert sum(run.spent_tokens for run in runs) == 400
    poorest = min(runs, key=lambda run: run.spent_tokens)
    assert poorest.affords_alone(100, None) and not poorest.affords(100, None)


@pytest.mark.parametrize(("error", "spent"), [(ModelError("", 7, 3), 10), (VendorError(), 0)])
def test_a_failed_call_is_settled(error, spent):
    budget = Budget(110, None)
    with pytest.raises(type(error)):
        budget.complete(Model(error=error), [])
    budget.complete(Model(), [])
    assert budget.spent_tokens == spent + 100


def test_an_unknown_price_is_not_free():
    with pytest.raises(BudgetError, match="price of model is unknown"):
        Budget(None, 5.0).complete(Model(held_cost=None), [])


def test_the_estimate_covers_the_prompt_and_the_longest_reply_seen(vendor, model_with):
    ask = [{"role": "user", "content": "雪" * 1000}]
    assert 1050 <= model_with(max_tokens=50).estimate(ask)[0] < 2000
    vendor.respond = lambda request: "长" * 5000
    model_with().complete(ask)
    assert model_with().estimate(ask)[0] >= 6000
