"""Induces data/prosody/tunes.* from the corpus. Run it after build_sounds.py."""

from collections.abc import Sequence
from dataclasses import astuple, replace
from pathlib import Path
from statistics import mode

import corpus
import orjson
from tune_lines import FEW_POEMS, template_of, written_template
from tune_samples import FACTS, NOT_TUNES, Names, Sample, by_tune, sample
from tune_stanzas import with_stanzas
from tune_tones import Habits
from tune_variants import Variant, variants

from poet_evolve.tools.prosody.template import Template
from poet_evolve.tools.prosody.tunes import FOLDER, FORMS, INDEX

MISPRINT_SHARE = 0.015
"""A form one character off the usual one is taken for a misprint unless this share of the poems have it."""
SHORTEST_FORM = 18
LONGEST_FORM = 240
"""莺啼序. Longer texts are suites printed as one poem."""


def _is_sound(variant: Variant, tune: str, usual_length: int) -> bool:
    """Neither mostly lost nor a fragment. A short form of a longer tune counts only if it is written down."""
    lost = min(poem.chars.count("□") for poem in variant.poems)
    short = variant.length < max(SHORTEST_FORM, min(0.7 * usual_length, 40))
    if short and str(variant.length) not in FACTS["stanzas"].get(tune, "").split():
        return False
    rhymed = len(variant.required) > 1 and variant.length in [*variant.required, *variant.usual]
    return rhymed and variant.length <= LONGEST_FORM and lost <= variant.length / 4


def _is_same_form(one: Template, other: Template) -> bool:
    return (one.grid.lengths, one.grid.last_tones) == (other.grid.lengths, other.grid.last_tones)


def _tune(tune: str, poems: list[Sample], found: list[Variant], habits: Habits) -> list[Template]:
    least = 1 if len(poems) < FEW_POEMS else 2
    lengths = [len(poem.chars) for poem in poems]
    usual_length = mode(lengths or [0])
    counted = [
        variant for variant in found if len(variant.poems) >= least and _is_sound(variant, tune, usual_length)
    ]
    counted = [
        variant
        for variant in counted
        if abs(variant.length - usual_length) != 1 or len(variant.poems) >= MISPRINT_SHARE * len(poems)
    ]
    counted.sort(key=lambda v: (-len(v.poems), -lengths.count(v.length), v.poems[0].chars.count("□")))
    templates = [template_of(tune, variant, poems, habits, least) for variant in counted]
    if tune in FACTS["forms"]:
        written = written_template(tune, FACTS["forms"][tune])
        same = [t for t in templates if _is_same_form(t, written)]
        templates = [
            replace(written, poems=sum(t.poems for t in same)),
            *(t for t in templates if t not in same),
        ]
    elif standard := next(
        (t for t in templates if t.grid.outline.length == FACTS["standard"].get(tune)), None
    ):
        templates.sort(key=lambda template: template is not standard)
    return [replace(template, variant=number) for number, template in enumerate(with_stanzas(templates), 1)]


def induce(labelled: Sequence[tuple[str, Sample]]) -> tuple[list[Template], dict[str, list[str]]]:
    """The templates, with the commonest tune first, and the tunes that each other name can mean."""
    names = Names(label for label, _ in labelled)
    poems = {tune: [] for tune in FACTS["forms"]} | by_tune(labelled, names)
    found = {tune: list(variants(samples)) for tune, samples in poems.items()}
    habits = Habits(variant for forms in found.values() for variant in forms)
    commonest = sorted(poems, key=lambda tune: -len(poems[tune]))
    templates = [t for tune in commonest for t in _tune(tune, poems[tune], found[tune], habits)]
    tunes = {template.cipai for template in templates}
    meanings = {
        name: [tune for tune in dict.fromkeys(meant) if tune in tunes]
        for name, meant in names.meanings.items()
    }
    return templates, {
        n: meant for n, meant in meanings.items() if meant not in ([], [n]) and n not in NOT_TUNES
    }


def write(templates: list[Template], aliases: dict[str, list[str]], folder: Path) -> None:
    forms = []
    for template in templates:
        length, *masks, shape = template.grid.outline
        forms.append(
            [template.cipai, template.variant, template.poems, length, [f"{m:x}" for m in masks], shape]
        )
    (folder / INDEX).write_bytes(orjson.dumps({"aliases": aliases, "forms": forms}))
    (folder / FORMS).write_bytes(b"".join(orjson.dumps(astuple(template)) + b"\n" for template in templates))


def main() -> None:
    templates, aliases = induce([(poem.name, sample(poem)) for poem in corpus.ci()])
    write(templates, aliases, FOLDER)
    print(f"{len({t.cipai for t in templates})} tunes, {len(templates)} variants, {len(aliases)} other names")


if __name__ == "__main__":
    main()
