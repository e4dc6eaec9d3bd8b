"""Laying a poem out on a template's lines, and locating what is missing or extra."""

from bisect import bisect_right
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from .grid import CHARACTER, bits, span
from .phrasing import phrased_as, phrased_near
from .result import Fault
from .template import Template
from .tones import Ear
from .verse import Verse


class Layout(NamedTuple):
    template: Template
    lines: list[str]
    faults: list[Fault]


def lay_out(verse: Verse, template: Template, ear: Ear) -> Layout:
    if verse.fits(template.grid.outline):
        template = phrased_as(verse, template, ear)
        return Layout(template, [verse.chars[start:end] for start, end in template.grid.spans], [])
    allowed, shape = template.grid.outline.allowed, verse.shape
    if not verse.unmarked:
        template = phrased_near(shape, template)
    lines, start = [], 0
    anchors = _opening_anchors(verse, template) or _anchors(shape, len(verse.chars), template)
    for stop, end in _without_doubtful(anchors, template.grid.lengths):
        lines += _spread(verse.chars[start:end], template, len(lines), stop, ear)
        start = end
    return Layout(template, lines, _faults(verse, template, lines, allowed))


def _opening_anchors(verse: Verse, template: Template) -> list[tuple[int, int]]:
    """For a poem that is sound as far as it goes, and stops at the end of a line."""
    form, length = template.grid.outline, len(verse.chars)
    written = span(0, length + 1)
    if verse.marks & ~form.marks or form.breaks & written & ~verse.marks or not form.breaks >> length & 1:
        return []
    ends = [end for _, end in template.grid.spans if end <= length]
    return [*enumerate(ends, 1), (len(template.lines), length)] if length < form.length else []


def _anchors(shape: str, length: int, template: Template) -> list[tuple[int, int]]:
    """Pairs of a count of the template's lines and of the poem's characters that end together."""
    from rapidfuzz.distance import Indel

    grid = template.grid
    blocks = Indel.editops(grid.outline.shape, shape).as_matching_blocks()
    starts = [block.a for block in blocks]
    anchors, taken = [], 0
    for number, mark in enumerate(grid.line_marks[:-1], 1):
        for place in mark:
            block = blocks[bisect_right(starts, place) - 1]
            if block.a <= place < block.a + block.size:
                if (count := shape.count(CHARACTER, 0, block.b + place - block.a)) > taken:
                    anchors.append((number, count))
                    taken = count
                break
    return [*anchors, (len(grid.spans), length)]


def _without_doubtful(anchors: list[tuple[int, int]], lengths: list[int]) -> list[tuple[int, int]]:
    """Among lines of one length, marks cannot show which of them is missing or extra."""
    blocks = [
        (lengths[first:stop], end - start - sum(lengths[first:stop]))
        for (first, start), (stop, end) in pairwise([(0, 0), *anchors])
    ]
    doubtful = set()
    for index, (own, extra) in enumerate(blocks):
        if abs(extra) in own:
            for step in (-1, 1):
                other = index + step
                while 0 <= other < len(blocks) and blocks[other] == ([abs(extra)], 0):
                    doubtful.add(other if step < 0 else other - 1)
                    other += step
    return [anchor for index, anchor in enumerate(anchors) if index not in doubtful]


def _split(text: str, lengths: list[int]) -> list[str]:
    lines, start = [], 0
    for length in lengths[:-1]:
        lines.append(text[start : start + length])
        start += length
    return [*lines, text[start:]]


def _spread(text: str, template: Template, first: int, stop: int, ear: Ear) -> list[str]:
    """With no marks to go by, the line to blame is the one that leaves the tones and rhymes most in place."""
    if stop - first == 1:
        return [text]
    grid, form = template.grid, template.grid.outline
    lengths = grid.lengths[first:stop]
    extra = len(text) - sum(lengths)
    able = [index for index, length in enumerate(lengths) if length + extra >= 0]
    if not extra or not able or not text:
        return _split(text, lengths)
    heard, origin = ear.tones(text), grid.spans[first][0]

    def with_fault_in(index: int) -> list[str]:
        return _split(text, [length + extra * (i == index) for i, length in enumerate(lengths)])

    def disorder(index: int) -> float:
        start, end = grid.spans[first + index]

        def moved(mask: int) -> int:
            return (mask & (1 << start) - 1) >> origin | mask >> end << end + extra - origin

        level, oblique = moved(form.level), moved(form.oblique)
        votes = Counter(
            (line.rhyme, group)
            for line, words in zip(template.lines[first:stop], with_fault_in(index), strict=True)
            if line.rhyme is not None and words
            for group in ear.rhymes(words, line.tones[-1]).groups
        )
        agreeing = sum(count - 1 for count in votes.values())
        return 3 * heard.misses(level, oblique).bit_count() - (level | oblique).bit_count() / 2 - 3 * agreeing

    return with_fault_in(min(able, key=disorder))


def _faults(verse: Verse, template: Template, lines: list[str], allowed: int) -> list[Fault]:
    faults, start = [], 0
    form = template.grid.outline
    breaks = verse.breaks if verse.unmarked else verse.breaks | verse.spaces
    for number, (line, wanted, (origin, end)) in enumerate(
        zip(lines, template.lines, template.grid.spans, strict=True), 1
    ):
        size, extra = end - origin, len(line) - (end - origin)
        pattern = [f"写成{size}字：{wanted.tones}"]
        inner = breaks >> start & ~(allowed >> origin) & (1 << size) - 2
        start += len(line)
        if not line:
            faults.append(Fault("length", number, 1, f"缺此句，应有{size}字", pattern))
        elif extra:
            message = f"此句应为{size}字，现有{len(line)}字，{'多' if extra > 0 else '少'}{abs(extra)}字"
            faults.append(Fault("length", number, min(len(line), size + 1), message, pattern))
        elif inner:
            column = next(bits(inner))
            message = f"此句{size}字连读，不在「{line[column - 1]}」后断句"
            faults.append(Fault("length", number, column, message, [line]))
        elif form.stops >> end & 1 and not verse.unmarked and not verse.marks >> start & 1:
            faults.append(Fault("length", number, size, f"「{line[-1]}」是韵脚，其后应断句", [line + "。"]))
    return faults
