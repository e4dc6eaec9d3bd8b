"""A chat model judges. A score that it did not give is never made up."""

import re
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import AliasChoices, BeforeValidator, Field

from ...state.base import Record
from ...state.call import Reply
from ...state.config import Config
from ...state.errors import ReplyError
from ...state.limits import MAX_POEM_CHARS
from ...state.verdict import Verdict
from ..metrics.judge import RULES, JudgeCase
from ..roles import Call
from .asking import ChatRole, Question
from .replies import as_line, as_position, read_objects, validated
from .variables import note, task_variables

_SCORE_KEYS = ("informativeness", "aesthetic", "信息量", "艺术性")


def _as_mark(value: Any) -> Any:
    """`"8分"` and `"8/10"` are 8, and `true` is not 1."""
    return re.sub(r"(?:/ ?10)? ?分?$", "", str(value).strip())


Mark = Annotated[float, BeforeValidator(_as_mark), Field(ge=1, le=10, allow_inf_nan=False)]
Position = Annotated[int, BeforeValidator(as_position)]


class _Marks(Record):
    informativeness: Mark = Field(validation_alias=AliasChoices("informativeness", "信息量"))
    aesthetic: Mark = Field(validation_alias=AliasChoices("aesthetic", "aesthetics", "艺术性"))
    reason: Annotated[str, BeforeValidator(as_line)] = Field(
        default="", validation_alias=AliasChoices("reason", "理由")
    )

    def verdict(self, rank: int | None = None) -> Verdict:
        return Verdict(
            informativeness=self.informativeness,
            aesthetic=self.aesthetic,
            reason=note(self.reason),
            rank=rank,
        )


class _RankedMarks(_Marks):
    id: Position = Field(validation_alias=AliasChoices("id", "编号"))
    rank: Position = Field(validation_alias=AliasChoices("rank", "名次"))


class ChatJudge(ChatRole):
    def rank(self, cipai: str, title: str, poems: Sequence[str], call: Call) -> list[Verdict]:
        return self.ask(ranking(JudgeCase(cipai=cipai, title=title, poems=list(poems)), self.config), call)

    def score(self, cipai: str, title: str, poem: str, call: Call) -> Verdict:
        return self.ask(scoring(cipai, title, poem), call)


def ranking(case: JudgeCase, config: Config) -> Question[list[Verdict]]:
    def read(reply: Reply) -> list[Verdict]:
        rows = [validated(_RankedMarks, row) for row in read_objects(reply, *_SCORE_KEYS)]
        rows.sort(key=lambda row: row.id)
        if [row.id for row in rows] != list(range(1, len(case.poems) + 1)):
            raise ReplyError(f"每首词须恰好有一项，id 为 1 到 {len(case.poems)}。")
        return [row.verdict(row.rank) for row in rows]

    poems = [poem[:MAX_POEM_CHARS] for poem in case.poems]
    variables = task_variables(case.cipai, case.title) | {"poems": poems}
    return Question("judge.rank.jinja", variables, read, case, RULES)


def scoring(cipai: str, title: str, poem: str) -> Question[Verdict]:
    variables = task_variables(cipai, title) | {"poem": poem[:MAX_POEM_CHARS]}
    return Question("judge.score.jinja", variables, read_verdict)


def read_verdict(reply: Reply) -> Verdict:
    return validated(_Marks, read_objects(reply, *_SCORE_KEYS)[-1]).verdict()
