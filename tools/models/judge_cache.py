"""The opt-in cache of judges' replies. It wraps a judge, so it cannot reach the poet's samples."""

import hashlib
import json
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import platformdirs

from ...state.call import Message, Reply
from ...state.verdict import Verdict
from ..roles import Call, ChatModel, Judge
from .chat import VendorModel

if TYPE_CHECKING:
    from .cache_file import CacheFile

T = TypeVar("T")

# Confirming a plateau asks one question several times on purpose.
UNCACHED = "/confirm/"

_opening = threading.Lock()


def open_cache(path: str | None) -> "CacheFile":
    from .cache_file import cache_file

    file = Path(path) if path else platformdirs.user_cache_path("poet-evolve") / "judges.sqlite"
    with _opening:
        return cache_file(file)


@dataclass
class _CachedModel:
    """One judgement's view of the model. It notes the replies that were not in the cache."""

    model: VendorModel
    seat: int
    path: str | None
    fresh: dict[str, str]

    @property
    def name(self) -> str:
        return self.model.name

    def _question(self, messages: Sequence[Message]) -> str:
        settings = self.model.settings.model_dump(exclude={"provider_ref", "price"})
        asked = json.dumps([self.model.endpoint.url, settings, self.seat, messages], sort_keys=True)
        return hashlib.sha256(asked.encode()).hexdigest()

    def estimate(self, messages: Sequence[Message]) -> tuple[int, float | None]:
        known = open_cache(self.path).text(self._question(messages)) is not None
        return (0, 0.0) if known else self.model.estimate(messages)

    def complete(self, messages: Sequence[Message]) -> Reply:
        question = self._question(messages)
        if (text := open_cache(self.path).text(question)) is not None:
            return Reply(text=text, finish_reason="stop", cost=0.0, attempts=0)
        reply = self.model.complete(messages)
        if reply.finish_reason != "length":
            self.fresh[question] = reply.text
        return reply


@dataclass(frozen=True)
class CachedJudge:
    """`seat` keeps apart two seats of a panel that hold the same model."""

    judge: Judge
    model: VendorModel
    seat: int
    path: str | None

    @property
    def name(self) -> str:
        return self.judge.name

    def _through_cache(self, call: Call, judge: Callable[[Call], T]) -> T:
        cached = _CachedModel(self.model, self.seat, self.path, {})

        def send(key: str, model: ChatModel, messages: Sequence[Message]) -> Reply:
            return call.send(key, model if UNCACHED in f"/{key}/" else cached, messages)

        judgement = judge(replace(call, send=send))
        # Kept only now, or a judgement that failed would fail for ever.
        for question, text in cached.fresh.items():
            open_cache(self.path).keep(question, text)
        return judgement

    def rank(self, cipai: str, title: str, poems: Sequence[str], call: Call) -> list[Verdict]:
        return self._through_cache(call, lambda call: self.judge.rank(cipai, title, poems, call))

    def score(self, cipai: str, title: str, poem: str, call: Call) -> Verdict:
        return self._through_cache(call, lambda call: self.judge.score(cipai, title, poem, call))
