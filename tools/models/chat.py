"""A vendor's model as the roles see it: one blocking call, with one deadline and one layer of retries."""

import asyncio
import functools
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import tenacity

from ...state.call import Message, Reply
from ...state.config import Config, ModelSettings, Provider
from ...state.errors import InputError, ModelError, VendorError
from . import loop
from .answers import Tokens
from .dialect import Dialect
from .endpoint import Endpoint, find_endpoint
from .failures import Failure
from .prices import cost_of

if TYPE_CHECKING:
    from .connection import Answer, Connection

DEFAULT_PROVIDER = "default"
# Held against a cap for a reply that has no `max_tokens`, until a longer one has been seen.
USUAL_REPLY_TOKENS = 1024
BACKOFF = tenacity.wait_exponential(multiplier=0.5, max=30) + tenacity.wait_random(0, 0.5)

_dialects: dict[tuple[str, str], Dialect] = {}


def _tokens_in(text: str) -> int:
    """On the high side, with no tokenizer to download: 1.5 a Chinese character, 0.5 a Latin one."""
    return len(text.encode(errors="replace")) // 2 + 8


def _prompt_tokens(messages: Sequence[Message]) -> int:
    return sum(_tokens_in(message["content"]) for message in messages)


def _pause(state: tenacity.RetryCallState) -> float:
    failure = state.outcome.exception() if state.outcome else None
    return max(BACKOFF(state), failure.retry_after if isinstance(failure, Failure) else 0)


@dataclass
class _Bill:
    usage: Tokens = field(default_factory=Tokens)
    attempts: int = 0


class VendorModel:
    """Needs no key or network until it is asked, so a replay can name it."""

    def __init__(self, settings: ModelSettings, provider_name: str, provider: Provider) -> None:
        self.settings = settings
        self._provider_name = provider_name
        self._provider = provider

    @property
    def name(self) -> str:
        return self.settings.model or ""

    @functools.cached_property
    def endpoint(self) -> Endpoint:
        """Raises InputError, naming the variable to set."""
        return find_endpoint(self._provider_name, self._provider)

    @functools.cached_property
    def _dialect(self) -> Dialect:
        known_as = (self.endpoint.url, self.settings.model_dump_json())
        return _dialects.setdefault(known_as, Dialect(self.settings, self.endpoint.host))

    def cost(self, usage: Tokens) -> float | None:
        return cost_of(usage, self.settings, self.endpoint.url)

    def estimate(self, messages: Sequence[Message]) -> tuple[int, float | None]:
        reply_tokens = self.settings.max_tokens or max(USUAL_REPLY_TOKENS, self._dialect.longest_reply)
        usage = Tokens(_prompt_tokens(messages), reply_tokens)
        return usage.input_tokens + usage.output_tokens, self.cost(usage)

    def complete(self, messages: Sequence[Message]) -> Reply:
        started, bill = time.monotonic(), _Bill()
        try:
            answer = loop.run(self._call(self.endpoint, messages, bill))
        except Failure as failure:
            raise self._error(failure, bill) from None
        return Reply(
            text=answer.text,
            finish_reason=answer.finish_reason,
            input_tokens=bill.usage.input_tokens,
            output_tokens=bill.usage.output_tokens,
            cost=self.cost(bill.usage),
            attempts=bill.attempts,
            seconds=time.monotonic() - started,
        )

    async def _call(self, endpoint: Endpoint, messages: Sequence[Message], bill: _Bill) -> "Answer":
        from .connection import connection

        line = connection(endpoint, asyncio.get_running_loop())
        line.chat(self.name)
        seconds = self._provider.timeout
        # Waiting for a slot, like loading the client, is not the vendor's time: the deadline starts after it.
        async with line.slot:
            retrying = tenacity.AsyncRetrying(
                retry=tenacity.retry_if_exception(lambda e: isinstance(e, Failure) and e.kind == "transient"),
                wait=_pause,
                stop=tenacity.stop_after_attempt(self._provider.max_retries + 1)
                | tenacity.stop_before_delay(seconds),
                reraise=True,
            )
            try:
                async with asyncio.timeout(seconds):
                    return await retrying(self._attempt, line, messages, bill)
            except TimeoutError:
                bill.usage.input_tokens += _prompt_tokens(messages)  # Unreported, but likely billed.
                setting = f"providers.{endpoint.name}.timeout"
                raise Failure(f"no complete reply within {seconds:g} s ({setting})") from None

    async def _attempt(self, line: "Connection", messages: Sequence[Message], bill: _Bill) -> "Answer":
        """Sending again without a field that the model refused uses up no retry."""
        dialect = self._dialect
        while True:
            fields, used = dialect.fields, Tokens()
            bill.attempts += 1
            try:
                answer = await line.ask(self.name, messages, fields, used)
                if used == Tokens():
                    used = Tokens(_prompt_tokens(messages), _tokens_in(answer.text))
                return answer
            except Failure as failure:
                if not dialect.adapt(fields, failure):
                    raise
            finally:
                bill.usage.add(used)
                dialect.longest_reply = max(dialect.longest_reply, used.output_tokens)

    def _error(self, failure: Failure, bill: _Bill) -> ModelError | VendorError:
        endpoint = self.endpoint
        who = f"provider {endpoint.name} ({endpoint.url})"
        lasting = {
            "key": f"{who} refused the key in {endpoint.key_source} for {self.name}",
            "account": f"{who} says that the account has no credit left",
            "model": f"{who} does not serve {self.name}; check the model's name and the base URL",
        }
        if failure.kind in lasting:
            return VendorError(f"{lasting[failure.kind]}: {failure}")
        tries = f" after {bill.attempts} attempts" if bill.attempts > 1 else ""
        message = f"{self.name} at {who} failed{tries}: {failure}"
        if failure.retry_after >= 1:
            message += f"; it asks for a wait of {failure.retry_after:.0f} s"
        if failure.status == 200 and not urlsplit(endpoint.url).path:
            message += "; does the base URL lack its /v1?"
        return ModelError(message, bill.usage.input_tokens, bill.usage.output_tokens, self.cost(bill.usage))


def chat_model(config: Config, settings: ModelSettings) -> VendorModel:
    """With no `provider_ref`: the poet's provider, else the only one, else the one named `default`."""
    providers = config.providers or {DEFAULT_PROVIDER: Provider()}
    only = next(iter(providers)) if len(providers) == 1 else DEFAULT_PROVIDER
    name = settings.provider_ref or config.llm.poet.provider_ref or only
    if name not in providers:
        raise InputError(f"the model {settings.model} needs a provider_ref, one of: {', '.join(providers)}")
    return VendorModel(settings, name, providers[name])
