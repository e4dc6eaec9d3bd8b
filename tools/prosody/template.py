"""The form of a tune: its lines, tones, rhymes and refrains."""

from dataclasses import dataclass, replace
from functools import cached_property

from .grid import Grid

LEVEL, OBLIQUE, EITHER = "平", "仄", "中"


@dataclass(frozen=True, slots=True)
class Refrain:
    """Characters `start:start+length` of a line repeat those at `source_start` of `source_line`.

    All are counted from 0, and the source may be the line itself.
    """

    start: int
    length: int
    source_line: int
    source_start: int
    optional: bool = False


@dataclass(frozen=True, slots=True)
class Line:
    """A line ends at a 句 or a 韵. `pauses` are the character counts after which a 读 falls."""

    tones: str
    pauses: tuple[int, ...] = ()
    rhyme: int | None = None
    """Lines with one number rhyme together; under 平仄通叶 they differ in their last tone."""
    rhyme_optional: bool = False
    refrains: tuple[Refrain, ...] = ()
    advisory: tuple[int, ...] = ()
    """Positions, from 0, whose tone is customary but too thinly attested for a mismatch to be a fault."""
    level_poems: tuple[int, ...] = ()
    oblique_poems: tuple[int, ...] = ()
    """How many poems have each tone at each position. Empty for a printed book's template."""
    other_tones: tuple[str, ...] = ()
    """Whole patterns that poems also use here, such as 平平仄平仄 for 平平平仄仄."""


@dataclass(frozen=True, slots=True)
class Phrasing:
    """Another attested way to break `lines[start:stop]` of a template, which run from rhyme to rhyme."""

    start: int
    stop: int
    lines: tuple[Line, ...]
    poems: int = 0


@dataclass(frozen=True)
class Template:
    cipai: str
    variant: int
    lines: tuple[Line, ...]
    stanza_lines: tuple[int, ...] | None
    """The number of lines in each stanza, or None where the breaks are not known."""
    poems: int = 0
    phrasings: tuple[Phrasing, ...] = ()
    prefers_entering: bool = False
    """Most of its poems rhyme on entering tones (入声)."""
    usual_rhymes: tuple[int, ...] = ()
    """The lines whose optional rhyme most poems take."""

    @cached_property
    def grid(self) -> Grid:
        return Grid(replace(self))  # with no cycle, a template that leaves a cache is freed at once
