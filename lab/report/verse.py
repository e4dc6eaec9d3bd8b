"""A stored poem cut into stanzas, lines and spans, each span with the marks that it bears."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from rapidfuzz.distance import Indel

from ...state.base import Json
from ...tools.allusions.matching import matcher
from ...tools.prosody.rhyme_books import rhyme_book
from ...tools.prosody.template import EITHER, LEVEL, OBLIQUE
from ...tools.repair.forms import checked

TONE_SIGNS = {LEVEL: "○", OBLIQUE: "●", EITHER: "◎"}
RHYME_SIGNS = {LEVEL: "△", OBLIQUE: "▲", EITHER: "△"}
UNKNOWN_SIGN = "?"
RHYME_COLOURS = 3

_ROW, _LINE = re.compile(r".+"), re.compile(r"[^，。]*[，。]|[^，。]+")


class Span(NamedTuple):
    text: str
    marks: str
    sign: str = ""
    """What stands over the character."""


Stanzas = list[list[list[Span]]]
Marks = dict[int, list[str]]


def plain(text: str) -> Stanzas:
    return _cut(text, {}, {})


def marked(form: Json, against: Json | None = None) -> Stanzas:
    """With faults, allusions, and the characters that `against`, its draft or repair, does not have."""
    marks = _marks(form)
    for edit in Indel.editops(form["text"], against["text"]) if against else ():
        if edit.tag == "delete":
            marks[edit.src_pos].append("changed")
    return _cut(form["text"], marks, {})


def scanned(form: Json, cipai: str, book: str) -> Stanzas:
    """With each character's tone over it, and the rhymes coloured by set."""
    marks, lines, places = _marks(form), _lines(form), _places(form)
    tones = _tones(form["text"], lines, cipai, book)
    signs = {
        place: TONE_SIGNS.get(tone, UNKNOWN_SIGN)
        for line_places, line_tones in zip(places, tones, strict=True)
        for place, tone in zip(line_places, line_tones, strict=True)
    }
    for order, rhyme in enumerate(form["rhyme_diagnostics"].get("sets", ())):
        for line in rhyme["lines"]:
            if places[line - 1] and line not in rhyme["off_lines"]:
                signs[places[line - 1][-1]] = RHYME_SIGNS.get(tones[line - 1][-1], UNKNOWN_SIGN)
                marks[places[line - 1][-1]].append(f"rhyme-{order % RHYME_COLOURS}")
    return _cut(form["text"], marks, signs)


def breaks_unknown(form: Json, cipai: str, book: str) -> bool:
    result = checked(form["text"], cipai, book)
    return result is not None and not result.stanzas_known and len(form["stanzas"]) == 1


def _tones(text: str, lines: list[str], cipai: str, book: str) -> list[str]:
    """A character that reads either way takes the tone that its place in the tune asks for."""
    heard = [rhyme_book(book).tones(line) for line in lines]
    result = checked(text, cipai, book)
    if result is None or result.lines != lines:
        return heard
    return [
        "".join(wanted if tone == EITHER else tone for tone, wanted in zip(tones, line.tones, strict=True))
        if len(tones) == len(line.tones)
        else tones
        for tones, line in zip(heard, result.template.lines, strict=True)
    ]


def _lines(form: Json) -> list[str]:
    return [line for stanza in form["stanzas"] for line in stanza]


def _places(form: Json) -> list[list[int]]:
    """Where each character of each line stands in the punctuated text."""
    rest = enumerate(form["text"])
    return [[next(place for place, seen in rest if seen == char) for char in line] for line in _lines(form)]


def _marks(form: Json) -> Marks:
    marks: Marks = defaultdict(list)
    for place in _allusive(form["text"], form["allusions"]) if form.get("allusions") else ():
        marks[place].append("allusion")
    for place in _faulty(form) if form["faults"] else ():
        marks[place].append("fault")
    return marks


def _allusive(text: str, uses: list[Json]) -> set[int]:
    """Only an allusion's first use is stored. The shipped lexicon finds the others."""
    names = {use["name"] for use in uses}
    spans = [(start, end) for start, end, allusion in matcher().uses(text) if allusion.name in names]
    spans += [(start := text.find(use["form"]), start + len(use["form"])) for use in uses]
    return {place for span in spans for place in range(*span)}


def _faulty(form: Json) -> Iterator[int]:
    places = dict(enumerate(_places(form), 1))
    for fault in form["faults"]:
        line = places.get(fault["line"], [])
        yield from line if fault["kind"] == "length" else line[fault["column"] - 1 : fault["column"]]


def _cut(text: str, marks: Marks, signs: dict[int, str]) -> Stanzas:
    def spans(start: int, end: int) -> list[Span]:
        cells = [
            (text[place], " ".join(marks.get(place, ())), signs.get(place, "")) for place in range(start, end)
        ]
        if signs:
            return [Span(*cell) for cell in cells]
        return [
            Span("".join(cell[0] for cell in run), key) for key, run in groupby(cells, lambda cell: cell[1])
        ]

    return [
        [spans(*line.span()) for line in _LINE.finditer(text, *row.span())] for row in _ROW.finditer(text)
    ]
