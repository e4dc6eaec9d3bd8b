"""Every rule applied to one poem and one template."""

import math
from dataclasses import dataclass

from .align import lay_out
from .characters import fold
from .repeats import check_refrains, check_repetition
from .result import Fault
from .rhymes import RhymeSet, check_rhymes, rhyme_faults
from .template import Template
from .tones import Ear, ToneReport, check_tones
from .verse import Verse

# Evidence for a form, roughly as log odds against chance.
TONE_HIT, TONE_MISS, ADVICE_MISS = 0.5, -2.5, -1.5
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
    return math.log(poems + 1)


def review(verse: Verse, template: Template, ear: Ear, strict: bool) -> Review:
    template, lines, length_faults = lay_out(verse, template, ear)
    tones = check_tones(template, lines, ear, strict)
    rhymes = check_rhymes(template, lines, ear, strict)
    refrain_faults, unrepeated = check_refrains(template, fold("\n".join(lines)).split("\n"))
    repetition_faults, void = check_repetition(template, unrepeated, tones, strict)
    off_rhymes = rhyme_faults(rhymes, template, lines, ear)
    faults = length_faults + tones.faults + off_rhymes + refrain_faults + repetition_faults
    faults.sort(key=lambda fault: (fault.line, fault.column))

    hits = tones.hits
    for start, end in [template.grid.spans[index] for index in void]:
        hits &= ~((1 << end) - (1 << start))
    agreeing = required = partners = 0
    for rhyme in rhymes:
        agreeing += len(set(rhyme.agreeing) - void) if void else len(rhyme.agreeing)
        required += len(rhyme.required) - len(rhyme.unknown)
        partners += max(len(rhyme.agreeing) - 1, 0)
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
        + TONE_HIT * tones.hits.bit_count()
        + TONE_MISS * len(tones.faults)
        + ADVICE_MISS * len(tones.advice)
        + RHYME_HIT * partners
        + RHYME_MISS * len(off_rhymes)
        + LENGTH_FAULT * len(length_faults)
        + REFRAIN_FAULT * len(refrain_faults),
    )
