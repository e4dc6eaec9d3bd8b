"""Which positions have a fixed tone: a variant's poems decide, helped by the habits of all ci."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from tune_variants import Variant, usual_tones

from poet_evolve.tools.prosody.grid import bits
from poet_evolve.tools.prosody.template import EITHER, LEVEL, OBLIQUE

WELL_ATTESTED = 30
ENOUGH_FOR_A_FAULT = 5
HABIT_WEIGHT = 4
"""The habits of all ci count for this many poems."""
STRESSED = 0.88
"""A position is stressed if, in phrases of its pattern, other poems agree there this often."""
FIXED_IF_STRESSED, FIXED_OTHERWISE = 0.92, 0.95
CUSTOMARY_IF_STRESSED, CUSTOMARY_OTHERWISE = 0.45, 0.84
OTHER_PATTERN_SHARE, OTHER_PATTERN_POEMS = 0.015, 3


class Position(NamedTuple):
    tone: str
    advisory: bool
    level: int
    oblique: int


class Habits:
    """For a phrase's pattern of tones, how often another poem of its tune agrees at each position."""

    def __init__(self, variants: Iterable[Variant]) -> None:
        self._phrases: dict[str, float] = defaultdict(float)
        self._agreement: dict[str, list[float]] = {}
        for variant in variants:
            phrases = defaultdict(list)
            for poem in variant.poems:
                for start, end in pairwise([0, *bits(poem.marks)]):
                    phrases[start, end].append(poem.tones[start:end])
            for patterns in phrases.values():
                if len(patterns) >= WELL_ATTESTED:
                    self._learn(patterns)
        self._commonest = sorted(self._phrases, key=lambda pattern: -self._phrases[pattern])

    def _learn(self, patterns: list[str]) -> None:
        columns = [Counter(column) for column in zip(*patterns, strict=True)]
        for pattern, count in Counter(patterns).items():
            # A pattern that is rare in its place is a slip there, and says nothing of where it is the rule.
            if set(pattern) <= {LEVEL, OBLIQUE} and count >= len(patterns) / 10:
                weight = count / len(patterns)
                self._phrases[pattern] += weight
                sums = self._agreement.setdefault(pattern, [0.0] * len(pattern))
                for index, (tone, column) in enumerate(zip(pattern, columns, strict=True)):
                    sums[index] += weight * column[tone] / (column[LEVEL] + column[OBLIQUE])

    def complete(self, pattern: str) -> str:
        """Fills what polyphones and ties leave open, from the commonest pattern that matches."""
        if EITHER in pattern and pattern.count(EITHER) * 2 <= len(pattern):
            for known in self._commonest:
                if len(known) == len(pattern) and all(
                    a in (b, EITHER) for a, b in zip(pattern, known, strict=True)
                ):
                    return known
        return pattern

    def agreement(self, pattern: str) -> list[float]:
        if pattern in self._agreement:
            return [total / self._phrases[pattern] for total in self._agreement[pattern]]
        # An irregular phrase still leans on its even positions and its last.
        return [0.9 if index % 2 or index == len(pattern) - 1 else 0.75 for index in range(len(pattern))]


def _leading_pattern(patterns: Sequence[str]) -> str:
    """Where poems split between a level and an oblique opening, a vote by position would mix the two."""
    beats = Counter(pattern[1::2] for pattern in patterns if set(pattern[1::2]) <= {LEVEL, OBLIQUE})
    if beats.total() < 10:
        return usual_tones(patterns)
    commonest = beats.most_common(1)[0][0]
    return usual_tones(pattern for pattern in patterns if pattern[1::2] == commonest)


def other_tones(found: Sequence[Position], patterns: Sequence[str]) -> tuple[str, ...]:
    """Patterns that break the template, but that poems choose as a whole: no single slip can produce one."""
    usual = _leading_pattern(patterns)
    fixed = [position.tone != EITHER and not position.advisory for position in found]
    choices = Counter(
        "".join(tone if fixed[index] or index % 2 else EITHER for index, tone in enumerate(pattern))
        for pattern in patterns
        if set(pattern) <= {LEVEL, OBLIQUE}
    )
    kept = []
    for pattern, count in choices.most_common():
        changed = [index for index, tone in enumerate(pattern) if tone not in (EITHER, usual[index])]
        often = count >= max(OTHER_PATTERN_POEMS, OTHER_PATTERN_SHARE * choices.total())
        if (
            often
            and len(changed) > 1
            and any(found[i].tone != EITHER for i in changed)
            and pattern[-1] == usual[-1]
        ):
            kept.append(pattern)
    return tuple(kept)


def positions(own: Sequence[str], borrowed: Sequence[str], habits: Habits) -> list[Position]:
    """One phrase, from its patterns in the variant's own poems and in the tune's other variants."""
    own_pattern = _leading_pattern(own or borrowed)
    pattern = habits.complete(_leading_pattern([*own, *borrowed]))
    found = []
    for index, (tone, habit) in enumerate(zip(pattern, habits.agreement(pattern), strict=True)):
        column = [phrase[index] for phrase in own]
        if own_pattern[index] not in (tone, EITHER):
            tone, habit = own_pattern[index], 0.5
        elif column.count(LEVEL if tone == OBLIQUE else OBLIQUE) < 2:
            column += [phrase[index] for phrase in borrowed]
        level, oblique = column.count(LEVEL), column.count(OBLIQUE)
        total, agreeing = level + oblique, level if tone == LEVEL else oblique
        expected = (agreeing + habit * HABIT_WEIGHT) / (total + HABIT_WEIGHT)
        stressed = habit >= STRESSED
        fixed = total >= ENOUGH_FOR_A_FAULT and expected >= (
            FIXED_IF_STRESSED if stressed else FIXED_OTHERWISE
        )
        customary = expected >= (CUSTOMARY_IF_STRESSED if stressed else CUSTOMARY_OTHERWISE)
        tone = tone if fixed or customary else EITHER
        found.append(Position(tone, tone != EITHER and not fixed, level, oblique))
    return found
