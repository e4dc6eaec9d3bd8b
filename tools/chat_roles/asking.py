"""Putting a question to a model, and sending back a reply that breaks its role's rules."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from ...state.base import Json
from ...state.call import Message, Reply
from ...state.config import Config
from ...state.errors import ReplyError
from ..metrics import Rule, violations
from ..roles import Call, ChatModel
from .prompts import Prompts, load_prompts

Output = TypeVar("Output")

TRIES = 2
MAX_ECHO_CHARS = 4_000


@dataclass(frozen=True)
class Question(Generic[Output]):
    """`read` raises ReplyError for a reply of the wrong shape, and `rules` are asked about `case`."""

    prompt_file: str
    variables: Json
    read: Callable[[Reply], Output]
    case: Any = None
    rules: Sequence[Rule[Any, Output]] = ()

    def opening(self, prompts: Prompts) -> list[Message]:
        return [Message(role="user", content=prompts.render(self.prompt_file, self.variables))]

    def accept(self, reply: Reply) -> Output:
        output = self.read(reply)
        if broken := violations(self.rules, self.case, output):
            raise ReplyError("".join(broken))
        return output


class ChatRole:
    def __init__(self, model: ChatModel, config: Config) -> None:
        self.model = model
        self.config = config
        self.prompts = load_prompts(config.prompts.dir)

    @property
    def name(self) -> str:
        return self.model.name

    def ask(self, question: Question[Output], call: Call, tries: int = TRIES) -> Output:
        messages = question.opening(self.prompts)
        attempt = 1
        while True:
            reply = call.child(f"try{attempt}").ask(self.model, messages)
            try:
                return question.accept(reply)
            except ReplyError as error:
                if attempt == tries:
                    raise ReplyError(f"{self.name} gave no usable reply: {error}", reply.text) from error
                messages = [*messages, *_sent_back(reply, str(error))]
            attempt += 1


def _sent_back(reply: Reply, reason: str) -> list[Message]:
    # Some vendors refuse an empty assistant message.
    echo = reply.text.strip()[:MAX_ECHO_CHARS] or "（空）"
    return [
        Message(role="assistant", content=echo),
        Message(role="user", content=f"这个回复不能用：{reason}\n请按原来的要求和格式，重新给出完整的回复。"),
    ]
