"""Which words each line of a poem is offered: the scene first, allusions in the middle, feeling last."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from ..prosody.rhyme_books import rhyme_book
from ..prosody.template import EITHER
from .frame import Frame
from .search import HOLE, Pattern

CHARACTERS_PER_KEYWORD = 8.5
FEELING_FROM = 0.55
WORDS_OFFERED, PLACES_OFFERED = 3, 2
NEXT_BEST, NO_KEYWORD = -0.8, -7.0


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
        # An allusion or a favoured word is owed from its turn on, until some line has taken it.
        self._allusion_turns = [size * (0.2 + 0.6 * turn / allusions) for turn in range(allusions)]
        self._favoured_turns = [size * (0.35 + 0.5 * turn / favoured) for turn in range(favoured)]
        self._keywords = {*material.images, *material.feelings}

    def patterns(self, index: int, text: str) -> list[Pattern]:
        """For the line after `text`."""
        blank = HOLE * len(self._frame.line(index))
        for words in self._wanted(text, len(blank)):
            if patterns := self._placed(index, words, text):
                return [*patterns, Pattern(blank, NO_KEYWORD)]
        return [Pattern(blank)]

    def _wanted(self, text: str, length: int) -> list[Sequence[str]]:
        material, middle = self._material, len(text) + length / 2
        wanted: list[Sequence[str]] = []
        unused = [forms for forms in material.allusions if not any(form in text for form in forms)]
        if sum(turn <= middle for turn in self._allusion_turns) > len(material.allusions) - len(unused):
            wanted.append([form for forms in unused for form in forms])
        if sum(turn <= middle for turn in self._favoured_turns) > sum(
            word in text for word in material.favoured
        ):
            wanted.append(material.favoured)
        if (
            sum(word in text for word in self._keywords) <= 1 + len(text) / CHARACTERS_PER_KEYWORD
            and length > 2
        ):
            late = middle > FEELING_FROM * len(self._frame.slots)
            felt = sum(word in text for word in material.feelings)
            if late and felt < 1 + len(self._frame.slots) // 45:
                wanted.append(material.feelings)
            wanted.append(material.images)
        return wanted

    def _placed(self, index: int, words: Sequence[str], text: str) -> list[Pattern]:
        patterns: list[Pattern] = []
        offered, length = 0, len(self._frame.line(index))
        for word in words:
            if set(word).isdisjoint(text) and (starts := self._starts(index, word)):
                for start in self._rng.sample(starts, min(len(starts), PLACES_OFFERED)):
                    patterns.append(Pattern((HOLE * start + word).ljust(length, HOLE), NEXT_BEST * offered))
                if (offered := offered + 1) == WORDS_OFFERED:
                    break
        return patterns

    def _starts(self, index: int, word: str) -> list[int]:
        """Where the word keeps to the line's feet, tones and rhyme."""
        slots, heard = self._frame.line(index), rhyme_book(self._frame.book).tones(word)
        starts = []
        for start, slot in enumerate(slots):
            left, covered = slot.length - slot.place, slots[start : start + len(word)]
            if len(word) == 3:
                in_step = left == 3 or (left == 5 and slot.opens_foot)
            else:
                in_step = left >= len(word) and (len(word) == 1 or slot.opens_foot)
            if (
                in_step
                and all(other.copy_of is None for other in covered)
                and all(
                    EITHER in (other.needs[0][0], tone) or other.needs[0][0] == tone
                    for other, tone in zip(covered, heard, strict=True)
                )
                and not self._frame.misfits(index, word, start)
            ):
                starts.append(start)
        return starts
