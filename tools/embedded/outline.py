"""Which words each line of a poem is offered: the scene first, allusions in the middle, feeling last."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from ..prosody.rhyme_books import rhyme_book
from .frame import Frame, agree
from .language import language
from .search import HOLE, Pattern

CHARACTERS_PER_KEYWORD = 8.5
FEELING_FROM = 0.55
WORDS_OFFERED = 3

# Log odds for or against a line, by what it is built on. A word that will not sit well still loses.
ALLUSION, FAVOURED, NEXT_BEST, NO_KEYWORD = 1.0, 3.0, -0.8, -6.0
PARALLEL = 2.0
OVERDUE = 14.0
"""What an allusion gains over a whole poem's length while no line takes it."""


@dataclass(frozen=True)
class Material:
    """Each list is best first. An allusion is its forms."""

    images: Sequence[str]
    feelings: Sequence[str]
    favoured: Sequence[str]
    allusions: Sequence[Sequence[str]]


class Outline:
    def __init__(self, frame: Frame, material: Material, rng: random.Random) -> None:
        self._frame, self._material, self._rng = frame, material, rng
        size = len(frame.slots)
        allusions = min(len(material.allusions), 1 if size < 30 else 2 if size < 80 else 3)
        favoured = min(len(material.favoured), 1 + size // 50)
        # An allusion or a favoured word is offered from its turn on, until some line has taken it.
        self._allusion_turns = [size * (0.15 + 0.5 * turn / allusions) for turn in range(allusions)]
        self._favoured_turns = [size * (0.3 + 0.5 * turn / favoured) for turn in range(favoured)]

    def patterns(self, index: int, text: str) -> list[Pattern]:
        """For the line after `text`."""
        blank = HOLE * len(self._frame.line(index))
        if self._frame.answers(index):
            opposite = map(language().answering, text[-len(blank) :])
            hints = {column: PARALLEL * (odds.clip(max=2) - 1) for column, odds in enumerate(opposite)}
            return [Pattern(blank, hints=hints)]
        middle = len(text) + len(blank) / 2
        unused = [forms for forms in self._material.allusions if not any(form in text for form in forms)]
        patterns = []
        waiting = self._allusion_turns[len(self._material.allusions) - len(unused) :]
        if waiting and waiting[0] <= middle:
            # A name alone says nothing: it needs a line with room for a verb.
            forms = [form for forms in unused for form in forms if len(form) > 2 or len(blank) > 4]
            urgency = OVERDUE * (middle - waiting[0]) / len(self._frame.slots)
            patterns += self._offered(index, forms, text, ALLUSION + urgency)
        favoured = self._material.favoured
        if sum(turn <= middle for turn in self._favoured_turns) > sum(word in text for word in favoured):
            patterns += self._offered(index, favoured, text, FAVOURED)
        on_theme = self._offered(index, self._theme_words(text, middle), text, 0) if len(blank) > 2 else []
        return [*patterns, *on_theme, Pattern(blank, NO_KEYWORD if on_theme else -1.0)]

    def _theme_words(self, text: str, middle: float) -> Sequence[str]:
        images, feelings, size = self._material.images, self._material.feelings, len(self._frame.slots)
        felt = sum(word in text for word in feelings)
        if middle > FEELING_FROM * size and felt < 1 + size // 45:
            return [*feelings, *images]
        is_due = felt + sum(word in text for word in images) <= 1 + len(text) / CHARACTERS_PER_KEYWORD
        return images if is_due else []

    def _offered(self, index: int, words: Sequence[str], text: str, merit: float) -> list[Pattern]:
        placed = filter(None, (self._placed(index, word) for word in words if set(word).isdisjoint(text)))
        best = enumerate(islice(placed, WORDS_OFFERED))
        return [pattern._replace(merit=merit + NEXT_BEST * rank) for rank, pattern in best]

    def _placed(self, index: int, word: str) -> Pattern | None:
        """The word at each of its places in one clause, since the model is told of it clause by clause."""
        slots, starts = self._frame.line(index), list(self._starts(index, word))
        if not starts:
            return None
        clause, pattern = self._rng.choice([start - slots[start].place for start in starts]), None
        for start in reversed(starts):
            if start - slots[start].place == clause:
                pattern = Pattern((HOLE * start + word).ljust(len(slots), HOLE), later=pattern)
        return pattern

    def _starts(self, index: int, word: str) -> Iterator[int]:
        """Where the word keeps to the line's feet, tones and rhyme."""
        slots, heard = self._frame.line(index), rhyme_book(self._frame.book).tones(word)
        for start, slot in enumerate(slots):
            left, covered = slot.length - slot.place, slots[start : start + len(word)]
            if len(word) == 3:
                in_step = left == 3 or (left == 5 and slot.opens_foot)
            else:
                in_step = left >= len(word) and (len(word) == 1 or slot.opens_foot)
            if (
                in_step
                and all(other.copy_of is None for other in covered)
                and all(map(agree, [other.needs[0][0] for other in covered], heard))
                and not self._frame.misfits(index, word, start)
                and (
                    not covered[-1].rhymes
                    or self._frame.choices(covered[-1])[language().ids(word)[-1]] > -np.inf
                )
            ):
                yield start
