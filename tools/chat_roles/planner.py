"""A chat model decides what the poem is about."""

from ...state.brief import Brief, Intention
from ...state.call import Reply
from ...state.config import Config
from ..metrics.intention import PARTS, RULES, IntentionCase
from ..roles import Call
from .asking import ChatRole, Question
from .replies import as_line, read_objects
from .variables import form_variables


class ChatPlanner(ChatRole):
    def plan(self, brief: Brief, seed: str, call: Call) -> Intention:
        case = IntentionCase(brief=brief, wish=seed, max_chars=self.config.prompts.intention.max_chars)
        return self.ask(planning(case, self.config), call)


def planning(case: IntentionCase, config: Config) -> Question[Intention]:
    max_chars = case.max_chars

    def read(reply: Reply) -> Intention:
        plan = read_objects(reply, "theme", PARTS["theme"])[-1]
        parts = {part: as_line(plan.get(part, plan.get(label)))[:max_chars] for part, label in PARTS.items()}
        return Intention.model_validate(parts | {"seed": case.wish})

    variables = form_variables(case.brief) | {"wish": case.wish, "max_chars": max_chars}
    return Question("intention.jinja", variables, read, case, RULES)
