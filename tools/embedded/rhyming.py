"""Which characters a rhyme book allows where, and which rhyme group suits a poem."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from ..prosody.rhyme_books import rhyme_book
from ..prosody.template import EITHER, LEVEL, OBLIQUE, Template
from .language import WORD, Floats, in_most_fonts, language

USUAL_READING = 0.3
"""A rarer reading satisfies the checker, but a reader hears the usual one."""
RHYMED = 3
"""How often ci must have rhymed on a character."""
RHYME_CHOICE = 70
WORDS_PER_RHYME = 3


def rhymes_in(book: str, char: str, tone: str, group: str) -> bool:
    readings = rhyme_book(book).readings(char)
    return any(tone in (reading.tone, EITHER) and reading.group == group for reading in readings)


@cache
def allowed(book: str, alphabet: str, tone: str, group: str | None) -> Floats:
    """0 for each character of the alphabet that has this tone and rhyme, and minus infinity for the rest."""
    sounds = rhyme_book(book)
    ids = range(1, len(alphabet))
    if group is not None:
        words = sounds.common_words(group, LEVEL if tone == EITHER else tone)
        ids = filter(None, language().ids(words))
    mask = np.full(len(alphabet), -np.inf, np.float32)
    for number in (number for number in ids if in_most_fonts(alphabet[number])):
        readings = sounds.readings(alphabet[number])
        fitting = [r.share for r in readings if tone in (r.tone, EITHER) and group in (r.group, None)]
        if sum(fitting) >= USUAL_READING and (group is None or language().rhyme_uses[number] >= RHYMED):
            mask[number] = 0
    return mask


@cache
def rhyme_words(book: str, group: str, tone: str) -> list[int]:
    """The group's commonest rhymes, as numbers in the alphabet."""
    mask = allowed(book, language().alphabet, tone, group)
    common = language().ids(rhyme_book(book).common_words(group, LEVEL if tone == EITHER else tone))
    return [number for number in common if mask[number] == 0][:RHYME_CHOICE]


@cache
def run_up(book: str, group: str, tone: str) -> Floats:
    """Log odds for the character before a rhyme: how many of the group's words it can go on to."""
    onward = (language().pairs[:, rhyme_words(book, group, tone)] >= WORD - 1).sum(axis=1)
    return np.log((onward + 0.3) / 6).clip(max=0).astype(np.float32)


def rhyme_class(book: str, group: str, tone: str, rng: random.Random) -> int:
    """The rhyme that the language model is told to expect. Its classes are narrower than a book's groups."""
    words = rhyme_words(book, group, tone)[:12]
    return int(language().rhyme_classes[rng.choice(words)]) if words else 0


def choose_groups(
    template: Template,
    book: str,
    liking: Floats,
    keywords: Sequence[str],
    rng: random.Random,
    settled: Mapping[int, str] | None = None,
) -> dict[int, str]:
    """A group for each rhyme set: one with many common words that the theme likes, and none twice."""
    groups = dict(settled or {})
    for number, (members, _) in template.grid.rhyme_sets.items():
        if number in groups or not members:
            continue
        needs = Counter(template.lines[index].tones[-1] for index in members)
        merit = {
            group: _merit(book, group, needs, liking, keywords) + rng.gauss(0, 0.35)
            for group in rhyme_book(book).groups
        }
        for group in groups.values():
            merit[group] -= 3
        if template.prefers_entering and book in ("cilin", "pingshui"):
            for group in merit:
                merit[group] += 3 * _is_entering(book, group)
        groups[number] = max(merit, key=merit.__getitem__)
    return groups


def _merit(book: str, group: str, needs: Counter[str], liking: Floats, keywords: Sequence[str]) -> float:
    merit = 0.0
    for tone, count in needs.items():
        words = rhyme_words(book, group, tone)
        if len(words) < WORDS_PER_RHYME * count:
            return -100.0 + len(words)
        # A rhyme word is used once, so it is the spread of good words that counts, not the best one.
        appeal = np.exp(0.5 * liking[words]) * language().rhyme_uses[words] ** 0.5
        ending = sum(rhymes_in(book, word[-1], tone, group) for word in keywords)
        merit += (1.2 * float(np.log1p(appeal.sum())) + 0.15 * min(ending, 3)) * count / needs.total()
    return merit


def _is_entering(book: str, group: str) -> bool:
    commonest = rhyme_book(book).common_words(group, OBLIQUE)[:1]
    return bool(commonest) and not rhyme_book(book).common_words(group, LEVEL)
