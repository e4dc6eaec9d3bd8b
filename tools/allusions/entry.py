"""An allusion, and the terms that lead to it in the graph."""

from typing import Any, NamedTuple, Self

from ..prosody.characters import fold

MOODS = ("喜悦", "哀伤", "豪壮", "闲淡", "讽刺", "缠绵", "感慨", "清雅")
ABOUT, INVOLVES, WRITTEN_AS = "ABOUT", "INVOLVES", "WRITTEN_AS"
MAX_TERM_CHARS = 12
# Editions write these for one another, though dictionaries keep them apart.
_INTERCHANGED = {"鲙": "脍", "沈": "沉", "翦": "剪", "着": "著"}


class Link(NamedTuple):
    relation: str
    label: str
    weight: float


class Allusion(NamedTuple):
    name: str
    forms: tuple[str, ...]
    """What poets write, commonest first."""
    source: str = ""
    story: str = ""
    meaning: str = ""
    people: tuple[str, ...] = ()
    themes: tuple[str, ...] = ()
    """The main theme first."""
    mood: str = ""
    poems: int = 0
    """How many ci of the corpus use it."""
    literal: tuple[str, ...] = ()
    """Longer words that hold a form without alluding."""

    @classmethod
    def from_json(cls, row: dict[str, Any]) -> Self:
        fields: Any = {key: tuple(value) if isinstance(value, list) else value for key, value in row.items()}
        return cls(**fields)

    def links(self) -> dict[str, Link]:
        """By term. A word that is, say, both a person and a form links once."""
        links = [
            *(Link(WRITTEN_AS, form, 1.0) for form in self.forms),
            *(Link(INVOLVES, person, 1.5 if person in self.forms else 1.0) for person in self.people),
            Link(WRITTEN_AS, self.name, 3.0),
            *(Link(ABOUT, theme, fading(place)) for place, theme in enumerate(self.themes)),
        ]
        return {term(link.label): link for link in links}


def spelling(text: str) -> str:
    """One spelling of a text, of the same length."""
    text = fold(text)
    for variant, usual in _INTERCHANGED.items():
        text = text.replace(variant, usual)
    return text


def term(text: str) -> str:
    return spelling(text).lower()


def fading(place: int) -> float:
    """The weight of a theme by its place in a list that has the main theme first."""
    return 2 / (2 + place)
