"""A template as bit masks, so that a whole poem is compared with it in a few integer operations.

In a mask of marks, bit n stands for the place after n characters. In a mask of tones it stands for character n.
"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from .template import Line, Phrasing

# A shape spells out lengths and marks, for edit distance. The more a mark matters, the longer it is.
CHARACTER, PAUSE, BREAK, STOP = "x", "|", "||", "||."

LEVEL_BITS = str.maketrans("平仄中", "100")
OBLIQUE_BITS = str.maketrans("平仄中", "010")


def bits(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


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
    """The marks of every attested phrasing."""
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
    def __init__(self, lines: Sequence["Line"], phrasings: Sequence["Phrasing"]) -> None:
        self.spans: list[tuple[int, int]] = []
        self.line_at: list[int] = []
        self.rhyme_sets: dict[int, tuple[list[int], list[int]]] = {}  # required and optional lines
        for index, line in enumerate(lines):
            start = len(self.line_at)
            self.line_at += [index] * len(line.tones)
            self.spans.append((start, len(self.line_at)))
            if line.rhyme is not None:
                self.rhyme_sets.setdefault(line.rhyme, ([], []))[line.rhyme_optional].append(index)
        self.refrains = [(index, refrain) for index, line in enumerate(lines) for refrain in line.refrains]

        # For each run of lines that can be broken in several ways: the template's own way, then the others.
        self.choices: dict[tuple[int, int], list[tuple[int | None, Outline]]] = {}
        allowed = 0
        for index, phrasing in enumerate(phrasings):
            run, start = (phrasing.start, phrasing.stop), self.spans[phrasing.start][0]
            if run not in self.choices:
                self.choices[run] = [(None, outline_of(lines[phrasing.start : phrasing.stop], start))]
            other = outline_of(phrasing.lines, start)
            self.choices[run].append((index, other))
            allowed |= other.marks
        self.outline = outline_of(lines, 0, allowed)

    def place(self, position: int) -> tuple[int, int]:
        """The line and column of a character, from 0."""
        line = self.line_at[position]
        return line, position - self.spans[line][0]

    def shape_index(self, offset: int) -> int:
        """Where the shape goes on after `offset` characters and the mark that follows them."""
        form, so_far = self.outline, (2 << offset) - 1
        return offset + sum([(mask & so_far).bit_count() for mask in (form.marks, form.breaks, form.stops)])
