"""A printed form shows how one poem breaks its sentences. The induced tunes lend it the other ways."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate, pairwise

from .catalogue import Catalogue, Entry
from .grid import Outline, bits, span
from .template import Line, Phrasing, Template


def _shared(form: Outline, other: Outline) -> Iterator[tuple[int, int]]:
    """Each sentence, from rhyme to rhyme, that `other` has too.

    The two must be of one length, and agree in their rhymes' places up to that sentence or after it.
    """
    rhymes = form.stops | 1 << form.length
    lacking = rhymes & ~other.breaks
    for start, end in pairwise([0, *bits(rhymes)]) if form.length == other.length else ():
        if not lacking & span(0, end + 1) or not lacking >> start:
            yield start, end


def _allowed(form: Outline, kin: Sequence[Entry]) -> int:
    allowed = form.allowed
    for entry in kin:
        for start, end in _shared(form, entry.outline):
            allowed |= entry.outline.allowed & span(start + 1, end)
    return allowed


def _ways(template: Template) -> Iterator[tuple[int, int]]:
    """The line ends and the marks of a whole template, in each of its phrasings."""
    grid, own = template.grid, template.grid.outline
    yield own.breaks, own.marks
    for (first, stop), options in grid.choices.items():
        rest = ~span(grid.spans[first][0] + 1, grid.spans[stop - 1][1] + 1)
        for _, form in options[1:]:
            yield own.breaks & rest | form.breaks, own.marks & rest | form.marks


def _recut(template: Template, start: int, breaks: int, marks: int) -> Iterator[Line]:
    """The book's own tones and rhymes, in other lines."""
    grid, tones = template.grid, "".join(line.tones for line in template.lines)
    ending_at = {end: line for (_, end), line in zip(grid.spans, template.lines, strict=True)}
    for first, end in pairwise([start, *bits(breaks)]):
        printed = ending_at.get(end, Line(""))
        yield Line(
            tones[first:end],
            tuple(bits((marks & span(first + 1, end)) >> first)),
            printed.rhyme,
            printed.rhyme_optional,
            advisory=tuple(bits((grid.outline.advisory & span(first, end)) >> first)),
        )


def _with_phrasings(template: Template, kin: Sequence[Template]) -> Template:
    grid, form = template.grid, template.grid.outline
    bound = {i for index, refrain in grid.refrains for i in (index, refrain.source_line)}
    stanza_ends = set(accumulate(template.stanza_lines or ()))
    found: dict[tuple[int, int], Phrasing] = {}
    for other in kin:
        for start, end in _shared(form, other.grid.outline):
            first, stop = grid.line_at[start], grid.line_at[end - 1] + 1
            if not bound.isdisjoint(range(first, stop)) or not stanza_ends.isdisjoint(range(first + 1, stop)):
                continue
            for way in _ways(other):
                breaks, marks = (mask & span(start + 1, end) | 1 << end for mask in way)
                if marks & ~form.marks and (start, marks) not in found:
                    found[start, marks] = Phrasing(first, stop, tuple(_recut(template, start, breaks, marks)))
    return replace(template, phrasings=tuple(found.values()))


def with_lent_phrasings(book: Catalogue, lender: Catalogue) -> Catalogue:
    """The book, where a 句 may also fall wherever the lender's forms of that tune put it."""
    kin = {tune: [e for name in lender.meanings(tune) for e in lender.tunes[name]] for tune in book.tunes}

    @lru_cache(maxsize=512)
    def load(row: int) -> Template:
        template = book.template(book.entries[row])
        return _with_phrasings(template, [lender.template(entry) for entry in kin[template.cipai]])

    entries = [
        entry._replace(outline=entry.outline._replace(allowed=_allowed(entry.outline, kin[entry.cipai])))
        for entry in book.entries
    ]
    return Catalogue(entries, load, book.aliases)
