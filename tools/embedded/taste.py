"""From a brief to what the search likes and shuns, and the words it is given to work with."""

import random
import re

import numpy as np

from ...state.brief import Brief
from ..prosody.characters import HANZI, fold, hanzi
from .advice import Advice, advice_allows, advice_from
from .cues import MAX_KEYWORD
from .language import language
from .network import network
from .outline import Material
from .search import Taste
from .theme import SEASONS, Theme, mood_of, theme_of

TOPIC_WORDS = 5
FRESHNESS = 0.25
"""The share of a character's rarity that is forgiven. Left alone, a search writes only 不知 and 何处."""
RAREST = 9.0
WHIM = 0.45
NAMED, ON_THEME, FAVOURED, DOUBTED, CLASHING, LAST_POEM = 1.2, 1.2, 1.5, -2.0, -1.3, -1.0
KEYWORD_COST = 1.5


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
        return [word for word in words if 0 < len(word) <= MAX_KEYWORD and advice_allows(advice, word)]

    def in_season(words: list[str]) -> list[str]:
        return [word for word in usable(words) if theme.clash(word) < 2]

    def shuffled(count: int) -> list[int]:
        return sorted(range(count), key=lambda place: (place + 2) * rng.uniform(0.5, 1.5))

    favoured = in_season(advice.favoured)
    allusions = [
        forms
        for allusion in brief.allusions
        if (forms := in_season([fold(hanzi(form)) for form in allusion.forms]))
    ]
    return Material(
        usable(theme.images),
        usable(theme.feelings),
        [favoured[place] for place in shuffled(len(favoured))],
        [allusions[place] for place in shuffled(len(allusions))],
    )


def _taste(brief: Brief, theme: Theme, advice: Advice, material: Material, rng: random.Random) -> Taste:
    tables = language()
    topic = network().topic(
        tables.ids("".join([*material.images[: TOPIC_WORDS - 1], *material.feelings[:1]]))
    )
    whims = np.random.default_rng(rng.getrandbits(64)).normal(0, WHIM, len(tables.alphabet))
    liking = (FRESHNESS * tables.rarity.clip(max=RAREST) + whims).astype(np.float32)
    liking[tables.ids(theme.named)] += NAMED

    pairs: dict[str, float] = {}
    for facet in theme.season + theme.mood + theme.hour:
        for token, strength in tables.clashes[facet].items():
            if len(token) == 2:
                pairs[token] = pairs.get(token, 0) + CLASHING * strength
            elif token not in theme.named:
                liking[tables.ids(token)] += CLASHING * strength
    last_lines = re.findall(f"[{HANZI}]+", fold(brief.last_poem.text)) if brief.last_poem else []
    pairs |= {word: pairs.get(word, 0) + LAST_POEM for line in last_lines for word in tables.words_in(line)}
    pairs |= dict.fromkeys([*material.images, *material.feelings], ON_THEME)
    pairs |= dict.fromkeys(advice.doubted, DOUBTED) | dict.fromkeys(material.favoured, FAVOURED)

    liking[tables.ids("".join(word for word in advice.banned if len(word) == 1))] = -np.inf
    rhyme_liking = np.zeros_like(liking)
    rhyme_liking[tables.ids(advice.no_rhymes)] = -np.inf
    banned = (*advice.banned, *(line for line in last_lines if len(line) > 3))
    return Taste(topic, liking, rhyme_liking, pairs, banned, keyword_cost=KEYWORD_COST)
