"""Finding the poem in text as people paste it: among titles, labels, prefaces and notes."""

import re
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from .characters import HANZI, fold
from .paste_rows import MARKS, SURE, Kind, Row, rows_of
from .tunes import is_tune

MAX_ALTERNATIVES = 12
SHORTEST_POEM = 14
LONGEST_TITLE = 24
SHORT_TITLE = 4

# Tunes named after their first line. Such a row may be the title or the poem's start.
OPENING_LINES = frozenset(
    "江南好 长相思 章台柳 杨柳枝 花非花 一叶落 秋风清 梧桐影 忆江南 望江南 江南柳 江南春 江南忆 潇湘神 西湖好".split()
)

_CLEAN = re.compile(f"[{HANZI}□]++(?:[，。、；？！][{HANZI}□]++)*+[。？！]?")


class Pasted(NamedTuple):
    body: str
    """Chinese characters, □ for a lost one, full-width marks, spaces, and a line break between rows."""
    cipai_hint: str | None = None
    alternatives: tuple[str, ...] = ()
    """Other bodies, likeliest first, where only the tune can tell a title or preface from verse."""


@dataclass
class _Block:
    """Rows of verse with nothing but gaps between them."""

    titled: bool
    fenced: bool
    in_notes: bool
    tune: str | None
    rows: list[Row] = field(default_factory=list)
    gaps: set[int] = field(default_factory=set)
    """The rows that a gap comes before."""

    def rank(self) -> tuple[bool, ...] | tuple[int, ...]:
        size = _size(self.rows)
        return size >= SHORTEST_POEM, not self.in_notes, self.fenced, self.titled, size


def _size(rows: list[Row]) -> int:
    return sum(len(row.text) for row in rows)


def _marked(row: Row) -> bool:
    return row.text[-1] in MARKS


def _blocks(rows: list[Row]) -> list[_Block]:
    blocks: list[_Block] = []
    block = tune = None
    titled = fenced = in_notes = preface_next = False
    for index, row in enumerate(rows):
        kind = row.kind
        if kind is Kind.PROSE and row.prose_signs < SURE and block and len(block.rows) not in block.gaps:
            following = rows[index + 1 : index + 2]
            kind = Kind.VERSE if following and following[0].kind is Kind.VERSE else kind
        if kind is Kind.GAP:
            if block:
                block.gaps.add(len(block.rows))
        elif preface_next and kind in (Kind.VERSE, Kind.PROSE):
            preface_next = False
        elif kind is Kind.VERSE:
            if not block:
                blocks.append(block := _Block(titled, fenced, in_notes, tune))
            block.rows.append(row)
        else:
            titled = kind is Kind.HEADING or (titled and not block and kind is not Kind.NOTES)
            fenced ^= kind is Kind.FENCE
            in_notes = kind is Kind.NOTES or (in_notes and kind is not Kind.HEADING)
            preface_next = kind is Kind.PREFACE
            tune = row.tune if kind is Kind.HEADING and row.tune else tune
            block = None
    return blocks


def _starts(block: _Block) -> tuple[list[int], str | None]:
    """The rows at which the poem may start, likeliest first, and the tune that a row before it names."""
    rows, tune = block.rows, block.tune
    titled = block.titled
    likeliest, starts = 0, [0]
    for index, row in enumerate(rows[:-1][:4]):
        rest = rows[index + 1 :]
        set_apart = index + 1 in block.gaps and (len(rest) < 3 or index + 2 not in block.gaps)
        if _marked(row) or len(row.text) > LONGEST_TITLE:
            # A first stanza is no preface, though the second alone may fit a shorter form of the tune.
            stanza = abs(len(row.text) - _size(rest)) <= SHORT_TITLE
            if not stanza and (row.prose_signs or (titled and (set_apart or len(rest) <= 3))):
                starts.append(index + 1)
            break
        among_marked = all(map(_marked, rest[3 - index : -1] or rest[-1:])) and _size(rest) > len(row.text)
        unlike = among_marked and not any(
            _marked(a) > _marked(b) for a, b in zip(rest, rest[1:-1], strict=False)
        )
        if is_tune(row.text) and not (tune and index == 0 and not unlike and not set_apart):
            heading = unlike or set_apart or fold(row.text) not in OPENING_LINES
            tune = tune or (row.text if heading and likeliest == index else None)
        elif unlike and _marked(rest[min(2, len(rest) - 1)]):
            heading = "，" not in row.text and (set_apart or len(row.text) <= SHORT_TITLE or titled)
        elif titled or set_apart or len(row.text) <= SHORT_TITLE:
            heading = set_apart and "，" not in row.text and len(row.text) <= SHORT_TITLE
        else:
            break
        starts.append(index + 1)
        if heading and likeliest == index:
            likeliest, titled = index + 1, True
        elif not (titled or unlike or index + 2 in block.gaps):
            break
    return sorted(starts, key=lambda start: abs(start - likeliest)), tune


def _stops(block: _Block) -> list[int]:
    """A signature or a farewell may follow the poem."""
    *before, last = block.rows
    signature = not _marked(last) and (len(before) in block.gaps or all(map(_marked, before[-2:])))
    farewell = last.prose_signs and len(before) in block.gaps and _size(before) > len(last.text) + SHORT_TITLE
    doubtful = farewell or (signature and len(last.text) <= min(LONGEST_TITLE, _size(before) / 3))
    return [len(before) + 1, len(before)] if doubtful else [len(before) + 1]


def _joined(rows: list[Row]) -> str:
    return "\n".join(row.text for row in rows)


def extract(text: str) -> Pasted:
    """The poem without its title, author, labels, Markdown, preface or notes."""
    text = text.strip()
    if _CLEAN.fullmatch(text):
        return Pasted(text)
    rows = list(rows_of(text))
    blocks = _blocks(rows)
    prose = [row for row in rows if row.kind is Kind.PROSE]
    if not blocks:
        return Pasted(_joined(prose))
    best, *others = sorted(blocks, key=_Block.rank, reverse=True)
    starts, tune = _starts(best)
    readings = [best.rows[start:stop] for stop in _stops(best) for start in starts]
    # What was set aside may be verse after all: a stanza past a divider, or a row that sounds like prose.
    readings.append([row for block in blocks if not block.in_notes for row in block.rows])
    readings.append([row for row in rows if row.text and row.prose_signs < SURE])
    readings += [block.rows for block in islice(others, 3) if not block.in_notes and block.titled]
    body, *alternatives = dict.fromkeys(_joined(reading) for reading in readings if reading)
    hint = tune or next((row.tune for row in rows if row.tune), None)
    return Pasted(body, hint, tuple(alternatives[:MAX_ALTERNATIVES]))
