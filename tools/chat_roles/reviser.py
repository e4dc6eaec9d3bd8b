"""A chat model rewords the lines that the checker named."""

from collections.abc import Sequence
from dataclasses import asdict

from ...state.brief import Brief
from ...state.call import Reply
from ...state.config import Config
from ...state.limits import MAX_POEM_CHARS
from ...state.poem import LineEdit
from ..critic import Suggestion
from ..metrics.reviser import RULES, ReviserCase
from ..roles import Call
from .asking import ChatRole, Question
from .replies import as_line, as_position, read_objects, validated
from .variables import book_variables


class ChatReviser(ChatRole):
    def revise(
        self, brief: Brief, lines: Sequence[str], suggestions: Sequence[Suggestion], call: Call
    ) -> list[LineEdit]:
        case = ReviserCase(brief=brief, lines=list(lines), suggestions=list(suggestions))
        return self.ask(revising(case, self.config), call)


def revising(case: ReviserCase, config: Config) -> Question[list[LineEdit]]:
    """The draft may be in any variant of its tune, so each suggestion carries its own line's pattern."""
    variables = book_variables(case.brief) | {
        "lines": case.lines,
        "suggestions": [asdict(suggestion) for suggestion in case.suggestions],
    }
    return Question("reviser.jinja", variables, read_edits, case, RULES)


def read_edits(reply: Reply) -> list[LineEdit]:
    return [
        validated(LineEdit, {"line": as_position(row["line"]), "text": _bare(as_line(row.get("text")))})
        for row in read_objects(reply, "line")
    ]


def _bare(line: str) -> str:
    return line[:MAX_POEM_CHARS].strip("，。、；！？,.;!?「」“” ")
