"""From a title to a season, a mood and the words to build a poem on."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..allusions.themes import normalized
from ..prosody.characters import hanzi
from .language import language
from .subjects import REMOTE, Subject, cues_in, subjects, subjects_of

SEASONS, MOODS, HOURS = "春夏秋冬", "愁喜", "夜晓昼暮"
TITLE, WISH, ASIDE = 1.0, 0.9, 0.45
"""How much each source of subjects weighs."""
MAX_SUBJECTS = 4
OUT_OF_PLACE = 2.0
ANY_TITLE = "感怀"
PLACES = "山江河湖海城州楼关陵"
EMPTY_WORDS = (
    "的了在和与是我你他她们之一个有不也都很到于给着过去来那这"
    "题咏赋记次韵首其二三十万里上中下后前天日人年子时大小第"
)

Weights = dict[Subject, float]


@dataclass(frozen=True)
class Theme:
    season: str
    mood: str
    """Like the hour, empty if the title does not tell."""
    hour: str
    images: list[str]
    """The most telling first."""
    feelings: list[str]
    named: str
    """Characters of the title that stand for themselves."""

    def suits(self, word: str) -> bool:
        return _clash(word, self.season + self.mood + self.hour) < OUT_OF_PLACE


def mood_of(text: str) -> str:
    return _facet(MOODS, "", subjects_of(text))


def theme_of(title: str, rng: random.Random, wish: str = "", aside: str = "", stated: str = "") -> Theme:
    """`wish` is the user's, `aside` is a plan's wording, and `stated` holds facets already decided."""
    weights = _weights({aside: ASIDE, wish: WISH, title: TITLE})
    own, named, learned = _read(title)
    lists = [(own, 2.0), *((words, 0.35 if weights else 0.8) for words in learned[:3])]
    weights = weights or {subjects()[ANY_TITLE]: ASIDE}
    images = _interleaved([*lists, *((subject.images, weight) for subject, weight in weights.items())], rng)
    feelings = _interleaved([(subject.feelings, weight) for subject, weight in weights.items()], rng)

    mood, hour = _facet(MOODS, stated, weights), _facet(HOURS, "", weights)
    # A season that is named outweighs one that is implied: 春雪 is of spring.
    stated += "".join(cue for cue in cues_in(f"{wish} {title}") if cue[0] in SEASONS)
    season = _facet(SEASONS, stated, weights) or _likelier_season(images[:6], mood, rng)
    essential = {*own, *(subject.images[0] for subject, weight in weights.items() if weight > REMOTE)}
    images, feelings = (
        [word for word in words if word in essential or _clash(word, season + mood + hour) < OUT_OF_PLACE]
        for words in (images, [word for word in feelings if word not in images])
    )
    return Theme(season, mood, hour, images, feelings, named)


def _weights(texts: dict[str, float]) -> Weights:
    weights: Weights = {}
    for text, weight in texts.items():
        for subject, share in subjects_of(text).items():
            weights[subject] = max(weights.get(subject, 0), weight * share)
    return dict(sorted(weights.items(), key=lambda pair: -pair[1])[:MAX_SUBJECTS])


def _read(title: str) -> tuple[list[str], str, list[list[str]]]:
    """The title's classical words, its lone characters, and the words that the corpus links with them."""
    tables, cues = language(), cues_in(title)
    rest = re.split("|".join([r"\W", *(cue for cue in cues if len(cue) > 1)]), normalized(title))
    words = [word for piece in rest for word in tables.words_in(piece) if word.strip(EMPTY_WORDS)]
    lone = [char for char in hanzi("".join(rest)) if char not in EMPTY_WORDS]
    learned = [
        [word for word in found if tables.is_ci_word(word) and set(word).isdisjoint(EMPTY_WORDS)]
        for token in dict.fromkeys([*cues, *words, *(() if cues else lone)])
        if (found := tables.associations.get(token))
        # In the corpus 母 is 王母: what it learned of a cue counts only if it is of the same sense.
        and (token not in cues or len(set(found) & set(cues[token].images)) >= 2)
    ]
    # 大学 and 老师 are old words too, but not in today's sense, and no ci uses them.
    own = [w for w in (*cues, *words) if tables.is_ci_word(w) or (tables.is_word(w) and w[-1] in PLACES)]
    return own, "".join(lone), learned


def _clash(word: str, facets: str) -> float:
    """How strongly a word belongs to another season, mood or hour."""
    return sum(max(language().clashes[facet].get(part, 0) for part in (word, *word)) for facet in facets)


def _facet(axis: str, stated: str, weights: Weights) -> str:
    if decided := [facet for facet in stated if facet in axis]:
        return decided[0]
    votes = {facet: sum(weight for it, weight in weights.items() if facet in it.facets) for facet in axis}
    return max(filter(votes.__getitem__, axis), key=votes.__getitem__, default="")


def _likelier_season(images: list[str], mood: str, rng: random.Random) -> str:
    """Most ci are of spring or autumn, and the sad ones more often of autumn."""
    autumn = sum(_clash(word, "春") - _clash(word, "秋") for word in images) + rng.uniform(-1, 1)
    return "秋" if autumn + {"愁": 0.5, "喜": -0.5, "": 0}[mood] > 0 else "春"


def _interleaved(lists: Sequence[tuple[Sequence[str], float]], rng: random.Random) -> list[str]:
    """Heavier lists come round more often, and no two poems take the words in quite the same order."""
    turns = [
        ((place + 1) * rng.uniform(0.4, 1.6) / weight, word)
        for words, weight in lists
        for place, word in enumerate(words)
    ]
    return list(dict.fromkeys(word for _, word in sorted(turns)))
