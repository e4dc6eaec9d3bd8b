"""The embedded planner: a season, a mood and a scene, read from the title."""

import random

from ...state.brief import Brief, Intention
from ...state.memory import Memory
from ..roles import EMBEDDED, Call
from .advice import advice_from
from .theme import theme_of

MOOD_NAMES = {"愁": "惆怅", "喜": "欢欣", "": "清远"}


class EmbeddedPlanner:
    name = EMBEDDED

    def plan(self, brief: Brief, seed: str, call: Call) -> Intention:
        return _intention(brief.title, seed, random.Random(call.seed))


def default_intention(title: str, seed: str, error: str) -> Intention:
    """The plan for a run whose planner gave none."""
    return _intention(title, seed, random.Random(title)).model_copy(
        update={"source": "fallback", "error": error}
    )


def _intention(title: str, wish: str, rng: random.Random) -> Intention:
    advice = advice_from(Memory(), wish)
    theme = theme_of(title, rng, advice.wanted)
    images, feelings = (
        [word for word in words if advice.allows(word)] for words in (theme.images, theme.feelings)
    )
    mood = MOOD_NAMES[theme.mood]
    opening, close = "、".join(images[:2]) or "眼前", "、".join(feelings[:2]) or mood
    return Intention(
        theme=title,
        mood=mood,
        season=theme.season,
        scene="、".join(images[:5]),
        arc=f"由{opening}之景起笔，转入{close}之情，结句留有余味",
        seed=wish,
        source="embedded",
    )
