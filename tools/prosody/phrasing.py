"""Breaking a template's lines the way a poem does, where poems of that tune did so too."""

from dataclasses import replace
from functools import lru_cache

from .grid import Grid, Outline
from .template import Line, Template
from .tones import Ear
from .verse import Verse

COMMON_SHARE = 0.15
"""Text with no marks is read in another phrasing only if this share of the variant's poems use it."""


class _Key:
    """A template by identity, which is far quicker to hash than by value."""

    __slots__ = ("template",)

    def __init__(self, template: Template) -> None:
        self.template = template

    def __hash__(self) -> int:
        return id(self.template)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Key) and other.template is self.template


@lru_cache(maxsize=512)
def _rephrased(key: _Key, chosen: tuple[int, ...]) -> Template:
    template = key.template
    starting_at = {template.phrasings[index].start: template.phrasings[index] for index in chosen}
    lines: list[Line] = []
    kept: dict[int, int] = {}
    lines_before = {0: 0}
    index = 0
    while index < len(template.lines):
        if phrasing := starting_at.get(index):
            lines += phrasing.lines
            index = phrasing.stop
        else:
            kept[index] = len(lines)
            line = template.lines[index]
            if line.refrains:
                moved = [
                    replace(r, source_line=kept[r.source_line])
                    for r in line.refrains
                    if r.source_line in kept
                ]
                line = replace(line, refrains=tuple(moved))
            lines.append(line)
            index += 1
        lines_before[index] = len(lines)
    stanza_lines, start = [], 0
    for count in template.stanza_lines or ():
        stanza_lines.append(lines_before[start + count] - lines_before[start])
        start += count
    return Template(
        template.cipai,
        template.variant,
        tuple(lines),
        tuple(stanza_lines) or None,
        template.poems,
        prefers_entering=template.prefers_entering,
    )


def rephrased(template: Template, chosen: list[int | None]) -> Template:
    indexes = tuple([index for index in chosen if index is not None])
    return _rephrased(_Key(template), indexes) if indexes else template


def _span(grid: Grid, run: tuple[int, int]) -> int:
    return (2 << grid.spans[run[1] - 1][1]) - (2 << grid.spans[run[0]][0])


def phrased_as(verse: Verse, template: Template, ear: Ear) -> Template:
    """For a poem that fits the template."""
    grid = template.grid
    breaks = verse.line_breaks(grid.outline)
    marks = breaks | verse.pauses
    if not grid.choices or marks == grid.outline.marks:
        return template
    heard = ear.tones(verse.chars) if verse.unmarked else None

    def distance(index: int | None, form: Outline, span: int) -> float:
        if heard is not None and not span >> 1 & span & marks:
            if index is not None and template.phrasings[index].poems < COMMON_SHARE * template.poems:
                return float("inf")
            return heard.misses(form.level, form.oblique).bit_count()
        unexpected = span & marks & ~form.marks
        absent = form.marks & ~marks
        return (
            (unexpected & breaks).bit_count() * 3
            + unexpected.bit_count()
            + (absent & form.breaks).bit_count() * 2
            + absent.bit_count() * 0.5
        )

    chosen = []
    for run, options in grid.choices.items():
        span = _span(grid, run)
        if span & marks != options[0][1].marks:
            chosen.append(min(options, key=lambda option: distance(*option, span))[0])
    return rephrased(template, chosen)


def phrased_near(shape: str, template: Template) -> Template:
    """For a poem that does not fit, so that its sound lines are not blamed with the faulty one."""
    from rapidfuzz.distance import Indel

    grid, chosen = template.grid, []
    whole = grid.outline.shape
    for (start, _), options in grid.choices.items():
        before = grid.shape_index(grid.spans[start][0])
        head, tail = whole[:before], whole[before + len(options[0][1].shape) :]
        distances = [Indel.distance(shape, head + form.shape + tail) for _, form in options]
        chosen.append(options[distances.index(min(distances))][0])
    return rephrased(template, chosen)
