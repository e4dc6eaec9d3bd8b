"""One candidate: written, checked, mended, and written again if mending will not do."""

from dataclasses import dataclass, replace

from ...state.brief import Brief
from ...state.config import RepairSettings
from ...state.errors import ModelError, ReplyError
from ...state.poem import Edit, Form
from ..originality import copied_runs
from ..roles import Call, Poet, Reviser
from .draft import MAX_CHANGE, Draft
from .forms import as_form, checked
from .mending import mended

MAX_REWRITES = 2
NAMED_IN_FEEDBACK = 6


@dataclass(frozen=True)
class Composed:
    """`form` is the poem, and `draft` the text that `edits` made it from."""

    form: Form
    draft: Form
    edits: list[Edit]
    rewrites: int
    copied: list[str]

    @property
    def sound(self) -> bool:
        return self.form.conforms and not self.copied


def compose(brief: Brief, poet: Poet, reviser: Reviser, settings: RepairSettings, call: Call) -> Composed:
    """Raises what the first draft's call raises. After that only a VendorError can lose the work."""

    def attempt(number: int, feedback: str) -> Composed:
        text = poet.write(brief, call.child(f"draft{number}"), feedback)
        result = checked(text, brief.cipai, brief.rhyme_book)
        draft = as_form(result, text)
        unmended = Composed(draft, draft, [], 0, copied_runs(draft.text))
        if result is None or result.conforms or unmended.copied or _degenerate(draft) or not settings.enabled:
            return unmended
        repair = call.child(f"repair{number}")
        poem = mended(Draft(result, brief.rhyme_book), brief, reviser, settings.model_tries, repair)
        return replace(unmended, form=as_form(poem.result, text), edits=poem.edits)

    attempts = [attempt(1, "")]
    while settings.enabled and not attempts[-1].sound and len(attempts) <= MAX_REWRITES:
        try:
            attempts.append(attempt(len(attempts) + 1, _feedback(attempts[-1])))
        except (ModelError, ReplyError):
            break
    return replace(min(attempts, key=_shortcomings), rewrites=len(attempts) - 1)


def _degenerate(form: Form) -> bool:
    """The checker gives no score to lines that only repeat, and here they are too many to mend."""
    return form.tonal_score < 1 - MAX_CHANGE and any(fault["kind"] == "repetition" for fault in form.faults)


def _shortcomings(poem: Composed) -> tuple[bool, bool, bool, float]:
    form = poem.form
    gated = bool(poem.copied) or _degenerate(form) or not form.structure_ok
    return not poem.sound, gated, bool(poem.copied), -form.tonal_score - form.rhyme_score


def _feedback(poem: Composed) -> str:
    if poem.copied:
        runs = "」「".join(run[:20] for run in poem.copied[:NAMED_IN_FEEDBACK])
        return f"上一稿的「{runs}」出自前人，改动几个字也算抄袭。请另起炉灶，每句都用自己的话。"
    faults = "；".join(
        f"第{fault['line']}句{fault['message']}" for fault in poem.draft.faults[:NAMED_IN_FEEDBACK]
    )
    return f"上一稿毛病太多，无法修改：{faults}。请对照词谱逐句数清字数，重写一首。"
