"""The checker's findings on whatever a model sent."""

from collections.abc import Sequence

from ...state.errors import InputError
from ...state.limits import MAX_POEM_CHARS
from ...state.poem import Form
from ..prosody import CheckResult, Fault, check, resolve_tune
from ..prosody.rhyme_books import rhyme_book as load_rhyme_book

KEPT_OF_NO_POEM = 200
MAX_FAULTS = 60
LONGEST_REPLY = 20 * MAX_POEM_CHARS
"""A longer one has run away, and looking for a poem in it would take seconds."""


def checked(text: str, cipai: str, rhyme_book: str) -> CheckResult | None:
    """None if the text holds no poem, or one past the limit. A wrong tune or book is still an InputError."""
    cipai, rhyme_book = resolve_tune(cipai), load_rhyme_book(rhyme_book).name
    try:
        return check(text, cipai, rhyme_book, strict=True) if len(text) <= LONGEST_REPLY else None
    except InputError:
        return None


def as_form(result: CheckResult | None, text: str) -> Form:
    if result is not None:
        return Form.model_validate(result.to_dict() | {"faults": _listed(result.faults)})
    fault = Fault("length", 1, 1, "这不是一首词：没有词句，或远远长过词牌", ["只写词的正文"])
    start = "".join(filter(str.isprintable, " ".join(text[:KEPT_OF_NO_POEM].split())))
    return Form(
        text=start, structure_ok=False, tonal_score=0, rhyme_score=0, conforms=False, faults=_listed([fault])
    )


def _listed(faults: Sequence[Fault]) -> list[dict[str, object]]:
    return [fault.to_dict() for fault in faults[:MAX_FAULTS]]


def form_of(text: str, cipai: str, rhyme_book: str = "cilin") -> Form:
    """By the strict rule for poems that the product writes. No text makes it raise."""
    return as_form(checked(text, cipai, rhyme_book), text)
