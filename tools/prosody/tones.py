"""Reading a poem's tones, and holding them against a template."""

import sys
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any, NamedTuple

from .grid import bits, span
from .result import Fault
from .rhyme_books import RhymeBook, rhyme_book
from .template import EITHER, LEVEL, OBLIQUE, Line, Template

OPPOSITE = {LEVEL: OBLIQUE, OBLIQUE: LEVEL}
UNALIGNED = "_"
"""Stands for each character of a line of the wrong length, whose places in the template are not known."""

# A character's code: unknown, level, oblique or both; a capital where the word around it can change that.
CODES = b"upzbUPZB"
LEVEL_BITS, OBLIQUE_BITS, BY_WORD_BITS = (
    bytes.maketrans(CODES, digits) for digits in (b"01010101", b"00110011", b"00001111")
)


class Tones(NamedTuple):
    """The characters that can be level and that can be oblique: a polyphone is in both masks."""

    level: int
    oblique: int
    by_word: int = 0

    def misses(self, level: int, oblique: int) -> int:
        return level & self.oblique & ~self.level | oblique & self.level & ~self.oblique


class Rhymes(NamedTuple):
    """Likeliest first."""

    groups: tuple[str, ...]
    pingshui: tuple[str, ...]


class Ear:
    """A rhyme book's answers, remembered in the forms that are quickest to read."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.book: RhymeBook = rhyme_book(name)
        # By code point, for `str.translate`, which reads this faster than a dict. 0 is not yet asked.
        self._codes = bytearray(sys.maxunicode + 1)
        self.rhyme_names = lru_cache(maxsize=8192)(self._rhyme_names)

    def _code(self, char: str) -> int:
        tones = {reading.tone for reading in self.book.readings(char)}
        return CODES[(LEVEL in tones) + 2 * (OBLIQUE in tones) + 4 * (char in self.book.word_dependent)]

    def tones(self, chars: str) -> Tones:
        codes = chars.translate(self._codes).encode()
        if 0 in codes:
            place = -1
            while (place := codes.find(0, place + 1)) >= 0:
                self._codes[ord(chars[place])] = self._code(chars[place])
            codes = chars.translate(self._codes).encode()
        codes = codes[::-1]
        return Tones(
            int(codes.translate(LEVEL_BITS), 2),
            int(codes.translate(OBLIQUE_BITS), 2),
            int(codes.translate(BY_WORD_BITS), 2),
        )

    def _rhyme_names(self, ending: str, tone: str) -> Rhymes:
        readings = [r for r in self.book.readings_in(ending, -1) if r.tone != OPPOSITE.get(tone)]
        readings += [r for r in self.book.readings(ending[-1]) if r.tone != OPPOSITE.get(tone)]
        return Rhymes(
            *(
                tuple(dict.fromkeys(names))
                for names in ([r.group for r in readings], [r.rhyme for r in readings])
            )
        )

    def rhymes(self, line: str, tone: str) -> Rhymes:
        """What a line's last character rhymes in when it is read in this tone."""
        return self.rhyme_names(line[-2:] if line[-1] in self.book.word_dependent else line[-1], tone)


ear_for = cache(Ear)


@dataclass(slots=True)
class ToneReport:
    """Masks over the template's positions, and what is said of them."""

    fixed: int
    """Where the tone is fixed, less the characters whose tone is unknown."""
    hits: int
    wildcards: int
    """Fixed or customary positions that pass only because a character has both tones, or none known."""
    faults: list[Fault] = field(default_factory=list)
    advice: list[Fault] = field(default_factory=list)
    ambiguous: list[dict[str, Any]] = field(default_factory=list)
    unknown: list[dict[str, Any]] = field(default_factory=list)


def _in_other_tones(line: Line, text: str, ear: Ear) -> bool:
    if not line.other_tones:
        return False
    heard = ear.book.tones(text)
    return any(
        all(tone != OPPOSITE.get(wanted) for tone, wanted in zip(heard, pattern, strict=True))
        for pattern in line.other_tones
    )


def check_tones(template: Template, lines: list[str], ear: Ear, strict: bool) -> ToneReport:
    grid, form = template.grid, template.grid.outline
    aligned, pieces = span(0, form.length), lines
    if list(map(len, lines)) != grid.lengths:
        pieces = list(lines)
        for index, length in enumerate(grid.lengths):
            if len(lines[index]) != length:
                aligned &= ~span(*grid.spans[index])
                pieces[index] = UNALIGNED * length
    heard = ear.tones("".join(pieces))
    wanted = form.level | form.oblique
    misses = heard.misses(form.level, form.oblique)
    unknown = aligned & ~(heard.level | heard.oblique)
    report = ToneReport(wanted if strict else wanted & ~unknown, 0, wanted & unknown)

    polyphones = heard.level & heard.oblique | heard.by_word
    misses &= ~polyphones
    for position in bits(polyphones & wanted):
        index = grid.line_at[position]
        column = position - grid.spans[index][0]
        tone = ear.book.tone_in(lines[index], column) if heard.by_word >> position & 1 else EITHER
        if tone == EITHER:
            report.wildcards |= 1 << position
            report.ambiguous.append({"line": index + 1, "column": column + 1, "char": lines[index][column]})
        elif tone != template.lines[index].tones[column]:
            misses |= 1 << position

    for index in {grid.line_at[position] for position in bits(misses)} if misses else ():
        if _in_other_tones(template.lines[index], lines[index], ear):
            misses &= ~span(*grid.spans[index])

    for position in bits(unknown):
        index, column = grid.place(position)
        char, tone = lines[index][column], template.lines[index].tones[column]
        report.unknown.append({"line": index + 1, "column": column + 1, "char": char})
        if strict and tone in OPPOSITE:
            message = f"「{char}」不见于韵书，此处须用{tone}声字"
            report.faults.append(Fault("tone", index + 1, column + 1, message, [f"换用{tone}声字"]))

    for position in bits(misses):
        index, column = grid.place(position)
        char, tone = lines[index][column], template.lines[index].tones[column]
        is_advice = form.advisory >> position & 1
        reads = "在此读" if polyphones >> position & 1 else "是"
        message = f"「{char}」{reads}{OPPOSITE[tone]}声，此处{'宜' if is_advice else '应'}用{tone}声"
        found = report.advice if is_advice else report.faults
        found.append(Fault("tone", index + 1, column + 1, message, [f"换用{tone}声字"]))

    report.fixed &= ~(misses & form.advisory)
    report.hits = report.fixed & aligned & ~misses & ~unknown
    return report
