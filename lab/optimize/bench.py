"""Asking a role's questions under one prompt or another, and scoring the first replies."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from ...state.call import Message, Reply
from ...state.errors import BudgetError, ModelError, PoetError, ReplyError, RunError
from ...tools.chat_roles.asking import Question
from ...tools.chat_roles.prompts import Prompts
from ...tools.ledger import Ledger
from ...tools.metrics import LayeredMetric, Score
from ...tools.roles import ChatModel
from .split import Task

THREADS = 8


@dataclass(frozen=True)
class Item:
    """`material` is the rendered prompt without its guidance, and `poems` are the example's own."""

    task: Task
    question: Question[Any]
    material: str
    poems: Sequence[str] = ()


@dataclass(frozen=True)
class Attempt:
    """An attempt that a failed call left unscored has no score, which is not a score of zero."""

    reply: str = ""
    score: Score | None = None


@dataclass
class Line:
    """The way out for every call. DSPy swallows errors, so one that must end the work is kept."""

    ledger: Ledger
    fatal: PoetError | None = None
    last_failure: str = ""

    def send(self, key: str, model: ChatModel, messages: Sequence[Message]) -> Reply:
        self.raise_if_ended()
        try:
            return self.ledger.send(key, model, messages)
        except (BudgetError, RunError) as error:
            self.fatal = RunError(f"the optimisation stopped: {error}")
            raise self.fatal from error
        except ModelError as error:
            self.last_failure = str(error)
            raise

    def raise_if_ended(self) -> None:
        if self.fatal:
            raise self.fatal


@dataclass
class Bench:
    model: ChatModel
    metric: LayeredMetric[Any, Any]
    line: Line
    attempts: dict[str, Attempt] = field(default_factory=dict)
    """By prompt: the optimisers ask the same thing many times, and it is paid for once."""

    def attempt(self, prompts: Prompts, item: Item) -> Attempt:
        messages = item.question.opening(prompts)
        prompt = messages[0]["content"]
        if known := self.attempts.get(prompt):
            return known
        try:
            reply = self.line.send("attempt", self.model, messages)
            attempt = Attempt(reply.text, self._score(item.question, reply))
        except (ModelError, ReplyError) as error:
            self.line.last_failure = str(error)
            return Attempt()
        return self.attempts.setdefault(prompt, attempt)

    def attempt_all(self, prompts: Prompts, items: Sequence[Item]) -> list[Attempt]:
        with ThreadPoolExecutor(THREADS) as pool:
            return list(pool.map(lambda item: self.attempt(prompts, item), items))

    def _score(self, question: Question[Any], reply: Reply) -> Score:
        try:
            output = question.read(reply)
        except ReplyError as error:
            return Score(0.0, str(error))
        return self.metric(question.case, output)
