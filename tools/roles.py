"""The roles of a run. Each has a chat and an embedded implementation, and nodes do not know which."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from ..state.brief import Brief, Intention
from ..state.call import Message, Reply
from ..state.memory import Proposal
from ..state.poem import Evidence, LineEdit
from ..state.verdict import Verdict
from .critic import Suggestion

EMBEDDED = "embedded"


class ChatModel(Protocol):
    @property
    def name(self) -> str: ...

    def complete(self, messages: Sequence[Message]) -> Reply:
        """Blocks, and is safe from any thread. Raises ModelError or VendorError."""
        ...

    def estimate(self, messages: Sequence[Message]) -> tuple[int, float | None]:
        """The tokens and cost to hold against a cap while this call is in flight."""
        ...


Sender = Callable[[str, ChatModel, Sequence[Message]], Reply]


def send_directly(key: str, model: ChatModel, messages: Sequence[Message]) -> Reply:
    return model.complete(messages)


@dataclass(frozen=True)
class Call:
    """One piece of work in a run. Its key names its recorded reply and fixes its randomness."""

    key: str = "call"
    run_seed: int = 0
    send: Sender = send_directly

    @property
    def seed(self) -> int:
        return int.from_bytes(hashlib.blake2b(f"{self.run_seed}/{self.key}".encode(), digest_size=7).digest())

    def child(self, name: str | int) -> "Call":
        return replace(self, key=f"{self.key}/{name}")

    def ask(self, model: ChatModel, messages: Sequence[Message]) -> Reply:
        """Ask once for each key: a further question needs a `child`."""
        return self.send(self.key, model, messages)


class Role(Protocol):
    """A role raises ModelError for no reply, and ReplyError for an unusable one."""

    @property
    def name(self) -> str: ...


class Planner(Role, Protocol):
    def plan(self, brief: Brief, seed: str, call: Call) -> Intention: ...


class Poet(Role, Protocol):
    def write(self, brief: Brief, call: Call, feedback: str = "") -> str:
        """`feedback` says why the last draft was thrown away."""
        ...


class Reviser(Role, Protocol):
    def revise(
        self, brief: Brief, lines: Sequence[str], suggestions: Sequence[Suggestion], call: Call
    ) -> list[LineEdit]: ...


class Judge(Role, Protocol):
    def rank(self, cipai: str, title: str, poems: Sequence[str], call: Call) -> list[Verdict]:
        """One verdict a poem, in the order given; the ranks are a permutation."""
        ...

    def score(self, cipai: str, title: str, poem: str, call: Call) -> Verdict: ...


class MemoryEditor(Role, Protocol):
    def propose(self, brief: Brief, evidence: Evidence, call: Call) -> Proposal: ...
