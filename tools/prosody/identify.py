"""Finding the likeliest forms of a poem: masks and shapes rank them all, and the best few are reviewed."""

from collections.abc import Sequence

from .align import Layout, lay_out
from .catalogue import Catalogue, Entry
from .grid import Outline
from .ranking import SHAPE_EDIT, Ranking, rank_fitting, rank_near
from .review import LENGTH_FAULT, Review, prior, review
from .tones import Ear
from .verse import Verse

CLOSE = 5.0
"""Forms within this much evidence of the best are reviewed in full, since rhymes can still decide."""
UNLIKELY = 20.0
MOST_REVIEWED = 3
MOST_LAID_OUT = 4
FAR_COMMONER = 8
ONE_SLIP = 1.5
MOST_DOUBTS = 0.15
"""Tones that miss for each that fits, in a poem that is plainly of its tune."""


def _review_best(
    verse: Verse, ranking: Ranking, catalogue: Catalogue, ear: Ear, strict: bool
) -> list[Review]:
    return [
        review(lay_out(verse, catalogue.template(entry), ear), ear, strict)
        for evidence, entry in ranking[:MOST_REVIEWED]
        if evidence >= ranking[0][0] - CLOSE
    ]


def _mending(layout: Layout, ear: Ear) -> float:
    """Lines and characters to mend, and a rhyme in the wrong tone, which tells 平韵 from 仄韵 variants."""
    grid, lines = layout.template.grid, layout.lines
    miscount = sum([abs(len(line) - length) for line, length in zip(lines, grid.lengths, strict=True)])
    rhymed = [index for required, _ in grid.rhyme_sets.values() for index in required if lines[index]]
    clashes = sum([not ear.rhymes(lines[index], grid.last_tones[index]).groups for index in rhymed])
    return len(layout.faults) + (miscount + max(clashes - 1, 0)) / 2


def _nearest_layout(verse: Verse, entries: Sequence[Entry], catalogue: Catalogue, ear: Ear) -> Layout:
    """The variant that needs the least mending, and the commoner of two that need the same."""
    layouts, ranking = [], rank_near(verse, entries, ear)
    for evidence, entry in ranking[:MOST_LAID_OUT]:
        if evidence < ranking[0][0] - 2 * CLOSE:
            break
        layout = lay_out(verse, catalogue.template(entry), ear)
        layouts.append((mending := _mending(layout, ear), layout))
        if mending <= ONE_SLIP:
            break
    return max(layouts, key=lambda pair: prior(pair[1].template.poems) + LENGTH_FAULT * pair[0])[1]


def _as_a_slip(
    verse: Verse, found: Review, commoner: Sequence[Entry], catalogue: Catalogue, ear: Ear
) -> Layout | None:
    """A line one character off a far commoner form is a slip, unless it has the rare variant's tones."""
    doubted = {found.lines[doubt.line - 1] for doubt in found.tones.faults + found.tones.advice}
    for entry in commoner:
        if (
            doubted
            and abs(entry.outline.length - len(verse.chars)) == 1
            and entry.poems >= FAR_COMMONER * max(found.template.poems, 1)  # a book counts no poems
        ):
            layout = lay_out(verse, catalogue.template(entry), ear)
            if len(layout.faults) == 1 and layout.lines[layout.faults[0].line - 1] in doubted:
                return layout
    return None


def best_variant(
    verse: Verse, entries: Sequence[Entry], catalogue: Catalogue, ear: Ear, strict: bool
) -> Review:
    """Among the variants of a named tune."""
    reviews = []
    for entry in entries:
        if verse.fits(entry.outline):
            reviews.append(review(lay_out(verse, catalogue.template(entry), ear), ear, strict))
            if not reviews[-1].faults and not reviews[-1].tones.advice:
                return reviews[-1]
    if not reviews:
        return review(_nearest_layout(verse, entries, catalogue, ear), ear, strict)
    found = max(reviews, key=lambda found: found.evidence)
    slip = _as_a_slip(verse, found, entries, catalogue, ear)
    return review(slip, ear, strict) if slip else found


def is_convincing(found: Review) -> bool:
    return found.structure_ok and is_plainly_its_tune(found)


def is_plainly_its_tune(found: Review) -> bool:
    """At most one line is of the wrong length, and the sounds of the others fit."""
    kinds = [fault.kind for fault in found.faults]
    doubts = kinds.count("tone") + len(found.tones.advice)
    return kinds.count("length") <= 1 and doubts <= MOST_DOUBTS * found.tones.hits.bit_count()


def likeliest(verse: Verse, catalogue: Catalogue, ear: Ear, strict: bool) -> tuple[Review, list[str]]:
    """The best form among all tunes, and the names of the likely tunes, best first."""
    same_length = catalogue.of_length(len(verse.chars))
    ranking = rank_fitting(verse, [entry for entry in same_length if verse.fits(entry.outline)], ear)
    reviews = _review_best(verse, ranking, catalogue, ear, strict)
    others = [entry for evidence, entry in ranking if evidence >= ranking[0][0] - UNLIKELY]
    if not any(map(is_convincing, reviews)):
        near = rank_near(verse, catalogue.near_length(len(verse.chars)), ear)
        near = [pair for pair in near if not verse.fits(pair[1].outline)]
        reviews += _review_best(verse, near, catalogue, ear, strict)
        others = [entry for _, entry in near[:MOST_REVIEWED]] + others + [entry for _, entry in near]
    if len(reviews) > 1:
        reviews.sort(key=lambda found: -found.evidence - _shape_evidence(verse, found))
    names = [found.template.cipai for found in reviews] + [entry.cipai for entry in others]
    return reviews[0], list(dict.fromkeys(names))


def likeliest_reading(
    readings: list[Verse], catalogue: Catalogue, ear: Ear, strict: bool
) -> tuple[Review, list[str]]:
    """The first reading of a paste that is plainly some tune, or else the one with most to be said for it."""
    answers = []
    for verse in readings:
        answers.append(likeliest(verse, catalogue, ear, strict))
        if is_convincing(answers[-1][0]):
            break
    return max(answers, key=lambda answer: answer[0].evidence)


def closest_reading(readings: list[Verse], forms: list[Outline]) -> Verse:
    """Only the tune can tell a title or a preface from verse."""
    if len(readings) == 1:
        return readings[0]
    fitting = (verse for verse in readings if any(map(verse.fits, forms)))
    return next(fitting, None) or min(
        readings, key=lambda verse: min(abs(len(verse.chars) - form.length) for form in forms) // 2
    )


def _shape_evidence(verse: Verse, found: Review) -> float:
    if verse.unmarked:
        return 0.0
    from rapidfuzz.distance import Indel

    return SHAPE_EDIT * Indel.distance(verse.shape, found.template.grid.outline.shape)


def likely_names(verse: Verse, catalogue: Catalogue, ear: Ear) -> list[str]:
    """The likeliest tunes by masks and shapes alone, to set beside a tune that was named."""
    fitting = [entry for entry in catalogue.of_length(len(verse.chars)) if verse.fits(entry.outline)]
    ranking = rank_fitting(verse, fitting, ear) or rank_near(
        verse, catalogue.near_length(len(verse.chars)), ear
    )
    return list(
        dict.fromkeys(entry.cipai for evidence, entry in ranking if evidence >= ranking[0][0] - UNLIKELY)
    )
