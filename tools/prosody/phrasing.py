"""Breaking a template's lines the way a poem does, where poems of that tune did so too."""

from dataclasses import replace
from functools import lru_cache
from itertools import accumulate, pairwise

from .grid import Grid, Outline, span
from .template import Line, Template
from .tones import Ear
from .verse import Verse

COMMON_SHARE = 0.15
"""Text with no marks is read in another phrasing only if this share of the variant's poems use it."""


@lru_cache(maxsize=256)
def _rephrased(grid: Grid, chosen: tuple[int, ...]) -> Template:
    """Keyed by the grid, which is hashed by identity."""
    template = grid.template
    phrasings = [template.phrasings[index] for index in chosen]
    starting_at = {phrasing.start: phrasing for phrasing in phrasings}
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
    breaks = pairwise(accumulate(template.stanza_lines or (), initial=0))
    stanza_lines = tuple([lines_before[stop] - lines_before[start] for start, stop in breaks])
    return replace(
        template, lines=tuple(lines), stanza_lines=stanza_lines or None, phrasings=(), usual_rhymes=()
    )


def rephrased(template: Template, chosen: list[int | None]) -> Template:
    indexes = tuple([index for index in chosen if index is not None])
    return _rephrased(template.grid, indexes) if indexes else template


def phrased_as(verse: Verse, template: Template, ear: Ear) -> Template:
    """For a poem that fits the template."""
    grid = template.grid
    breaks = verse.line_breaks(grid.outline)
    marks = breaks | verse.pauses
    if marks == grid.outline.marks or not grid.choices:
        return template
    heard = ear.tones(verse.chars) if verse.unmarked else None

    def distance(index: int | None, form: Outline, places: int) -> float:
        if heard is not None and not places >> 1 & places & marks:
            if index is not None and template.phrasings[index].poems <= COMMON_SHARE * template.poems:
                return float("inf")
            return heard.misses(form.level, form.oblique).bit_count()
        unexpected = places & marks & ~form.marks
        absent = form.marks & ~marks
        return (
            (unexpected & breaks).bit_count() * 3
            + unexpected.bit_count()
            + (absent & form.breaks).bit_count() * 2
            + absent.bit_count() * 0.5
        )

    chosen = []
    for (first, stop), options in grid.choices.items():
        places = span(grid.spans[first][0] + 1, grid.spans[stop - 1][1] + 1)
        if places & marks != options[0][1].marks:
            chosen.append(min(options, key=lambda option: distance(*option, places))[0])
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
