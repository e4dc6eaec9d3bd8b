"""Reading a poem's tones, and holding them against a template."""

from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from .grid import bits
from .result import Fault
from .rhyme_books import RhymeBook, rhyme_book, tone_of
from .template import EITHER, LEVEL, OBLIQUE, Template

UNALIGNED = "_"
"""Stands for each character of a line of the wrong length, whose places in the template are not known."""

# A character's code: unknown, level, oblique or both; a capital where the word around it can change that.
CODES = "upzbUPZB"
LEVEL_BITS, OBLIQUE_BITS, BY_WORD_BITS = (
    bytes.maketrans(CODES.encode(), digits) for digits in (b"01010101", b"00110011", b"00001111")
)


class Tones(NamedTuple):
    """The characters that can be level and that can be oblique: a polyphone is in both masks."""

    level: int
    oblique: int
    by_word: int = 0

    def misses(self, level: int, oblique: int) -> int:
        return level & self.oblique & ~self.level | oblique & self.level & ~self.oblique


class Ear(dict[int, str]):
    """A rhyme book's answers by character, kept in the form that `str.translate` reads."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.book: RhymeBook = rhyme_book(name)
        self._groups: dict[str, tuple[str, ...]] = {}

    def __missing__(self, point: int) -> str:
        tones = {reading.tone for reading in self.book.readings(chr(point))}
        by_word = chr(point) in self.book.word_dependent
        self[point] = code = CODES[(LEVEL in tones) + 2 * (OBLIQUE in tones) + 4 * by_word]
        return code

    def tones(self, chars: str) -> Tones:
        codes = chars[::-1].translate(self).encode()
        return Tones(
            int(codes.translate(LEVEL_BITS), 2),
            int(codes.translate(OBLIQUE_BITS), 2),
            int(codes.translate(BY_WORD_BITS), 2),
        )

    def groups(self, char: str, tone: str) -> tuple[str, ...]:
        """The rhyme groups of a character when it is read in this tone, likeliest first."""
        key = char + tone
        if (groups := self._groups.get(key)) is None:
            readings = [reading for reading in self.book.readings(char) if reading.tone != OPPOSITE.get(tone)]
            groups = self._groups[key] = tuple(dict.fromkeys(reading.group for reading in readings))
        return groups


OPPOSITE = {LEVEL: OBLIQUE, OBLIQUE: LEVEL}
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


def check_tones(template: Template, lines: list[str], ear: Ear, strict: bool) -> ToneReport:
    grid, form = template.grid, template.grid.outline
    aligned, pieces = 0, []
    for line, (start, end) in zip(lines, grid.spans, strict=True):
        if len(line) == end - start:
            aligned |= (1 << end) - (1 << start)
            pieces.append(line)
        else:
            pieces.append(UNALIGNED * (end - start))
    heard = ear.tones("".join(pieces))
    wanted = form.level | form.oblique
    misses = heard.misses(form.level, form.oblique)
    unknown = aligned & ~(heard.level | heard.oblique)
    report = ToneReport(wanted if strict else wanted & ~unknown, 0, wanted & unknown)

    polyphones = heard.level & heard.oblique | heard.by_word
    misses &= ~polyphones
    for position in bits(polyphones & wanted):
        index, column = grid.place(position)
        tone = tone_of(ear.book.readings_in(lines[index], column))
        if tone == EITHER:
            report.wildcards |= 1 << position
            report.ambiguous.append({"line": index + 1, "column": column + 1, "char": lines[index][column]})
        elif tone != template.lines[index].tones[column]:
            misses |= 1 << position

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
