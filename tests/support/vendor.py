"""An OpenAI-compatible vendor on 127.0.0.1 that plays every role, and fails on request.

    with LoopbackVendor(latency=0.05, faults=["429", "reset"]) as vendor:
        config = parse_config(vendor.config(run={"k": 2}))

As a process of its own: `python tests/support/vendor.py --help`, or `with vendor_process() as url`.
"""

import argparse
import asyncio
import contextlib
import json
import random
import subprocess
import sys
import threading
from dataclasses import dataclass
from pathlib import Path

from aiohttp import web

if not __package__:
    sys.path[0] = str(Path(__file__).parents[1])

from support.vendor_roles import Player, role_of

KEY = "sk-loopback-0123456789abcdef"
MODEL = "loopback"

PASSING = ("429", "500", "503", "reset", "cut_body", "html", "error_200", "no_choices", "null_choices")
UNUSABLE = ("empty", "refusal", "filtered", "all_thinking", "huge", "endless")
DAMAGED = ("fenced", "cut", "think", "prose")
SLOW = ("drip", "hang")  # These last until the caller's deadline.
FAULTS = (*PASSING, *UNUSABLE, *DAMAGED, *SLOW)
FATAL = ("401", "404", "no_credit")


@dataclass
class Request:
    body: dict
    headers: dict  # Names are in lower case.
    number: int
    fault: str | None = None

    @property
    def model(self):
        return self.body["model"]

    @property
    def prompt(self):
        return self.body["messages"][0]["content"]

    @property
    def role(self):
        """intention, poet, reviser, rank, score or memory."""
        return role_of(self.prompt)

    @property
    def key(self):
        return self.headers.get("authorization", "").removeprefix("Bearer ")


def error(status, message, code=None, **headers):
    """A response for `respond` to return."""
    body = {"error": {"message": message, "code": code}}
    return web.json_response(
        body, status=status, headers={k.replace("_", "-"): v for k, v in headers.items()}
    )


def config_for(url, **sections):
    """Each section given is merged over these, so `providers={"loopback": {"timeout": 1}}` is enough."""
    from poet_evolve.tools.settings import merged

    role = {"provider_ref": "loopback", "model": MODEL}
    llm = dict.fromkeys(("poet", "judge", "memory", "intention", "reviser"), role)
    return merged({"providers": {"loopback": {"base_url": url, "api_key": KEY}}, "llm": llm}, sections)


