"""A user's allusions: a YAML or JSON mapping from each name to its fields."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, StringConstraints, TypeAdapter, ValidationError

from ...state.config import Section
from ...state.errors import InputError
from ..prosody.characters import fold, hanzi
from ..settings import explain, read_mapping
from .entry import MAX_TERM_CHARS, MOODS, Allusion
from .themes import themes_of


def _as_list(value: Any) -> Any:
    """A list may be typed on one line, with whatever commas the keyboard gives."""
    items = [value] if isinstance(value, str | int) else value or []
    if not isinstance(items, list) or not all(isinstance(item, str | int) for item in items):
        return value
    return list(dict.fromkeys(word for item in items for word in re.findall(r"[^\s,，、;；/]+", str(item))))


def _form(text: str) -> str:
    if hanzi(text) != text or not 2 <= len(text) <= MAX_TERM_CHARS:
        raise ValueError(f"should be 2 to {MAX_TERM_CHARS} Chinese characters")
    return text


def _mood(text: str) -> str:
    if text and fold(text) not in MOODS:
        raise ValueError(f"should be one of {', '.join(MOODS)}")
    return fold(text)


Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=40)]
Text = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=500), BeforeValidator(lambda text: text or "")
]
Words = Annotated[
    tuple[Annotated[str, StringConstraints(max_length=MAX_TERM_CHARS)], ...], BeforeValidator(_as_list)
]
Forms = Annotated[tuple[Annotated[str, AfterValidator(_form)], ...], BeforeValidator(_as_list)]


class Fields(Section):
    forms: Forms
    source: Text = ""
    story: Text = ""
    meaning: Text = ""
    people: Words = ()
    themes: Words = ()
    mood: Annotated[Text, AfterValidator(_mood)] = ""
    literal: Forms = ()


def read_allusions(path: str) -> list[Allusion]:
    try:
        entries = TypeAdapter(dict[Name, Fields]).validate_python(read_mapping(path))
    except ValidationError as error:
        raise InputError(f"{path}: {explain(error, Fields)}") from None
    if not entries:
        raise InputError(f"{path} holds no allusions")
    allusions = []
    for name, fields in entries.items():
        if not fields.forms:
            raise InputError(f"{path}: {name}.forms is empty; list the words that a poem would use")
        # A theme in the user's own words also links to the shipped theme that it suggests most.
        suggested = [theme for word in fields.themes for theme, _ in themes_of(word)[:1]]
        themes = list(dict.fromkeys([*fields.themes, *suggested]))
        allusions.append(Allusion.from_json(fields.model_dump() | {"name": name, "themes": themes}))
    return allusions
