"""The form of a tune: its lines, tones, rhymes and refrains."""

from dataclasses import dataclass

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


@dataclass(frozen=True, slots=True)
class Template:
    cipai: str
    variant: int
    lines: tuple[Line, ...]
    stanza_lines: tuple[int, ...] | None
    """The number of lines in each stanza, or None where the breaks are not known."""
    poems: int = 0
