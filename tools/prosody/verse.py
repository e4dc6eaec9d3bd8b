"""A poem as typed: its characters, and where its marks fall."""

import re
from dataclasses import dataclass

from .grid import Outline, shape_of

LONGEST_LINE = 11
SPACE, PAUSE, BREAK, STOP = range(4)
STRENGTH = {
    " ": SPACE,
    "\n": SPACE,
    "、": PAUSE,
    "，": BREAK,
    "；": BREAK,
    "：": BREAK,
    "。": STOP,
    "？": STOP,
    "！": STOP,
}
MARKS = "".join(STRENGTH)
RUNS = re.compile(f"([^{MARKS}]+)([{MARKS}]*)")


@dataclass(slots=True)
class Verse:
    chars: str
    stops: int
    breaks: int
    """Commas and stops."""
    pauses: int
    spaces: int
    """White space with no other mark beside it."""
    unmarked: bool
    """Too few marks to show its lines, so the template splits it."""

    @property
    def marks(self) -> int:
        return self.breaks | self.pauses | self.spaces

    @property
    def shape(self) -> str:
        return shape_of(self.marks, self.breaks | self.spaces, self.stops)

    def line_breaks(self, form: Outline) -> int:
        """White space ends a line only where punctuation is not doing that job: otherwise it is wrapping."""
        if self.unmarked or not form.stops & ~(self.breaks | self.pauses):
            return self.breaks | self.spaces & form.allowed
        return self.breaks | self.spaces

    def fits(self, form: Outline) -> bool:
        return (
            len(self.chars) == form.length
            and (self.unmarked or not form.stops & ~self.marks)
            and not self.line_breaks(form) & ~form.allowed
        )


def parse(text: str) -> Verse:
    """`text` holds only characters and `MARKS`, as the body of a paste does."""
    runs = RUNS.findall(text)
    masks, end = [0] * 4, 0
    for run, gap in runs:
        end += len(run)
        masks[STRENGTH[gap] if len(gap) == 1 else max(map(STRENGTH.__getitem__, gap), default=STOP)] |= (
            1 << end
        )
    last = 1 << end
    stops = masks[STOP] | last
    breaks = masks[BREAK] | stops
    pauses, spaces = masks[PAUSE] & ~last, masks[SPACE] & ~last
    if spaces.bit_count() * 3 > end * 2:  # a space after every character
        spaces = 0
    unmarked = end > LONGEST_LINE * (breaks | pauses | spaces).bit_count() or (
        breaks == last and any(len(run) > LONGEST_LINE for run, _ in runs)
    )
    return Verse("".join([run for run, _ in runs]), stops, breaks, pauses, spaces, unmarked)
