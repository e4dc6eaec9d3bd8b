"""A chat model writes a draft. Its faults of form are left to the repair loop."""

from contextlib import suppress
from typing import Any

from ...state.brief import Brief, Intention
from ...state.call import Reply
from ...state.config import Config
from ...state.errors import ReplyError
from ...state.limits import MAX_POEM_CHARS
from ..metrics.intention import PARTS
from ..metrics.poet import PoetCase, holds_a_poem
from ..prosody import writing_template
from ..prosody.rhyme_books import rhyme_book
from ..roles import Call
from .asking import ChatRole, Question
from .replies import objects_with, read_json
from .rhyme_offers import rhyme_offers
from .variables import form_variables, memory_variables, note

_POEM_KEYS = ("poem", "text", "content", "stanzas", "lines", "正文", "词", "ci")


class ChatPoet(ChatRole):
    def write(self, brief: Brief, call: Call, feedback: str = "") -> str:
        return self.ask(writing(PoetCase(brief=brief, feedback=feedback, seed=call.seed), self.config), call)


def writing(case: PoetCase, config: Config) -> Question[str]:
    brief, settings = case.brief, config.memory_settings
    allusions = [
        {
            "name": note(allusion.name),
            "forms": [note(form) for form in allusion.forms[: settings.prompt_allusion_forms_per_item]],
            "source": note(allusion.source),
            "meaning": note(allusion.meaning),
        }
        for allusion in brief.allusions[: settings.prompt_allusion_items]
    ]
    intention, last = brief.intention, brief.last_poem
    variables = {
        **form_variables(brief),
        **memory_variables(brief, settings),
        "intention": _key_points(intention)[: config.prompts.intention.max_chars] if intention else "",
        "rhyme_guidance": [note(advice) for advice in intention.rhyme_guidance] if intention else [],
        "rhyme_offers": rhyme_offers(writing_template(brief.cipai), rhyme_book(brief.rhyme_book), case.seed),
        "allusions": allusions,
        "last_poem": last and last.to_json() | {"rhyme_feedback": note(last.rhyme_feedback)},
        "feedback": case.feedback[:MAX_POEM_CHARS],
    }
    return Question(f"poet.{config.prompts.profile}.jinja", variables, read_poem, case, [holds_a_poem])


def read_poem(reply: Reply) -> str:
    with suppress(ReplyError):
        for wrapper in objects_with(_POEM_KEYS, read_json(reply)):
            return _joined(next(wrapper[key] for key in _POEM_KEYS if key in wrapper))
    return reply.text.strip()


def _joined(poem: Any) -> str:
    if isinstance(poem, dict):
        poem = next((poem[key] for key in _POEM_KEYS if key in poem), list(poem.values()))
    return "\n".join(map(_joined, poem)) if isinstance(poem, list) else str(poem).strip()


def _key_points(intention: Intention) -> str:
    """The user's own wish comes first, so that it is the last to be cut."""
    points = {"作者的心愿": intention.seed} | {
        label: getattr(intention, part) for part, label in PARTS.items()
    }
    return "\n".join(f"- {label}：{text}" for label, text in points.items() if text)