class LoopbackVendor:
    """`respond(request)` runs in a thread and gives the text, an aiohttp response, or None for the default.

    `faults` names one fault (or None) for each of the first requests, or is a function of the request.
    `fault_rate` draws from `fault_kinds` for the rest. `stock` makes the poet cheap: see Player.
    `latency` is seconds, or a function of the request. Each attribute may be changed while it serves.
    """

    def __init__(
        self,
        respond=None,
        *,
        latency=0.0,
        faults=(),
        fault_rate=0.0,
        fault_kinds=FAULTS,
        seed=0,
        stock=None,
        port=0,
    ):
        self.play = Player(stock)
        self.respond = respond
        self.latency = latency
        self.faults = faults if callable(faults) else list(faults)
        self.fault_rate = fault_rate
        self.fault_kinds = fault_kinds
        self.requests = []
        self.tokens = 0
        self.in_flight = 0
        self.most_in_flight = 0
        self._random = random.Random(seed)
        self._port = port

    def config(self, **sections):
        return config_for(self.url, **sections)

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _start(self):
        app = web.Application(client_max_size=1 << 24)
        app.add_routes([web.post("/v1/chat/completions", self._serve), web.get("/v1/stats", self._stats)])
        self._runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self._port, backlog=2048).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}/v1"

    async def _stats(self, _):
        counts = {
            "requests": len(self.requests),
            "tokens": self.tokens,
            "most_in_flight": self.most_in_flight,
        }
        return web.json_response(counts | {"faults": sum(bool(r.fault) for r in self.requests)})

    def _next_fault(self, request):
        if callable(self.faults):
            return self.faults(request)
        if self.faults:
            return self.faults.pop(0)
        return self._random.choice(self.fault_kinds) if self._random.random() < self.fault_rate else None

    async def _serve(self, http):
        headers = {name.lower(): value for name, value in http.headers.items()}
        request = Request(await http.json(), headers, len(self.requests))
        self.requests.append(request)
        request.fault = self._next_fault(request)
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            await asyncio.sleep(self.latency(request) if callable(self.latency) else self.latency)
            if request.fault in (None, *DAMAGED):
                return self._answer(request, await asyncio.to_thread(self._text, request))
            if request.fault in ("reset", "cut_body", "endless", *SLOW):
                return await _break_connection(http, request.fault)
            return self._failure(request)
        finally:
            self.in_flight -= 1

    def _text(self, request):
        reply = self.respond(request) if self.respond else None
        return self.play(request) if reply is None else reply

    def _answer(self, request, text):
        if not isinstance(text, str):
            return text
        if request.fault == "cut":
            return self.completion(request, text[: len(text) // 2], "length")
        damaged = {
            "fenced": f"```json\n{text}\n```",
            "think": f"<think>先想一想。{{草稿}}</think>\n\n{text}",
            "prose": "这个问题很有意思。",
        }
        return self.completion(request, damaged.get(request.fault, text))

    def completion(self, request, text, finish_reason="stop", refusal=None, **fields):
        """A response that bills one token a character."""
        used = sum(len(message["content"]) for message in request.body["messages"]), len(text or "")
        self.tokens += sum(used)
        message = {"role": "assistant", "content": text, "refusal": refusal}
        body = {
            "id": f"chatcmpl-{request.number}",
            "object": "chat.completion",
            "model": request.model,
            "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
            "usage": {"prompt_tokens": used[0], "completion_tokens": used[1], "total_tokens": sum(used)},
        }
        return web.Response(text=json.dumps(body | fields), content_type="application/json")

    def _failure(self, request):
        return {
            "429": lambda: error(429, "Rate limit reached", Retry_After="0.05"),
            "500": lambda: error(500, f"Upstream failed for {request.key}"),
            "503": lambda: web.Response(
                status=503, text="<html>Unavailable</html>", content_type="text/html"
            ),
            "html": lambda: web.Response(
                text="<!doctype html><title>Log in</title>", content_type="text/html"
            ),
            "error_200": lambda: error(200, "The engine is overloaded"),
            "no_choices": lambda: self.completion(request, "", choices=[]),
            "null_choices": lambda: self.completion(request, "", choices=None),
            "empty": lambda: self.completion(request, ""),
            "refusal": lambda: self.completion(request, None, refusal="I cannot help with that."),
            "filtered": lambda: self.completion(request, "", "content_filter"),
            "all_thinking": lambda: self.completion(request, "<think>先想", "length"),
            "huge": lambda: web.json_response({"choices": [{"message": {"content": "a" * (2 << 20)}}]}),
            "401": lambda: error(401, f"Incorrect API key provided: {request.key}", "invalid_api_key"),
            "404": lambda: error(404, f"The model `{request.model}` does not exist", "model_not_found"),
            "no_credit": lambda: error(429, "You exceeded your current quota", "insufficient_quota"),
        }[request.fault]()


async def _break_connection(http, fault):
    response = web.StreamResponse(headers={"Content-Type": "application/json"})
    with contextlib.suppress(ConnectionError):
        if fault == "hang":
            await asyncio.Event().wait()
        if fault != "reset":
            await response.prepare(http)
            await response.write(b'{"choices": [')
        while fault in ("drip", "endless"):
            await response.write(b" " * (1 if fault == "drip" else 1 << 16))
            await asyncio.sleep(0.02 if fault == "drip" else 0)
        http.transport.abort()
    return response


@contextlib.contextmanager
def vendor_process(*arguments):
    """A vendor whose CPU time is not the caller's. Gives its URL; GET `<url>/stats` gives its counts."""
    command = [sys.executable, __file__, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Serve until stopped. The first line printed is the URL.")
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--latency", type=float, default=0.0)
    parser.add_argument("--fault-rate", type=float, default=0.0)
    parser.add_argument("--fault-kinds", nargs="+", choices=FAULTS + FATAL, default=FAULTS)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--stock", type=int, help="write this many poems for a tune, then repeat them")
    with LoopbackVendor(**vars(parser.parse_args())) as vendor, contextlib.suppress(KeyboardInterrupt):
        print(vendor.url, flush=True)
        threading.Event().wait()
