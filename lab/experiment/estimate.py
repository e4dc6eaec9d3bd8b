"""What work will cost, worked out with no key and no call."""

from collections.abc import Iterator
from typing import NamedTuple

from ...state.base import Record
from ...state.config import Config, ModelSettings
from ...state.errors import InputError
from ...tools.models.answers import Tokens
from ...tools.models.prices import cost_of
from ...tools.prosody import writing_template
from .fingerprint import chat_roles
from .jobs import Job
from .notebook import Spending

FINALISTS = 5


class Size(NamedTuple):
    """A call's tokens under the shipped prompts, at one token a character."""

    prompt: int
    prompt_per_character: float
    reply: int
    reply_per_character: float = 0.0


# Per character of the poems that the call is about.
SIZES = {
    "intention": Size(400, 0, 150),
    "poet": Size(900, 5, 0, 1.3),
    "reviser": Size(700, 6, 80),
    "judge": Size(500, 1.5, 30, 1.5),
    "memory": Size(1500, 4, 300),
}


class Estimate(Record):
    cells: int
    pairs: int
    missing_cells: int
    missing_pairs: int
    drafts: int
    """For each cell of each arm."""
    calls: int
    tokens: int
    cost: float | None
    with_repairs: Spending
    """If every draft also uses all its `repair.model_tries`."""
    spent: Spending
    within_cap: bool


def estimate_job(job: Job) -> Spending:
    return estimate_pair(job.config) if job.poems else estimate_run(job.config, repairs=True)


def estimate_pair(config: Config) -> Spending:
    return Spending.total(_calls(config, seat, 2, poems=2) for seat in _seats(config))


def estimate_run(config: Config, repairs: bool) -> Spending:
    return Spending.total(_run_calls(config, repairs))


def require_prices(config: Config) -> None:
    for settings in chat_roles(config).values():
        if _price(config, settings, Tokens()) is None:
            raise InputError(
                f"a cap on cost needs the price of {settings.model}, which is unknown: give it a price of "
                "{input: …, output: …} in US dollars for a million tokens, or cap tokens instead"
            )


def _run_calls(config: Config, repairs: bool) -> Iterator[Spending]:
    k, rounds = config.run.k, config.run.rounds or 1
    yield _calls(config, "intention", config.prompts.profile == "v2" and config.prompts.intention.enabled)
    yield _calls(config, "poet", k * rounds)
    yield _calls(
        config, "reviser", k * rounds * config.repair.model_tries * (repairs and config.repair.enabled)
    )
    yield _calls(config, "memory", 0 if config.memory_settings.frozen else rounds, poems=k)
    orders = 1 if len(config.llm.judges) > 1 else 2
    for seat in _seats(config):
        # After the first round the champion joins a relative batch.
        batches = [(1, k), (rounds - 1, k + 1)]
        if config.run.judge_mode == "absolute":
            batches = [(rounds * k, 1)]
        for times, poems in [*batches, (1, min(k * rounds, FINALISTS))]:
            yield _calls(config, seat, times * (orders if poems > 1 else 1), poems)


def _seats(config: Config) -> list[str]:
    return [key for key in chat_roles(config) if key.startswith("judge")]


def _calls(config: Config, role: str, count: int, poems: int = 1) -> Spending:
    settings = chat_roles(config).get(role)
    if settings is None or not count:
        return Spending()
    size = SIZES["judge" if role.startswith("judge") else role]
    characters = poems * sum(len(line.tones) for line in writing_template(config.run.cipai or "").lines)
    used = Tokens(
        size.prompt + round(size.prompt_per_character * characters),
        size.reply + round(size.reply_per_character * characters),
    )
    cost = _price(config, settings, used)
    return Spending(
        calls=count, tokens=count * (used.input_tokens + used.output_tokens), cost=cost and count * cost
    )


def _price(config: Config, settings: ModelSettings, used: Tokens) -> float | None:
    provider = config.providers.get(settings.provider_ref or next(iter(config.providers), ""))
    return cost_of(used, settings, provider.base_url if provider else None)
