"""Sorting a tune's poems into variants, and finding where each variant rhymes."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from tune_samples import Sample

from poet_evolve.tools.prosody.grid import bits
from poet_evolve.tools.prosody.template import EITHER, LEVEL, OBLIQUE

LIKE_TONES = 0.66
"""Poems of one form share about 85% of their tones, and unrelated ones half."""
CHANCE = 0.12
"""How often two unrelated words of one tone rhyme."""
SAME_SET = 0.55
OPTIONAL_RHYME = 0.3
REQUIRED_RHYME = 0.85
DECLINED_SHARE = 0.04


@dataclass
class Variant:
    poems: list[Sample]
    rhymes: dict[int, int]
    """The rhyme set of each place that has one."""
    required: list[int]
    usual: list[int]
    """Optional rhymes that most poems take."""

    @property
    def length(self) -> int:
        return len(self.poems[0].chars)


def share(facts: Iterable[object]) -> float:
    return fmean([bool(fact) for fact in facts] or [0])


def usual_tones(patterns: Iterable[str]) -> str:
    leads = (column.count(LEVEL) - column.count(OBLIQUE) for column in zip(*patterns, strict=True))
    return "".join(LEVEL if lead > 0 else OBLIQUE if lead < 0 else EITHER for lead in leads)


def likeness(tones: Iterable[str], others: Iterable[str]) -> float:
    pairs = [a == b for a, b in zip(tones, others, strict=True) if a in "平仄" and b in "平仄"]
    return share(pairs) if pairs else 1.0


def _usual(masks: Sequence[int]) -> list[int]:
    counts = Counter(place for mask in masks for place in bits(mask))
    return sorted(place for place, count in counts.items() if count * 2 >= len(masks))


def _like_the_commonest(poems: list[Sample]) -> list[Sample]:
    shapes = Counter((poem.marks, poem.tones[-1]) for poem in poems)
    commonest = max(shapes, key=shapes.__getitem__)
    core = [poem for poem in poems if (poem.marks, poem.tones[-1]) == commonest]
    tones = usual_tones(poem.tones for poem in core)
    seed = max(core, key=lambda poem: likeness(poem.tones, tones))
    core = [poem for poem in core if likeness(poem.tones, seed.tones) >= LIKE_TONES]
    tones, stops = usual_tones(poem.tones for poem in core), _usual([poem.stops for poem in core])
    return [
        poem
        for poem in poems
        if poem is seed
        or (
            share(poem.marks >> place & 1 for place in stops) >= 0.8
            and likeness(poem.tones, tones) >= LIKE_TONES
            and likeness((poem.tones[p - 1] for p in stops), (tones[p - 1] for p in stops)) >= 0.7
        )
    ]


def _rhyming(poems: list[Sample], place: int, partners: list[int], in_tone: bool = False) -> float:
    """How often a place rhymes with the others of a set. An unmarked place does not rhyme."""
    facts = []
    for poem in poems:
        families = poem.families.get(place)
        for other in partners[-4:]:
            if poem.families.get(other) and families != frozenset():
                alike = not in_tone or {poem.tones[place - 1], poem.tones[other - 1]} != {LEVEL, OBLIQUE}
                facts.append(alike and families and families & poem.families[other])
    return share(facts) if facts else SAME_SET


def _beyond_chance(poems: int, stopped: float) -> float:
    """How often a place must rhyme to be an optional rhyme. An editor's stops there lower the bar."""
    if stopped >= 0.1 and stopped * poems >= 2:
        return 1.5 * CHANCE
    return max(OPTIONAL_RHYME, CHANCE + 4 * math.sqrt(CHANCE * (1 - CHANCE) / poems))


def _is_often_declined(poems: list[Sample], place: int, partners: list[int]) -> bool:
    """Poems that do not rhyme there and that their editor marks so, as 李清照's 一剪梅 in its fourth line."""
    declined = sum(not poem.stops >> place & 1 and not _rhyming([poem], place, partners) for poem in poems)
    return declined >= max(2, DECLINED_SHARE * len(poems))


