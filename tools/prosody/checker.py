"""Checking a ci, from pasted text to the result."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache

from ...state.errors import InputError
from ...state.limits import MAX_POEM_CHARS
from . import paste
from .align import lay_out
from .catalogue import Catalogue, Entry
from .display import in_stanzas, render
from .identify import best_variant, closest_reading, is_plainly_its_tune, likeliest_reading, likely_names
from .result import CheckResult
from .review import Review, review
from .rhymes import explain_rhymes
from .template import Template
from .tones import Ear, ear_for
from .tunes import induced
from .verse import Verse, parse

Book = Mapping[str, Sequence[Template]]
Cipu = str | os.PathLike[str] | Book | Catalogue
SIMILAR_TUNES = 3

_last_book: tuple[Book, Catalogue] | None = None


def catalogue_of(cipu: Cipu | None) -> Catalogue:
    global _last_book
    if cipu is None:
        return induced()
    if isinstance(cipu, Catalogue):
        return cipu
    if not isinstance(cipu, Mapping):
        from .cipu import load_cipu

        cipu = load_cipu(os.fspath(cipu))
    cached = _last_book
    if cached is None or cached[0] is not cipu:
        from .lending import with_lent_phrasings

        cached = _last_book = cipu, with_lent_phrasings(Catalogue.of(cipu, induced().synonyms()), induced())
    return cached[1]


def _read(text: str) -> tuple[list[Verse], str | None]:
    """The readings of a paste, likeliest first, and the tune that it names."""
    pasted = paste.extract(text)
    verse = parse(pasted.body)
    if not verse.chars:
        raise InputError("the text has no Chinese characters to check")
    if len(verse.chars) > MAX_POEM_CHARS:
        raise InputError(f"the poem is over the limit of {MAX_POEM_CHARS:,} characters")
    others = [other for other in map(parse, pasted.alternatives) if 0 < len(other.chars) <= MAX_POEM_CHARS]
    return [verse, *others], pasted.cipai_hint


@cache
def _allusion_finder() -> Callable[[str], list[dict[str, str]]]:
    """Imported late, since that package imports this one."""
    from ..allusions.matching import find_allusions

    return find_allusions


def _result(found: Review, similar: list[str], ear: Ear) -> CheckResult:
    template, lines = found.template, found.lines
    text = render(template, lines)
    feedback, diagnostics = explain_rhymes(found.rhymes, template, lines, ear)
    return CheckResult(
        cipai=template.cipai,
        variant=template.variant,
        structure_ok=found.structure_ok,
        tonal_score=round(found.tonal_score, 4),
        rhyme_score=round(found.rhyme_score, 4),
        conforms=not found.faults,
        text=text,
        stanzas=in_stanzas(template, lines),
        stanzas_known=template.stanza_lines is not None,
        faults=found.faults,
        advice=found.tones.advice,
        ambiguous=found.tones.ambiguous,
        unknown=found.tones.unknown,
        similar_cipai=[name for name in similar if name != template.cipai][:SIMILAR_TUNES],
        allusions=_allusion_finder()(text),
        rhyme_feedback=feedback,
        rhyme_diagnostics=diagnostics,
        template=template,
        lines=lines,
    )


def check(
    text: str,
    cipai: str | None = None,
    rhyme_book: str = "cilin",
    cipu: Cipu | None = None,
    strict: bool = False,
) -> CheckResult:
    """Check a ci against the tune named, the tune in its title line, or else the likeliest tune.

    `cipu` is a printed book or a template file to use in place of the induced tunes. With `strict`, the rule
    for poems that the product writes, a rhyme set keeps to one group and uses no word three times, and no
    character of unknown tone stands at a fixed position.
    """
    catalogue, ear = catalogue_of(cipu), ear_for(rhyme_book)
    entries: list[Entry] = catalogue.named(cipai) if cipai else []
    readings, hint = _read(text)
    if hint and not entries:
        with suppress(InputError):
            entries = catalogue.named(hint)
    if not entries:
        return _result(*likeliest_reading(readings, catalogue, ear, strict), ear)
    verse = closest_reading(readings, [entry.outline for entry in entries])
    found = best_variant(verse, entries, catalogue, ear, strict)
    return _result(found, [] if is_plainly_its_tune(found) else likely_names(verse, catalogue, ear), ear)


def check_against(
    text: str, template: Template, rhyme_book: str = "cilin", strict: bool = False
) -> CheckResult:
    """Check a ci against one form. The result's template is that form, phrased as the poem phrases it."""
    ear = ear_for(rhyme_book)
    verse = closest_reading(_read(text)[0], [template.grid.outline])
    return _result(review(lay_out(verse, template, ear), ear, strict), [], ear)
