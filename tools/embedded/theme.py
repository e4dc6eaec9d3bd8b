"""From a title to a season, a mood and the words to build a poem on."""

import random
import re
from collections import Counter
from dataclasses import dataclass
from functools import cache

from ...data import DATA_DIR
from ..allusions.scanner import Scanner
from ..allusions.themes import normalized, themes_of
from ..prosody.characters import hanzi
from .language import language

SUBJECTS_PATH = DATA_DIR / "embedded" / "poet_subjects.txt"
SEASONS, MOODS, HOURS = "春夏秋冬", "愁喜", "夜昼"
SINGLE_CHARACTER, REMOTE, ASIDE = 0.75, 0.6, 0.45
"""The weights of a cue of one character, of a theme reached through the allusions', and of a plan's word."""
MAX_SUBJECTS = 4
FUNCTION_WORDS = set(
    "的了在和与是我你他她们之一个有不也都很到于题咏赋记次韵首其二三里上中下后前天日人年子时大小第"
)
ANY_TITLE = "感怀"


@dataclass(frozen=True)
class Subject:
    name: str
    facets: str
    images: tuple[str, ...]
    feelings: tuple[str, ...]


@dataclass(frozen=True)
class Theme:
    subjects: list[str]
    season: str
    mood: str
    """愁, 喜, or empty for neither."""
    hour: str
    images: list[str]
    """The most telling first."""
    feelings: list[str]
    named: str
    """The title's own characters, less those that say nothing."""

    def clash(self, word: str) -> float:
        """How strongly a word belongs to another season, mood or hour."""
        return _clash(word, self.season + self.mood + self.hour)


@cache
def subjects() -> dict[str, Subject]:
    """By cue."""
    table = {}
    for row in SUBJECTS_PATH.read_text("utf-8").splitlines():
        if not row.startswith("#"):
            (name,), facets, cues, images, feelings = (cell.split() for cell in row.split("|"))
            subject = Subject(name, "".join(facets), tuple(images), tuple(feelings))
            table |= dict.fromkeys([name, *cues], subject)
    return table


@cache
def _scanner() -> Scanner[Subject]:
    return Scanner(
        {f" {cue} " if cue.isascii() else normalized(cue): found for cue, found in subjects().items()}
    )


def _cues_in(text: str) -> dict[str, Subject]:
    spaced = re.sub("[a-z0-9]+", r" \g<0> ", normalized(text))
    return {spaced[start:end].strip(): subject for start, end, subject in _scanner().scan(spaced)}


def _weighed(title: str, wish: str, aside: str) -> list[tuple[Subject, float]]:
    weights: dict[Subject, float] = {}
    for text, weight in ((title, 1.0), (wish, 0.9), (aside, ASIDE)):
        found = [
            (subject, SINGLE_CHARACTER if len(cue) == 1 else 1) for cue, subject in _cues_in(text).items()
        ]
        if all(share < 1 for _, share in found):
            found += [
                (subject, REMOTE) for name, _ in themes_of(text)[:1] for subject in _cues_in(name).values()
            ]
        for subject, share in found:
            weights[subject] = max(weights.get(subject, 0), weight * share)
    return sorted(weights.items(), key=lambda pair: -pair[1])[:MAX_SUBJECTS]


def _clash(word: str, facets: str) -> float:
    return sum(max(language().clashes[facet].get(part, 0) for part in (word, *word)) for facet in facets)


def _facet(axis: str, stated: str, weighed: list[tuple[Subject, float]]) -> str:
    votes: Counter[str] = Counter()
    for subject, weight in weighed:
        votes.update({facet: round(100 * weight) for facet in subject.facets if facet in axis})
    return next((facet for facet in stated if facet in axis), None) or max(
        votes, key=votes.__getitem__, default=""
    )


def mood_of(text: str) -> str:
    return _facet(MOODS, "", _weighed(text, "", ""))


def theme_of(title: str, rng: random.Random, wish: str = "", aside: str = "", stated: str = "") -> Theme:
    """`wish` is the user's, `aside` is a plan's wording, and `stated` holds facets that are already decided."""
    tables, text = language(), hanzi(normalized(title))
    weighed = _weighed(title, wish, aside)
    cues = _cues_in(title)
    own = [
        word
        for piece in re.split("|".join(["\\W", *filter(lambda cue: len(cue) > 1, cues)]), normalized(title))
        for word in tables.words_in(piece)
    ]
    own = [cue for cue in cues if tables.is_word(cue)] + [
        word for word in own if not FUNCTION_WORDS.issuperset(word)
    ]
    unread = [char for char in text if char not in FUNCTION_WORDS and not any(char in cue for cue in cues)]

    lists = [(own, 2.0), (tables.words_in(hanzi(normalized(wish)))[:4], 0.8)]
    lists += [(list(subject.images), weight) for subject, weight in weighed]
    learned = [
        tables.associations[token][:6]
        for token in (*own, *unread)
        if token in tables.associations and token not in cues
    ]
    lists += [(words, 0.3 if weighed else 0.7) for words in learned[:3]]
    weighed = weighed or [(subjects()[ANY_TITLE], REMOTE)]
    lists.append((list(weighed[0][0].images), 0.3))
    images = _interleaved(lists, rng)

    seasonal = [
        (subject, 2 * weight if cue in SEASONS or subject.name[0] in SEASONS else weight)
        for cue, subject in cues.items()
        for other, weight in weighed
        if other is subject
    ]
    season = _facet(SEASONS, stated, seasonal + weighed)
    mood, hour = _facet(MOODS, stated, weighed), _facet(HOURS, "", weighed)
    season = season or min(
        "春秋",
        key=lambda facet: (
            sum(_clash(word, facet) for word in images[:6])
            + 2 * rng.random()
            - 0.6 * (facet + mood in ("春喜", "秋愁"))
        ),
    )
    essential = {*own, *(subject.images[0] for subject, weight in weighed if weight > REMOTE)}
    images = [word for word in images if word in essential or _clash(word, season + mood + hour) < 2]
    feelings = _interleaved([(list(subject.feelings), weight) for subject, weight in weighed], rng)
    feelings = [word for word in feelings if word not in images and _clash(word, season + mood) < 2]
    named = "".join(
        char for char in text if char in cues or char in unread or any(char in word for word in own)
    )
    return Theme([subject.name for subject, _ in weighed], season, mood, hour, images, feelings, named)


def _interleaved(lists: list[tuple[list[str], float]], rng: random.Random) -> list[str]:
    """Heavier lists come round more often, and no two poems take the words in quite the same order."""
    turns = [
        ((place + 1) * rng.uniform(0.6, 1.4) / weight, word)
        for words, weight in lists
        for place, word in enumerate(words)
    ]
    return list(dict.fromkeys(word for _, word in sorted(turns)))
