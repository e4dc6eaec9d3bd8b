"""One attempt at a call, through ChatOpenAI. Only this module imports the client, which is slow to load."""

import asyncio
import atexit
import contextlib
import functools
import json
from collections.abc import Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import aiohttp
import httpx2
import openai
from langchain_openai import ChatOpenAI

from ...state.base import Json
from ...state.call import Message
from ...state.errors import InputError
from ...state.limits import MAX_REPLY_BYTES
from .answers import Tokens, error_text, is_answer, parse_body, reported_usage, storable, without_thinking
from .endpoint import OPENAI_KEY, Endpoint, is_loopback
from .failures import Failure, refused

CONNECT_SECONDS = 10
_PLAIN_HEADERS = ("accept", "accept-encoding", "content-type", "user-agent")

# Where the attempt in this task notes its tokens: ChatOpenAI gives none for a reply that it rejects.
_meter: ContextVar[Tokens] = ContextVar("meter")


@dataclass(frozen=True)
class Answer:
    text: str
    finish_reason: str | None


class _ScreeningClient(openai.DefaultAioHttpClient):
    """Sends only this endpoint's credentials, and hands on only a completion of bounded size."""

    def __init__(self, endpoint: Endpoint) -> None:
        # With aiohttp a call costs the same however many are in flight. Its 0 means no limit.
        limits = httpx2.Limits(max_connections=0)
        super().__init__(limits=limits, follow_redirects=False, trust_env=not is_loopback(endpoint.url))
        self._endpoint = endpoint

    def _signed(self, request: httpx2.Request) -> httpx2.Request:
        """The client adds headers from OPENAI_ORG_ID, OPENAI_CUSTOM_HEADERS and the like to every call."""
        allowed = request.headers if self._endpoint.key_source == OPENAI_KEY else _PLAIN_HEADERS
        headers = {name: value for name, value in request.headers.items() if name in allowed}
        if self._endpoint.key:
            headers["authorization"] = f"Bearer {self._endpoint.key}"
        return httpx2.Request(
            request.method,
            request.url,
            headers=headers,
            content=request.content,
            extensions=request.extensions,
        )

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        response = await super().send(self._signed(request), stream=True)
        raw = bytearray()
        async with contextlib.aclosing(response), contextlib.aclosing(response.aiter_bytes()) as chunks:
            async for chunk in chunks:
                raw += chunk
                if len(raw) > MAX_REPLY_BYTES:
                    raise Failure(f"the reply is over the limit of {MAX_REPLY_BYTES >> 20} MB")
        body = parse_body(bytes(raw))
        used = reported_usage(body) or Tokens()
        _meter.get().add(used)
        if response.is_redirect:
            raise refused(response.status_code, "a redirect, which a key never follows", {})
        if not (response.is_success and is_answer(body)):
            raise refused(response.status_code, self._endpoint.quote(error_text(body)), response.headers)
        # ChatOpenAI fails on odd counts, and a good reply would be lost.
        body["usage"] = {"prompt_tokens": used.input_tokens, "completion_tokens": used.output_tokens}
        headers = {"content-type": "application/json"}
        return httpx2.Response(200, content=json.dumps(body), request=request, headers=headers)


class Connection:
    """A provider's connection pool and its limit on calls in flight, shared by every run in the process."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        try:
            self._client = _ScreeningClient(endpoint)
        except (ValueError, OSError, httpx2.InvalidURL):
            raise InputError(
                "HTTPS_PROXY, ALL_PROXY or SSL_CERT_FILE holds a value that is unusable"
            ) from None
        self._chats: dict[str, ChatOpenAI] = {}
        limit = endpoint.max_in_flight
        self.slot = asyncio.Semaphore(limit) if limit else contextlib.nullcontext()

    def close(self, loop: asyncio.AbstractEventLoop) -> None:
        closing = asyncio.run_coroutine_threadsafe(self._client.aclose(), loop)
        with contextlib.suppress(TimeoutError):
            closing.result(timeout=2)

    def chat(self, model: str) -> ChatOpenAI:
        async def placeholder() -> str:
            """The key is added on the way out, so no LangChain object or trace holds it."""
            return "none"

        if model not in self._chats:
            self._chats[model] = ChatOpenAI(
                model=model,
                base_url=self._endpoint.url,
                api_key=placeholder,
                http_async_client=self._client,
                http_socket_options=(),
                openai_proxy=None,
                timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
                max_retries=0,
                temperature=None,
                use_responses_api=False,
                disable_streaming=True,
                cache=False,  # A host program's global cache would make the k drafts one.
            )
        return self._chats[model]

    async def ask(self, model: str, messages: Sequence[Message], fields: Json, used: Tokens) -> Answer:
        """Raises Failure. Fields go as `extra_body`, where the client neither renames nor drops them."""
        _meter.set(used)
        try:
            reply = await self.chat(model).ainvoke([dict(m) for m in messages], extra_body=fields or None)
        except (openai.OpenAIError, httpx2.HTTPError, aiohttp.ClientError, OSError) as error:
            cause: BaseException = error
            while cause.__cause__ and str(cause.__cause__):
                cause = cause.__cause__
            raise Failure(f"the connection failed: {self._endpoint.quote(cause)}") from None
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            raise Failure(f"the reply is malformed: {self._endpoint.quote(error)}") from None
        finish = reply.response_metadata.get("finish_reason")
        text = self._endpoint.redact(without_thinking(storable(reply.text)))
        if (refusal := reply.additional_kwargs.get("refusal")) or finish == "content_filter":
            raise Failure(f"the model refused: {self._endpoint.quote(refusal or finish)}")
        if not text and finish == "length":
            raise Failure("thinking used up the token limit before any answer; raise the role's max_tokens")
        if not text:
            raise Failure("the reply is empty")
        return Answer(text, self._endpoint.quote(finish) if finish else None)


@functools.cache
def connection(endpoint: Endpoint, loop: asyncio.AbstractEventLoop) -> Connection:
    """Sockets belong to one loop, and a forked child has its own."""
    opened = Connection(endpoint)
    atexit.register(opened.close, loop)
    return opened
