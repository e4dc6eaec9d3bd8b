"""Every rule applied to one poem and one template."""

import math
from dataclasses import dataclass

from .align import Layout
from .grid import span
from .repeats import check_refrains, check_repetition
from .result import Fault
from .rhymes import RhymeSet, check_rhymes, rhyme_faults
from .template import Template
from .tones import Ear, ToneReport, check_tones

# Evidence for a form, roughly as log odds against chance.
TONE_HIT, TONE_MISS = 0.5, -2.5
ADVICE_HIT, ADVICE_MISS = 0.35, -1.5
RHYME_HIT, RHYME_MISS = 1.5, -2.0
LENGTH_FAULT, REFRAIN_FAULT = -5.0, -3.0


@dataclass(slots=True)
class Review:
    template: Template
    lines: list[str]
    structure_ok: bool
    tones: ToneReport
    rhymes: list[RhymeSet]
    faults: list[Fault]
    tonal_score: float
    rhyme_score: float
    evidence: float
    """How strongly the poem's sounds, and the form's frequency, speak for this form."""


def prior(poems: int) -> float:
    return 1.2 * math.log(poems + 1)


def review(layout: Layout, ear: Ear, strict: bool) -> Review:
    template, lines, length_faults = layout
    tones = check_tones(template, lines, ear, strict)
    rhymes = check_rhymes(template, lines, ear, strict)
    refrain_faults, unrepeated = check_refrains(template, lines)
    repetition_faults, void = check_repetition(template, unrepeated, tones, strict)
    off_rhymes = rhyme_faults(rhymes, template, lines, ear)
    faults = length_faults + tones.faults + off_rhymes + refrain_faults + repetition_faults
    faults.sort(key=lambda fault: (fault.line, fault.column))

    hits = tones.hits
    for start, end in [template.grid.spans[index] for index in void]:
        hits &= ~span(start, end)
    agreeing = required = partners = 0
    for rhyme in rhymes:
        agreeing += len(set(rhyme.agreeing) - void) if void else len(rhyme.agreeing)
        required += len(rhyme.required) - len(rhyme.unknown)
        partners += max(len(rhyme.agreeing) - 1, 0)
    advisory = template.grid.outline.advisory
    nothing_to_miss = float(not faults)
    return Review(
        template,
        lines,
        not length_faults,
        tones,
        rhymes,
        faults,
        hits.bit_count() / tones.fixed.bit_count() if tones.fixed else nothing_to_miss,
        agreeing / required if required else nothing_to_miss,
        prior(template.poems)
        + TONE_HIT * (tones.hits & ~advisory).bit_count()
        + ADVICE_HIT * (tones.hits & advisory).bit_count()
        + TONE_MISS * len(tones.faults)
        + ADVICE_MISS * len(tones.advice)
        + RHYME_HIT * partners
        + RHYME_MISS * len(off_rhymes)
        + LENGTH_FAULT * len(length_faults)
        + REFRAIN_FAULT * len(refrain_faults),
    )