def _rhyme_scheme(poems: list[Sample]) -> Variant:
    stopped = {
        place: share(poem.stops >> place & 1 for poem in poems) for place in _usual([p.marks for p in poems])
    }
    tones = usual_tones(poem.tones for poem in poems)
    sets: list[list[int]] = []
    # The surest rhymes found the sets. Some editions mark rhymes with commas, so sound alone can add to them.
    for place in sorted(stopped, key=lambda place: (-round(stopped[place], 1), -place)):
        marked = stopped[place] >= 0.5
        rates = [_rhyming(poems, place, members[:4], in_tone=not marked) for members in sets]
        least = SAME_SET if marked else _beyond_chance(len(poems), stopped[place])
        if rates and max(rates) >= least:
            sets[rates.index(max(rates))].append(place)
        elif marked or stopped[place] * len(poems) >= max(2, len(poems) / 10):
            sets.append([place])

    real = [members for members in sets if len(members) > 1] or sets[:1]
    founded = [members for members in real if stopped[members[0]] >= 0.5]
    # A change of rhyme changes its tone too. Without that, it takes more than a few poems to show one.
    if len(poems) < 5 and len(founded) > 1 and len({tones[members[0] - 1] for members in founded}) == 1:
        real = [[place for members in founded for place in members], *(m for m in real if m not in founded)]
        sets = real + [members for members in sets if len(members) == 1]

    rhymes, required, usual = {}, [], []
    for number, members in enumerate(sorted(real, key=min), 1):
        rhymes |= dict.fromkeys(members, number)
        sure, most = [], []
        for place in members:
            partners = [other for other in members if other != place][:4]
            rate = _rhyming(poems, place, partners)
            by_mark = stopped[place] >= REQUIRED_RHYME and rate >= SAME_SET
            by_sound = rate >= REQUIRED_RHYME and (stopped[place] >= 0.5 or len(poems) >= 3)
            if (by_mark or by_sound) and not _is_often_declined(poems, place, partners):
                sure.append(place)
            elif rate >= SAME_SET and stopped[place] >= 0.5:
                most.append(place)
        required += sure if len(sure) > 1 else []
        usual += sure + most if len(sure + most) > 1 else []
    # A stop that rhymes with nothing in a thinly attested form is a slip, or a rhyme in dialect.
    for place in [members[0] for members in sets if members not in real and stopped[members[0]] >= 0.5]:
        if alike := [other for other in required if tones[other - 1] == tones[place - 1]]:
            rhymes[place] = rhymes[min(alike, key=lambda other: abs(other - place))]
    return Variant(poems, rhymes, sorted(required), [place for place in usual if place not in required])


def _departs(poem: Sample, variant: Variant) -> bool:
    """It lacks a mark at a required rhyme, or changes rhyme where the variant does not."""
    if any(place not in poem.families for place in variant.required):
        return True
    sets = defaultdict(list)
    for place in variant.required:
        if poem.families[place]:
            sets[variant.rhymes[place]].append(poem.families[place])
    for words in sets.values():
        family = Counter(name for names in words for name in sorted(names)).most_common(1)[0][0]
        off = [index for index, names in enumerate(words) if family not in names]
        half = len(words) // 2
        if len(off) >= 2 and off in (list(range(half)), list(range(len(words) - half, len(words)))):
            return True
    return False


def variants(poems: list[Sample]) -> Iterator[Variant]:
    by_length: dict[int, list[Sample]] = defaultdict(list)
    for poem in poems:
        by_length[len(poem.chars)].append(poem)
    for rest in by_length.values():
        while rest:
            variant = _rhyme_scheme(_like_the_commonest(rest))
            members = [poem for poem in variant.poems if not _departs(poem, variant)] or variant.poems[:1]
            yield variant if len(members) == len(variant.poems) else _rhyme_scheme(members)
            taken = set(members)
            rest = [poem for poem in rest if poem not in taken]
