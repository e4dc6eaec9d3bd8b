"""Finding the forms that a poem is likeliest to be: masks and shapes rank all, and the best few are reviewed."""

from collections.abc import Sequence

from .catalogue import Catalogue, Entry
from .grid import Outline
from .review import ADVICE_MISS, TONE_HIT, TONE_MISS, Review, prior, review
from .tones import Ear, Tones
from .verse import Verse

MISPLACED_MARK, MISPLACED_STOP, SHAPE_EDIT = -2.0, -0.5, -1.0
CLOSE = 5.0
"""Forms within this much evidence of the best are reviewed in full, since rhymes can still decide."""
UNLIKELY = 20.0
MOST_REVIEWED = 3
NEAREST_SHAPES = 12
CONVINCING_TONES = 0.9

Ranking = list[tuple[float, Entry]]


def _best_first(ranking: Ranking) -> Ranking:
    return sorted(ranking, key=lambda pair: -pair[0])


def _marks_evidence(verse: Verse, marks: int, entry: Entry) -> float:
    if verse.unmarked:
        return 0.0
    form = entry.outline
    misplaced = form.breaks & ~marks | marks & ~form.marks
    return MISPLACED_MARK * misplaced.bit_count() + MISPLACED_STOP * (verse.stops ^ form.stops).bit_count()


def _tones_evidence(heard: Tones, entry: Entry) -> float:
    form = entry.outline
    misses = heard.misses(form.level, form.oblique)
    return (
        TONE_HIT * ((form.level | form.oblique) & ~misses).bit_count()
        + TONE_MISS * (misses & ~form.advisory).bit_count()
        + ADVICE_MISS * (misses & form.advisory).bit_count()
    )


def _rank_fitting(verse: Verse, entries: Sequence[Entry], ear: Ear) -> Ranking:
    heard, marks = ear.tones(verse.chars), verse.marks
    return _best_first(
        [(prior(e.poems) + _tones_evidence(heard, e) + _marks_evidence(verse, marks, e), e) for e in entries]
    )


def _rank_near(verse: Verse, entries: Sequence[Entry], shapes: Sequence[str], ear: Ear) -> Ranking:
    if verse.unmarked:
        return _rank_by_ends(verse, entries, ear)
    from rapidfuzz import process
    from rapidfuzz.distance import Indel

    nearest = process.extract(verse.shape, shapes, scorer=Indel.distance, limit=NEAREST_SHAPES)
    return _best_first(
        [(prior(entries[i].poems) + SHAPE_EDIT * edits, entries[i]) for _, edits, i in nearest]
    )


def _rank_by_ends(verse: Verse, entries: Sequence[Entry], ear: Ear) -> Ranking:
    """With no marks, a poem of the wrong length is known by its tones, counted from whichever end is sound."""
    heard, ranking = ear.tones(verse.chars), []
    gap = min(abs(entry.outline.length - len(verse.chars)) for entry in entries) + 2
    for entry in entries:
        form = entry.outline
        if abs(extra := len(verse.chars) - form.length) <= gap:
            from_start = heard.misses(form.level, form.oblique)
            from_end = Tones(*(mask << gap >> gap + extra for mask in heard)).misses(form.level, form.oblique)
            misses = min(
                (from_start & (1 << cut) - 1 | from_end >> cut << cut).bit_count()
                for cut in range(0, form.length + 8, 8)
            )
            fixed = (form.level | form.oblique).bit_count()
            evidence = TONE_HIT * (fixed - misses) + TONE_MISS * misses + 2 * SHAPE_EDIT * abs(extra)
            ranking.append((prior(entry.poems) + evidence, entry))
    return _best_first(ranking)


def _review_best(
    verse: Verse, ranking: Ranking, catalogue: Catalogue, ear: Ear, strict: bool
) -> list[Review]:
    return [
        review(verse, catalogue.template(entry), ear, strict)
        for evidence, entry in ranking[:MOST_REVIEWED]
        if evidence >= ranking[0][0] - CLOSE
    ]


def best_variant(
    verse: Verse, entries: Sequence[Entry], catalogue: Catalogue, ear: Ear, strict: bool
) -> Review:
    """Among the variants of a named tune."""
    if fitting := [entry for entry in entries if verse.fits(entry.outline)]:
        reviews = []
        for entry in fitting:
            reviews.append(review(verse, catalogue.template(entry), ear, strict))
            if not reviews[-1].faults and not reviews[-1].tones.advice:
                return reviews[-1]
        return max(reviews, key=lambda found: found.evidence)
    ranking = _rank_near(verse, entries, [entry.outline.shape for entry in entries], ear)
    return review(verse, catalogue.template(ranking[0][1]), ear, strict)


def is_convincing(found: Review) -> bool:
    doubts = len(found.tones.advice) / len(found.template.grid.line_at)
    return found.structure_ok and found.tonal_score - doubts >= CONVINCING_TONES


def likeliest(verse: Verse, catalogue: Catalogue, ear: Ear, strict: bool) -> tuple[Review, list[str]]:
    """The best form among all tunes, and the names of the likely tunes, best first."""
    same_length = catalogue.of_length(len(verse.chars))
    ranking = _rank_fitting(verse, [entry for entry in same_length if verse.fits(entry.outline)], ear)
    reviews = _review_best(verse, ranking, catalogue, ear, strict)
    others = [entry for evidence, entry in ranking if evidence >= ranking[0][0] - UNLIKELY]
    if not any(map(is_convincing, reviews)):
        near = _rank_near(verse, catalogue.entries, catalogue.shapes, ear)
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
    ranking = _rank_fitting(verse, fitting, ear) or _rank_near(
        verse, catalogue.entries, catalogue.shapes, ear
    )
    return list(
        dict.fromkeys(entry.cipai for evidence, entry in ranking if evidence >= ranking[0][0] - UNLIKELY)
    )
