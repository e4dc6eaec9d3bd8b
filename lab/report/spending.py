"""Calls, tokens, cost and time, by role."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ...state.call import Usage
from ...tools.ledger import usage_of
from ...tools.storage.replies import Exchange


class Bill(NamedTuple):
    usage: Usage
    failed: int
    seconds: float
    """Summed over calls, many of which ran at once."""


def bill(exchanges: Sequence[Exchange]) -> Bill:
    return Bill(
        Usage.total(map(usage_of, exchanges)),
        sum(exchange.outcome in ("failed", "unusable") for exchange in exchanges),
        sum(exchange.reply["seconds"] for exchange in exchanges),
    )


def bills_by_role(exchanges: Sequence[Exchange]) -> dict[tuple[str, str], Bill]:
    """By role and model."""
    grouped: dict[tuple[str, str], list[Exchange]] = defaultdict(list)
    for exchange in exchanges:
        grouped[_role(exchange.key), exchange.model].append(exchange)
    return {key: bill(group) for key, group in grouped.items()}


def _role(key: str) -> str:
    """A key is `stage/task/…`, such as `3/write/2/repair1/1/try1`."""
    task = key.split("/")[1]
    if task == "write":
        return "reviser" if "/repair" in key else "poet"
    return "judge" if task in ("confirm", "own") else task
