"""Choosing, among the rows of pasted text, those that are the poem."""

import re
from dataclasses import dataclass, field
from itertools import dropwhile, islice

from .characters import hanzi
from .paste_prose import SURE
from .paste_rows import MARKS, Kind, Row, named_tune, rows_of
from .tunes import induced, is_tune

MOST_READINGS = 13
MOST_HEADINGS = 4
SHORTEST_POEM = 14
LONGEST_TITLE = 24
SHORT_TITLE = 4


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

    def rank(self) -> tuple[int, ...]:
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
            amid_verse = (
                following and following[0].kind is Kind.VERSE and _marked(block.rows[-1]) >= _marked(row)
            )
            kind = Kind.VERSE if amid_verse else kind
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
            if block and _size(block.rows) < SHORTEST_POEM and is_tune(block.rows[0].text):
                tune, titled, block = block.rows[0].text, True, None
            if kind is Kind.REVISION:
                blocks, kind = [], Kind.HEADING
            titled = kind is Kind.HEADING or (titled and not block and kind is not Kind.NOTES)
            fenced ^= kind is Kind.FENCE
            in_notes = kind is Kind.NOTES or (in_notes and kind is not Kind.HEADING)
            preface_next = kind is Kind.PREFACE
            tune = row.tune if kind is Kind.HEADING and row.tune else tune
            block = None
    return blocks


def _titles(name: str, rest: list[Row]) -> bool:
    """A tune's name can be a first line (江南好). It is the title if the rest is about that tune's length."""
    size = sum(len(hanzi(row.text)) for row in rest)
    extras = [size - entry.outline.length for entry in induced().named(name)]
    near = any(-SHORT_TITLE <= extra <= LONGEST_TITLE / 2 for extra in extras)
    return 0 in extras or (near and -len(name) not in extras)


def _is_stanza(row: Row, others: list[Row]) -> bool:
    """Half of a poem is never set aside, since the other half may fit a shorter form of the tune."""
    return abs(len(row.text) - _size(others)) <= SHORT_TITLE and row.prose_signs < 2


def _is_heading(block: _Block, index: int, titled: bool) -> bool | None:
    """Whether a row atop a block is likelier a title, author or preface; None if it cannot be one."""
    row, *rest = block.rows[index:]
    set_apart = index + 1 in block.gaps and index + 2 not in block.gaps
    if _marked(row) or len(row.text) > LONGEST_TITLE:
        preface = row.prose_signs or (titled and len(rest) <= 3)
        preface = preface or (set_apart and (titled or len(row.text) <= LONGEST_TITLE))
        return False if preface and not _is_stanza(row, rest) else None
    verse = list(dropwhile(lambda later: not _marked(later), rest))
    unlike_verse = (
        len(rest) - len(verse) < 3 and _size(verse) >= SHORTEST_POEM and all(map(_marked, verse[:-1]))
    )
    short = len(row.text) <= SHORT_TITLE
    if is_tune(row.text):
        return unlike_verse or (set_apart and len(rest) > 1) or (not block.tune and _titles(row.text, rest))
    if unlike_verse:
        phrases = len(re.findall(r"\w+", row.text))
        return "，" not in row.text and (
            bool(named_tune(row.text)) or (phrases < 3 and (short or set_apart or titled))
        )
    if titled or set_apart or (short and index < 2):
        return short and set_apart and _size(rest) >= SHORTEST_POEM
    return None


def _starts(block: _Block) -> tuple[list[int], str | None]:
    """The rows at which the poem may start, likeliest first, and the tune that a row before it names."""
    likeliest, starts, tune = 0, [0], block.tune
    for index, row in enumerate(block.rows[:-1][:MOST_HEADINGS]):
        heading = _is_heading(block, index, block.titled or likeliest > 0)
        if heading is None:
            break
        starts.append(index + 1)
        if heading and likeliest == index:
            likeliest += 1
            tune = tune or named_tune(row.text)
        if _marked(row):
            break
    return sorted(starts, key=lambda start: abs(start - likeliest)), tune


def _stops(block: _Block) -> list[int]:
    """A signature or a farewell may follow the poem."""
    *before, last = block.rows
    apart = len(before) in block.gaps and len(before) - 1 not in block.gaps
    signature = not _marked(last) and all(map(_marked, before[-2:]))
    aside = (apart or signature) and len(last.text) <= LONGEST_TITLE
    doubtful = (aside or last.prose_signs) and not _is_stanza(last, before)
    return [len(before) + 1, len(before)] if doubtful else [len(before) + 1]


def _joined(rows: list[Row]) -> str:
    return "\n".join(row.text for row in rows)


def poems_in(text: str) -> tuple[list[str], str | None]:
    """What the poem may be, likeliest first, and the tune that the text names."""
    rows = list(rows_of(text))
    if any(row.prose_signs >= SURE for row in rows) and all(row.kind is not Kind.VERSE for row in rows):
        rows = list(rows_of(re.sub("(?<=[。！!])", "\n", text)))  # the poem and the talk share a row
    if not (blocks := _blocks(rows)):
        return [_joined([row for row in rows if row.text])], None
    best, *others = sorted(blocks, key=_Block.rank, reverse=True)
    starts, tune = _starts(best)
    readings = [best.rows[start:stop] for stop in _stops(best) for start in starts]
    # What was set aside may be verse after all: a stanza past a divider, or a row that sounds like prose.
    readings.append([row for block in blocks if not block.in_notes for row in block.rows])
    readings.append([row for row in rows if row.text and row.prose_signs < SURE])
    readings += [block.rows for block in islice(others, 3) if not block.in_notes and block.titled]
    bodies = dict.fromkeys(_joined(reading) for reading in readings if reading)
    return list(islice(bodies, MOST_READINGS)), tune or next((row.tune for row in rows if row.tune), None)
