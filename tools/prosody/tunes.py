"""The tunes that ship, induced from the corpus by scripts/build_tunes.py."""

import sys
from dataclasses import replace
from functools import cache, lru_cache
from itertools import repeat
from pathlib import Path
from typing import Any

import orjson

from ...data import DATA_DIR
from .catalogue import Catalogue, Entry
from .grid import Outline
from .template import Line, Phrasing, Refrain, Template

FOLDER = DATA_DIR / "prosody"
INDEX, FORMS = "tunes.index.json", "tunes.jsonl"
CACHED_FORMS = 640
"""About 12 KB each. Reading one again costs less than checking a poem."""


def _line(row: list[Any]) -> Line:
    tones, pauses, rhyme, optional, refrains, advisory, level, oblique, others = row
    repeats = tuple([Refrain(*refrain) for refrain in refrains]) if refrains else ()
    return Line(
        sys.intern(tones),
        tuple(pauses),
        rhyme,
        optional,
        repeats,
        tuple(advisory),
        tuple(level),
        tuple(oblique),
        tuple(others),
    )


def _template(row: bytes) -> Template:
    """A row holds the fields of a `Template`, in order."""
    cipai, variant, lines, stanzas, poems, phrasings, prefers_entering, usual_rhymes = orjson.loads(row)
    return Template(
        cipai,
        variant,
        tuple(map(_line, lines)),
        tuple(stanzas) if stanzas else None,
        poems,
        tuple([Phrasing(start, stop, tuple(map(_line, rows)), n) for start, stop, rows, n in phrasings]),
        prefers_entering,
        tuple(usual_rhymes),
    )


def read_catalogue(folder: Path) -> Catalogue:
    index = orjson.loads((folder / INDEX).read_bytes())
    rows = (folder / FORMS).read_bytes().split(b"\n")
    entries = [
        Entry(cipai, variant, poems, Outline._make([length, *map(int, masks, repeat(16)), shape]), row)
        for row, (cipai, variant, poems, length, masks, shape) in enumerate(index["forms"])
    ]
    return Catalogue(
        entries, lru_cache(maxsize=CACHED_FORMS)(lambda row: _template(rows[row])), index["aliases"]
    )


@cache
def induced() -> Catalogue:
    return read_catalogue(FOLDER)


def resolve_tune(name: str) -> str:
    """The main name of a tune, given any of its names, in either script, with or without a title."""
    return induced().named(name)[0].cipai


def is_tune(name: str) -> bool:
    """Whether this is exactly a tune's name or alias, in either script."""
    return bool(induced().meanings(name))


def tune_names() -> list[str]:
    """Main names, commonest first."""
    return list(induced().tunes)


def aliases(cipai: str) -> list[str]:
    tune = resolve_tune(cipai)
    return [name for name, tunes in induced().aliases.items() if tune in tunes and name != tune]


def templates(cipai: str) -> list[Template]:
    """The standard form, then the other variants, commonest first."""
    return [induced().template(entry) for entry in induced().tunes[resolve_tune(cipai)]]


@lru_cache(maxsize=64)
def writing_template(cipai: str) -> Template:
    """The standard form, with the optional rhymes that most poems take made required."""
    template = induced().template(induced().named(cipai)[0])
    if not (usual := set(template.usual_rhymes)):
        return template
    lines = [
        replace(line, rhyme_optional=False) if i in usual else line for i, line in enumerate(template.lines)
    ]
    phrasings = [p for p in template.phrasings if usual.isdisjoint(range(p.start, p.stop))]
    return replace(template, lines=tuple(lines), phrasings=tuple(phrasings), usual_rhymes=())
