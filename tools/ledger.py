"""Every model call of a run goes through here, to be capped, recorded, and never paid for twice."""

import hashlib
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import orjson

from ..state.call import Message, Reply, Usage
from ..state.errors import BudgetError, ModelError, RunError
from .models.budget import Budget
from .roles import ChatModel
from .storage.replies import Exchange, Replies

Script = Mapping[str, int]
"""For a replay: each stage, and the record that holds its replies."""


def usage_of(exchange: Exchange) -> Usage:
    if exchange.outcome == "over_budget":
        return Usage(refused=1)
    return Usage(calls=1, **{key: exchange.reply[key] for key in ("input_tokens", "output_tokens", "cost")})


@dataclass
class Ledger:
    run_id: str
    budget: Budget = field(default_factory=Budget)
    replies: Replies | None = None
    script: Script | None = None
    cancelled: threading.Event | None = None
    exchanges: list[Exchange] = field(default_factory=list)

    @property
    def usage(self) -> Usage:
        return Usage.total(map(usage_of, self.exchanges))

    def send(self, key: str, model: ChatModel, messages: Sequence[Message]) -> Reply:
        if self.cancelled and self.cancelled.is_set():
            raise RunError("the run was cancelled")
        prompt_hash = hashlib.blake2b(orjson.dumps(list(messages)), digest_size=12).hexdigest()
        question = Exchange(key, model.name, prompt_hash, "failed", {})
        exchange = self._already_answered(question)
        if exchange is None:
            exchange = self._ask(question, model, messages) if self.script is None else self._recite(question)
            if self.replies:
                self.replies.save(self.run_id, exchange, paid=self.script is None)
        self.exchanges.append(exchange)
        reply = Reply.model_validate(exchange.reply)
        if exchange.outcome == "over_budget":
            raise BudgetError(reply.text)
        if exchange.outcome == "failed":
            raise ModelError(reply.text)
        return reply

    def _already_answered(self, question: Exchange) -> Exchange | None:
        wanted = (question.model, question.prompt_hash, "reply")
        loose = self.replies.loose(self.run_id, question.key) if self.replies else []
        return next((old for old in loose if (old.model, old.prompt_hash, old.outcome) == wanted), None)

    def _ask(self, question: Exchange, model: ChatModel, messages: Sequence[Message]) -> Exchange:
        try:
            reply = self.budget.complete(model, messages)
        except BudgetError as error:
            if self.budget.parent and self.budget.affords_alone(*model.estimate(messages)):
                # A cap shared with other runs must not quietly shorten this one.
                raise RunError(str(error)) from error
            return replace(question, outcome="over_budget", reply=Reply(text=str(error), cost=0).to_json())
        except ModelError as error:
            spent = {key: getattr(error, key) for key in ("input_tokens", "output_tokens", "cost")}
            return replace(question, reply=Reply(text=str(error), **spent).to_json())
        return replace(question, outcome="reply", reply=reply.to_json())

    def _recite(self, question: Exchange) -> Exchange:
        assert self.script is not None and self.replies is not None
        # The final record also holds a round that a cap cut short.
        record = self.script.get(question.key.partition("/")[0], self.script.get("final"))
        recorded = record and (
            self.replies.claimed(record, question.key) or self.replies.before_fork(record, question.key)
        )
        if not recorded:
            missing = Reply(text=f"no reply was recorded for {question.key}", cost=0)
            return replace(question, outcome="over_budget", reply=missing.to_json())
        return replace(recorded[-1], prompt_hash=question.prompt_hash)
