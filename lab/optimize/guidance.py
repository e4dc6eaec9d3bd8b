"""The `guidance` block of a prompt file: the part that an optimiser may rewrite."""

import re
from dataclasses import dataclass

from ...state.base import Json
from ...state.errors import InputError
from ...tools.chat_roles.prompts import Prompts, shipped_sources

_MARK = "\ue000guidance\ue000"


@dataclass(frozen=True)
class PromptFile:
    """A file's source before the block's body, the body, and the source after it."""

    prompts: Prompts
    name: str
    head: str
    body: str
    tail: str

    @classmethod
    def of(cls, prompts: Prompts, name: str) -> "PromptFile":
        source = (shipped_sources() | prompts.overrides)[name]
        pieces, tag, open_blocks = ["", "", ""], "", []
        current = 0
        for _, kind, text in prompts.environment.lex(source):
            if kind == "block_begin" or tag:
                tag += text
                if kind != "block_end":
                    continue
                text, tag = tag, ""
                word, argument, *_ = [*re.findall(r"\w+", text), ""]
                if word == "endblock" and open_blocks.pop() == "guidance":
                    current = 2
                pieces[current] += text
                if word == "block":
                    open_blocks.append(argument)
                    current = 1 if argument == "guidance" else current
            else:
                pieces[current] += text
        return cls(prompts, name, *pieces)

    def split(self, variables: Json) -> tuple[str, str]:
        """The rendered guidance, and the prompt without it."""
        prompt = self._with_body(f"{_MARK}\n{self.body}{_MARK}").render(self.name, variables)
        if not self.tail or prompt.count(_MARK) != 2:
            raise InputError(
                f"prompt file {self.name} needs one {{% block guidance %}}, the part to optimise"
            )
        before, guidance, after = prompt.split(_MARK)
        return guidance.strip(), before + after

    def with_guidance(self, text: str) -> Prompts:
        """A model wrote the text, so it goes in as a string literal and is never run."""
        literal = text.strip().replace("\\", "\\\\").replace('"', '\\"')
        return self._with_body(f'{{{{ "{literal}" }}}}\n')

    def _with_body(self, body: str) -> Prompts:
        return Prompts(self.prompts.overrides | {self.name: self.head + body + self.tail})
