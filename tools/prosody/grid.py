"""A template as bit masks, so that a whole poem is compared with it in a few integer operations.

Bit n stands for the place after n characters in a mask of marks, and for character n in a mask of tones.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from .template import Line, Template

# A shape spells out lengths and marks, for edit distance. The more a mark matters, the longer it is.
CHARACTER, PAUSE, BREAK, STOP = "x", "|", "||", "||."

LEVEL_BITS = str.maketrans("平仄中", "100")
OBLIQUE_BITS = str.maketrans("平仄中", "010")


def bits(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def span(start: int, end: int) -> int:
    return (1 << end) - (1 << start)


@lru_cache(maxsize=1024)
def shape_of(marks: int, breaks: int, stops: int) -> str:
    parts, start = [], 0
    for end in bits(marks):
        parts.append(CHARACTER * (end - start))
        parts.append(STOP if stops >> end & 1 else BREAK if breaks >> end & 1 else PAUSE)
        start = end
    return "".join(parts)


class Outline(NamedTuple):
    """Enough of a form to rank it against a poem."""

    length: int
    stops: int
    """Required rhymes."""
    breaks: int
    """Line ends."""
    marks: int
    """Line ends and pauses."""
    allowed: int
    """Every place where a mark may stand."""
    level: int
    oblique: int
    advisory: int
    shape: str


def outline_of(lines: Sequence["Line"], start: int = 0, allowed: int = 0) -> Outline:
    end, stops, breaks, pauses, advisory = start, 0, 0, 0, 0
    for line in lines:
        for pause in line.pauses:
            pauses |= 1 << end + pause
        for position in line.advisory:
            advisory |= 1 << end + position
        end += len(line.tones)
        breaks |= 1 << end
        if line.rhyme is not None and not line.rhyme_optional:
            stops |= 1 << end
    backwards = "".join([line.tones for line in lines])[::-1]
    marks = breaks | pauses
    return Outline(
        end - start,
        stops,
        breaks,
        marks,
        marks | allowed,
        int(backwards.translate(LEVEL_BITS), 2) << start,
        int(backwards.translate(OBLIQUE_BITS), 2) << start,
        advisory,
        shape_of(marks >> start, breaks >> start, stops >> start),
    )


class Grid:
    def __init__(self, template: "Template") -> None:
        self.template, lines = template, template.lines
        self.spans: list[tuple[int, int]] = []
        self.lengths = [len(line.tones) for line in lines]
        self.last_tones = [line.tones[-1] for line in lines]
        self.line_at: list[int] = []
        self.rhyme_sets: dict[int, tuple[list[int], list[int]]] = {}  # required and optional lines
        for index, line in enumerate(lines):
            start = len(self.line_at)
            self.line_at += [index] * len(line.tones)
            self.spans.append((start, len(self.line_at)))
            if line.rhyme is not None:
                self.rhyme_sets.setdefault(line.rhyme, ([], []))[line.rhyme_optional].append(index)
        self.refrains = [(index, refrain) for index, line in enumerate(lines) for refrain in line.refrains]

        allowed = 0
        for phrasing in template.phrasings:
            end = self.spans[phrasing.start][0]
            for line in phrasing.lines:
                for place in (*line.pauses, len(line.tones)):
                    allowed |= 1 << end + place
                end += len(line.tones)
        self.outline = outline_of(lines, 0, allowed)

    @cached_property
    def choices(self) -> dict[tuple[int, int], list[tuple[int | None, Outline]]]:
        """For each run of lines that can be broken in several ways: its own way, then the others."""
        choices: dict[tuple[int, int], list[tuple[int | None, Outline]]] = {}
        for index, phrasing in enumerate(self.template.phrasings):
            run, start = (phrasing.start, phrasing.stop), self.spans[phrasing.start][0]
            if run not in choices:
                choices[run] = [
                    (None, outline_of(self.template.lines[phrasing.start : phrasing.stop], start))
                ]
            choices[run].append((index, outline_of(phrasing.lines, start)))
        return choices

    @cached_property
    def line_marks(self) -> list[range]:
        """The places in the shape of the mark that ends each line, last first."""
        ends = [self.shape_index(end) for _, end in self.spans]
        return [range(end - 1, self.outline.shape.rindex(CHARACTER, 0, end), -1) for end in ends]

    def place(self, position: int) -> tuple[int, int]:
        """The line and column of a character, from 0."""
        line = self.line_at[position]
        return line, position - self.spans[line][0]

    def shape_index(self, offset: int) -> int:
        """Where the shape goes on after `offset` characters and the mark that follows them."""
        form, so_far = self.outline, (2 << offset) - 1
        marks, breaks, stops = form.marks & so_far, form.breaks & so_far, form.stops & so_far
        return offset + marks.bit_count() + breaks.bit_count() + stops.bit_count()
