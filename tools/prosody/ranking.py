"""Ranking many forms against a poem by their outlines alone, before any is laid out."""

from collections.abc import Sequence

from .catalogue import Entry
from .review import ADVICE_HIT, ADVICE_MISS, TONE_HIT, TONE_MISS, prior
from .tones import Ear, Tones
from .verse import Verse

MISPLACED_MARK, MISPLACED_STOP, SHAPE_EDIT = -2.0, -0.5, -1.0
NEAREST_SHAPES = 16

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
        TONE_HIT * ((form.level | form.oblique) & ~misses & ~form.advisory).bit_count()
        + ADVICE_HIT * (form.advisory & ~misses).bit_count()
        + TONE_MISS * (misses & ~form.advisory).bit_count()
        + ADVICE_MISS * (misses & form.advisory).bit_count()
    )


def rank_fitting(verse: Verse, entries: Sequence[Entry], ear: Ear) -> Ranking:
    if len(entries) < 2:
        return [(0.0, entry) for entry in entries]
    heard, marks = ear.tones(verse.chars), verse.marks
    return _best_first(
        [(prior(e.poems) + _tones_evidence(heard, e) + _marks_evidence(verse, marks, e), e) for e in entries]
    )


def rank_near(verse: Verse, entries: Sequence[Entry], ear: Ear) -> Ranking:
    if verse.unmarked:
        return _rank_by_ends(verse, entries, ear)
    from rapidfuzz import process
    from rapidfuzz.distance import Indel

    shapes = [entry.outline.shape for entry in entries]
    nearest = process.extract(verse.shape, shapes, scorer=Indel.distance, limit=NEAREST_SHAPES)
    return _best_first(
        [(prior(entries[i].poems) + SHAPE_EDIT * edits, entries[i]) for _, edits, i in nearest]
    )


def _rank_by_ends(verse: Verse, entries: Sequence[Entry], ear: Ear) -> Ranking:
    """With no marks, a poem of the wrong length is known by its tones, counted from both ends."""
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
