"""Stanza breaks, which the corpus does not mark: those written down, carried to other variants."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from rapidfuzz.distance import Indel
from tune_samples import FACTS

from poet_evolve.tools.prosody.template import Template

ALIKE = 0.86
"""Shapes less similar than this are different tunes under one name."""
SHORTEST_PAIR = 36
"""A shorter poem with two like halves may be one stanza, as a quatrain is."""


def _sentence_ends(template: Template) -> list[int]:
    """A stanza ends only where a required rhyme does, in any phrasing."""
    return [end for _, end in template.grid.spans if template.grid.outline.stops >> end & 1]


def _pieces(template: Template, breaks: Sequence[int]) -> list[str]:
    grid = template.grid
    cuts = [0, *map(grid.shape_index, breaks), len(grid.outline.shape)]
    return [grid.outline.shape[start:end] for start, end in pairwise(cuts)]


def _carried(template: Template, stanzas: list[str]) -> tuple[float, list[int]] | None:
    """The breaks that best match these stanzas' shapes, if the match is close and has no rival."""
    grid, shape = template.grid, template.grid.outline.shape
    ends = [end for end in _sentence_ends(template) if end < grid.outline.length]
    paths: list[tuple[int, list[int]]] = [(0, [])]
    for stanza in stanzas[:-1]:
        steps = [
            (
                edits
                + Indel.distance(
                    stanza, shape[grid.shape_index(path[-1]) if path else 0 : grid.shape_index(end)]
                ),
                [*path, end],
            )
            for edits, path in paths
            for end in ends
            if not path or end > path[-1]
        ]
        paths = sorted(steps)[:6]
    ranked = sorted(
        (edits + Indel.distance(stanzas[-1], _pieces(template, path)[-1]), path) for edits, path in paths
    )
    if not ranked or (len(ranked) > 1 and ranked[1][0] - ranked[0][0] < 2):
        return None
    similarity = 1 - ranked[0][0] / (len(shape) + sum(map(len, stanzas)))
    return (similarity, ranked[0][1]) if similarity >= ALIKE else None


def _like_halves(template: Template) -> list[int] | None:
    length, ends = template.grid.outline.length, _sentence_ends(template)
    if length >= SHORTEST_PAIR and length / 2 in ends:
        first, second = (piece.replace(".", "") for piece in _pieces(template, [length // 2]))
        if first == second:
            return [length // 2]
    return None


def _written(template: Template) -> list[int] | None:
    for form in FACTS["stanzas"].get(template.cipai, "").split():
        *breaks, length = accumulate(map(int, form.split("+")))
        if length == template.grid.outline.length and set(breaks) <= set(_sentence_ends(template)):
            return breaks
    return None


def _with_breaks(template: Template, breaks: list[int] | None) -> Template:
    if breaks is None:
        return template
    lines = [0, *(template.grid.line_at[end] for end in breaks), len(template.lines)]
    return replace(template, stanza_lines=tuple(stop - start for start, stop in pairwise(lines)))


def with_stanzas(templates: list[Template]) -> list[Template]:
    known = [_written(template) for template in templates]
    known = [
        _like_halves(t) if breaks is None else breaks for t, breaks in zip(templates, known, strict=True)
    ]
    models = [_pieces(t, breaks) for t, breaks in zip(templates, known, strict=True) if breaks is not None]
    # A tune of two like stanzas is also sung as one, and a tune of one is doubled.
    models += [model[:1] for model in models if len(model) == 2 and model[0] == model[1]]
    models += [model * 2 for model in models if len(model) == 1]
    done = []
    for template, breaks in zip(templates, known, strict=True):
        if breaks is None:
            matches = [match for model in models if (match := _carried(template, model))]
            breaks = max(matches)[1] if matches else None
        done.append(_with_breaks(template, breaks))
    return done
