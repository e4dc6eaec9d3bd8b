"""Laying a poem out on a template's lines, and locating what is missing or extra."""

from collections import Counter
from typing import NamedTuple

from .grid import CHARACTER, bits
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
    lines: list[str] = []
    start = 0
    for stop, end in _anchors(shape, len(verse.chars), template):
        lines += _spread(verse.chars[start:end], template, len(lines), stop, ear)
        start = end
    return Layout(template, lines, _faults(verse, template, lines, allowed))


def _anchors(shape: str, length: int, template: Template) -> list[tuple[int, int]]:
    """Pairs of a count of the template's lines and of the poem's characters that end together."""
    from rapidfuzz.distance import Indel

    grid = template.grid
    partner: dict[int, int] = {}
    for block in Indel.editops(grid.outline.shape, shape).as_matching_blocks():
        partner.update(
            zip(range(block.a, block.a + block.size), range(block.b, block.b + block.size), strict=True)
        )
    anchors, taken = [], 0
    for index, (_, end) in enumerate(grid.spans[:-1]):
        after = grid.shape_index(end)
        mark = range(after - 1, grid.outline.shape.rindex(CHARACTER, 0, after), -1)
        matched = next((partner[place] for place in mark if place in partner), None)
        if matched is not None and (count := shape.count(CHARACTER, 0, matched)) > taken:
            anchors.append((index + 1, count))
            taken = count
    return [*anchors, (len(grid.spans), length)]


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
    lengths = [end - start for start, end in grid.spans[first:stop]]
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
            for group in ear.groups(words[-1], line.tones[-1])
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
