"""Rhyme groups offered to the poet, who knows a rhyme book far less well than the checker does."""

import random
from collections import defaultdict
from functools import cache

from ...state.base import Json
from ..prosody import Template
from ..prosody.rhyme_books import RhymeBook
from ..prosody.template import LEVEL, OBLIQUE

WORDS = 24
MIN_OFFERS = 3


def rhyme_offers(template: Template, book: RhymeBook, seed: int) -> list[Json]:
    """Each draft of a round is offered other groups, so that they do not all end on the same words."""
    tones_of_set: dict[int, set[str]] = defaultdict(set)
    for line in template.lines:
        if line.rhyme is not None and not line.rhyme_optional:
            tones_of_set[line.rhyme].add(LEVEL if line.tones[-1] == LEVEL else OBLIQUE)
    needs = [tuple(sorted(tones, reverse=True)) for tones in tones_of_set.values()]
    rng, offers = random.Random(seed), []
    for tones in dict.fromkeys(needs):
        groups = [g for g in book.groups if all(len(_sure_words(book, g, tone)) == WORDS for tone in tones)]
        if template.prefers_entering and book.name == "cilin":
            # Only the entering-tone groups of this book have no level words.
            groups = [group for group in groups if not book.common_words(group, LEVEL)] or groups
        for group in rng.sample(groups, min(len(groups), max(MIN_OFFERS, needs.count(tones) + 1))):
            offers += [{"group": group, "tone": t, "words": _sure_words(book, group, t)} for t in tones]
    return offers


@cache
def _sure_words(book: RhymeBook, group: str, tone: str) -> str:
    """A word that is read another way too would mislead."""
    words = book.common_words(group, tone)
    sure = (word for word in words if all(r.tone == tone and r.group == group for r in book.readings(word)))
    return "".join(sure)[:WORDS]
