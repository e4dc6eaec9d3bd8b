"""What the language model is told about each position, in training and in writing alike."""

from dataclasses import dataclass

PAUSE, COMMA, STOP = "、", "，", "。"
START = ""
_MARKS = (PAUSE, COMMA, STOP, START)

SHI, CI, LYRIC = range(3)
"""Styles: 诗, any ci, and the ci of the best-known lyricists."""

MAX_CLAUSE = 10
MAX_KEYWORD = 4
RHYME_CLASSES = 48
STAGES = 7

_PLACE = 0
_JOIN = _PLACE + MAX_CLAUSE * MAX_CLAUSE
_RHYME = _JOIN + len(_MARKS) ** 2
_STAGE = _RHYME + RHYME_CLASSES + 1
_STYLE = _STAGE + STAGES
OWED = _STYLE + 3
"""The first of the cues that say how many characters of a keyword are still to be written."""
CUES = OWED + MAX_KEYWORD + 1


@dataclass(frozen=True, slots=True)
class Setting:
    """Where a clause stands. A clause ends at a 读, a 句 or a 韵."""

    length: int
    before: str
    after: str
    stage: int
    rhyme_class: int = 0
    style: int = LYRIC

    def cues(self, position: int) -> tuple[int, ...]:
        left = min(self.length - position, MAX_CLAUSE)
        return (
            _PLACE + (min(self.length, MAX_CLAUSE) - 1) * MAX_CLAUSE + left - 1,
            _JOIN + _MARKS.index(self.before) * len(_MARKS) + _MARKS.index(self.after),
            _RHYME + self.rhyme_class,
            _STAGE + self.stage,
            _STYLE + self.style,
        )


def stage_of(clause: int, clauses: int) -> int:
    """How far into the poem a clause is. The closing two have a stage of their own."""
    return STAGES - 1 if clause >= clauses - 2 else clause * (STAGES - 1) // clauses
