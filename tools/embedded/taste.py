"""From a brief to what the search likes and shuns, and the words it is given to work with."""

import random
import re
from functools import cache
from typing import TypeVar

import numpy as np

from ...state.brief import Brief, PoolAllusion
from ..prosody.characters import HANZI, fold, hanzi
from .advice import Advice, advice_from
from .cues import MAX_KEYWORD
from .language import Floats, in_most_fonts, language
from .network import network
from .outline import Material
from .search import Taste
from .theme import SEASONS, Theme, mood_of, theme_of

T = TypeVar("T")

TOPIC_WORDS, ALLUSIONS_TRIED = 5, 6
FOCUS = 0.4
"""The topic's pull, over and above what the model learned to give it."""
FRESHNESS = 0.15
"""The share of a character's rarity that is forgiven. Left alone, a search writes only 不知 and 何处."""
RAREST = 9.0
WHIM = 0.3
SHUNNED, SHARE_SHUNNED = -3.0, 0.12
"""Each draft shuns a few characters of its own, or every search would find the same likeliest line."""
NAMED, ON_THEME, FAVOURED, DOUBTED, CLASHING, LAST_POEM = 1.0, 0.6, 1.5, -2.0, -1.3, -1.0
LYRICISM, RESERVED, FILLER = 0.5, -2.0, -2.5
FILLERS = "二四五六七八九十百公翁侬我尔汝者也矣哉耳"
"""Numbers, persons and particles fit anywhere, so a search reaches for them when it has nothing to say."""
KEYWORD_COST = 1.5
SHARE_USED = 0.7


def prepare(brief: Brief, rng: random.Random) -> tuple[Taste, Material]:
    plan = brief.intention
    advice = advice_from(brief.memory, plan.seed if plan else "")
    stated = aside = ""
    if plan:
        stated = "".join(re.findall(f"[{SEASONS}]", fold(plan.season))) + mood_of(plan.mood)
        aside = f"{plan.theme}。{plan.scene}" if plan.source == "model" else ""
    theme = theme_of(brief.title, rng, advice.wanted, aside, stated)
    material = _material(brief, theme, advice, rng)
    return _taste(brief, theme, advice, material, rng), material


def _material(brief: Brief, theme: Theme, advice: Advice, rng: random.Random) -> Material:
    def usable(words: list[str]) -> list[str]:
        return [
            word
            for word in filter(advice.allows, words)
            if 0 < len(word) <= MAX_KEYWORD and in_most_fonts(word)
        ]

    def in_season(words: list[str]) -> list[str]:
        return [word for word in usable(words) if theme.suits(word)]

    def some(words: list[str], always: int) -> list[str]:
        """So that drafts on one title do not all use the same words."""
        return words[:always] + [word for word in words[always:] if rng.random() < SHARE_USED]

    def shuffled(items: list[T]) -> list[T]:
        """The best stay near the front."""
        places = sorted(range(len(items)), key=lambda place: (place + 2) * rng.uniform(0.5, 1.5))
        return [items[place] for place in places]

    images, favoured = some(usable(theme.images), always=3), in_season(advice.favoured)
    allusions = [forms for each in brief.allusions[:ALLUSIONS_TRIED] if (forms := in_season(_forms(each)))]
    return Material(
        shuffled(images),
        some(usable(theme.feelings), always=1),
        shuffled(favoured),
        shuffled(allusions),
    )


def _forms(allusion: PoolAllusion) -> list[str]:
    """A phrase carries its own sense. A bare name can be built on only if the corpus shows how."""
    forms = [fold(hanzi(form)) for form in allusion.forms]
    return sorted(forms, key=lambda form: (len(form) < 3, not language().is_word(form)))


@cache
def _clashing(facets: str) -> tuple[Floats, dict[str, float]]:
    """Log odds against the characters, and the words, of another season, mood or hour."""
    tables, words = language(), {}
    characters = np.zeros(len(tables.alphabet), np.float32)
    for facet in facets:
        for token, strength in tables.clashes[facet].items():
            if len(token) == 1:
                characters[tables.ids(token)] += CLASHING * strength
            else:
                words[token] = words.get(token, 0) + CLASHING * strength
    return characters, words


def _taste(brief: Brief, theme: Theme, advice: Advice, material: Material, rng: random.Random) -> Taste:
    tables = language()
    topic_words = [*material.images[: TOPIC_WORDS - 1], *material.feelings[:1]]
    topic = network().topic(tables.ids("".join(topic_words)))
    chance, size = np.random.default_rng(rng.getrandbits(64)), len(tables.alphabet)
    whims = chance.normal(0, WHIM, size) + SHUNNED * (chance.random(size) < SHARE_SHUNNED)
    leaning = network().leaning(topic)
    liking = FRESHNESS * tables.rarity.clip(max=RAREST) + FOCUS * (leaning - leaning[:500].mean()) + whims
    liking = (liking + LYRICISM * tables.lyricism).astype(np.float32)
    liking[tables.ids(FILLERS)] += FILLER
    # The topic pulls towards its characters in any sense: 赤壁 would bring 赤城, and then be a repeat.
    liking[tables.ids("".join(topic_words))] += RESERVED
    liking[tables.ids(theme.named)] += NAMED

    clashing, pairs = _clashing(theme.season + theme.mood + theme.hour)
    liking += clashing * tables.favouring(theme.named, 1)
    last_lines = re.findall(f"[{HANZI}]+", fold(brief.last_poem.text)) if brief.last_poem else []
    pairs = pairs | {
        word: pairs.get(word, 0) + LAST_POEM for line in last_lines for word in tables.words_in(line)
    }
    pairs |= dict.fromkeys([*material.images, *material.feelings], ON_THEME)
    pairs |= dict.fromkeys(advice.doubted, DOUBTED) | dict.fromkeys(material.favoured, FAVOURED)

    liking[tables.ids("".join(word for word in advice.banned if len(word) == 1))] = -np.inf
    rhyme_liking = np.zeros_like(liking)
    rhyme_liking[tables.ids(advice.no_rhymes)] = -np.inf
    banned = (*advice.banned, *(line for line in last_lines if len(line) > 3))
    return Taste(topic, liking, rhyme_liking, pairs, banned, keyword_cost=KEYWORD_COST)
