"""A template with its rhymes chosen, as one slot for each character."""

import random
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from ..prosody.rhyme_books import UNKNOWN, rhyme_book
from ..prosody.template import EITHER, Line, Template
from .cues import COMMA, PAUSE, START, STOP, Setting, stage_of
from .language import Floats, language
from .rhyming import allowed, rhyme_class, rhymes_in, run_up

OUT_OF_PLACE = -8.0


@dataclass(slots=True)
class Slot:
    cues: tuple[int, ...]
    place: int
    """Within its clause, from 0."""
    length: int
    """Of its clause."""
    led: bool
    """The clause opens with a 领字, as one of eight characters nearly always does."""
    needs: list[tuple[str, str | None]] = field(default_factory=list)
    """The tone and rhyme group of this slot, then of those that repeat it."""
    copy_of: int | None = None
    odds: Floats | float = 0.0
    """What the place itself asks for: a 领字, a cry, or a way into the rhyme."""

    @property
    def rhymes(self) -> bool:
        return any(group for _, group in self.needs)

    @property
    def opens_foot(self) -> bool:
        """A two-character word may start here. The last three of a clause fall 2 + 1 or 1 + 2."""
        left = self.length - self.place
        return left >= 2 and (left == 2 or (self.place - self.led) % 2 == 0)

    @property
    def closes_foot(self) -> bool:
        """This character and the one before can only be one foot."""
        return (
            self.place > 0
            and (self.place - self.led) % 2 == 1
            and self.length - self.place != 2
            and self.length != 3
        )


class Frame:
    def __init__(
        self, template: Template, book: str, groups: Mapping[int, str], alphabet: str, rng: random.Random
    ) -> None:
        self.template, self.book, self.alphabet = template, book, alphabet
        self.spans = template.grid.spans
        self.slots: list[Slot] = []
        self._form = f"{template.cipai}{self.spans[-1][1]}"
        leads = language().lead_lines.get(self._form, [])
        clauses = sum(len(line.pauses) + 1 for line in template.lines)
        before, number = START, 0
        for line in template.lines:
            group = groups.get(line.rhyme) if line.rhyme is not None and not line.rhyme_optional else None
            for start, end in pairwise([0, *line.pauses, len(line.tones)]):
                after = PAUSE if end < len(line.tones) else _mark(line, line is template.lines[-1])
                rhyme = rhyme_class(book, group, line.tones[-1], rng) if group and after == STOP else 0
                setting = Setting(end - start, before, after, stage_of(number, clauses), rhyme)
                led = end - start == 8 or (end - start == 5 and len(self.slots) in leads)
                self.slots += [
                    Slot(setting.cues(place), place, end - start, led, [(tone, None)])
                    for place, tone in enumerate(line.tones[start:end])
                ]
                if led:
                    self.slots[start - end].odds = language().favouring(language().lead_words, OUT_OF_PLACE)
                before, number = after, number + 1
            self.slots[-1].needs = [(line.tones[-1], group)]
            if group and self.slots[-1].place:
                self.slots[-2].odds = run_up(book, group, line.tones[-1])
        self._tie_refrains()

    def _tie_refrains(self) -> None:
        for index, refrain in self.template.grid.refrains:
            for offset in range(0 if refrain.optional else refrain.length):
                here = self.spans[index][0] + refrain.start + offset
                source = self.spans[refrain.source_line][0] + refrain.source_start + offset
                source = self.origin(source)
                self.slots[here].copy_of = source
                self.slots[source].needs += self.slots[here].needs
                if here == source + 1 and self.slots[source].place == 0:
                    self.slots[source].odds = language().favouring(language().cries, OUT_OF_PLACE)

    def origin(self, position: int) -> int:
        """Where the character at this position is first written."""
        source = self.slots[position].copy_of
        return position if source is None else source

    def line(self, index: int) -> list[Slot]:
        return self.slots[slice(*self.spans[index])]

    def answers(self, index: int) -> bool:
        """Whether the tune's poems make this line and the one before a couplet."""
        if self.spans[index][0] not in language().couplets.get(self._form, ()):
            return False
        first, last = self.line(index)[0], self.line(index - 1)[-1]
        return len(self.line(index)) == first.length == last.length - last.led

    def choices(self, slot: Slot) -> Floats:
        """Log odds for each character: minus infinity for those that may not fill the slot."""
        return np.asarray(sum((allowed(self.book, self.alphabet, *need) for need in slot.needs), slot.odds))

    def misfits(self, index: int, text: str, start: int = 0) -> list[int]:
        """The columns where text laid in a line breaks a rule. A tone that is only customary is none."""
        line, slots = self.template.lines[index], self.line(index)
        heard = rhyme_book(self.book).tones(text)
        attested = len(text) == len(slots) and any(
            all(map(agree, tones, heard)) for tones in line.other_tones
        )
        return [
            column
            for column, (char, sound) in enumerate(zip(text, heard, strict=True), start)
            for tone, group in slots[column].needs
            if not (agree(tone, sound) or attested or (column in line.advisory and sound != UNKNOWN))
            or (group and not rhymes_in(self.book, char, tone, group))
        ]


def agree(tone: str, sound: str) -> bool:
    return tone == EITHER or sound in (tone, EITHER)


def _mark(line: Line, last: bool) -> str:
    return STOP if last or (line.rhyme is not None and not line.rhyme_optional) else COMMA
