"""What poems show of a character's reading: the tone that its place asks for, and what it rhymes with."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from classical_sounds import Sound
from corpus import Poem

EDGE = "$"
MIN_POEMS_OF_FORM = 8
TELLING = 0.93
"""A place is evidence if this share of the one-toned characters in it agree."""

# The shares of level readings that are weighed. They crowd the ends, as most words have one tone.
_LOW = [0, 0.01, 0.02, 0.04, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4]
SHARES = np.array([*_LOW, 0.5, *(1 - share for share in reversed(_LOW))])

Dictionary = Mapping[str, Sequence[Sound]]


class Verse(NamedTuple):
    form: Hashable
    """Lines of one form have the same tonal pattern."""
    text: str
    rhymes_with: Sound | None


class Estimate(NamedTuple):
    """The share of uses that have a tone."""

    mean: float = 0.5
    at_least: float = 0.0
    """What the share is 95% sure to reach; 0 after a single use, which may be a misprint."""


def regulated_lines(poems: Iterable[Poem], sounds: Dictionary) -> Iterator[Verse]:
    """The lines of those 诗 that keep 粘对 and a level rhyme."""
    level = {char: found[0].level for char, found in sounds.items() if len({s.level for s in found}) == 1}
    for poem in poems:
        lines = re.split("[，。？！]", poem.text)[:-1]
        if len(lines) < 4 or len(lines) % 2 or set(map(len, lines)) not in ({5}, {7}):
            continue
        rhymes = Counter(sounds[line[-1]][0] for line in lines[1::2] if len(sounds.get(line[-1], ())) == 1)
        if not all(sound.level for sound in rhymes) or any(level.get(line[-1]) for line in lines[2::2]):
            continue
        # Each even place says whether the poem opens level, since the pattern alternates along and down.
        openings = Counter(
            level[line[place]] ^ (place == -6) ^ (number % 4 in (1, 2))
            for number, line in enumerate(lines)
            for place in range(-4, -len(line), -2)
            if line[place] in level
        )
        if openings.total() < 3 or min(openings[True], openings[False]) > openings.total() // 7:
            continue
        for number, line in enumerate(lines):
            partners = rhymes - Counter(sounds.get(line[-1], ())[:1] if line[-1] in level else ())
            rhyme = (
                next(iter(partners)) if number % 2 and len(partners) == 1 and partners.total() > 1 else None
            )
            yield Verse((len(line), openings[True] > openings[False], number % 4, number == 0), line, rhyme)


def ci_lines(poems: Iterable[Poem], sounds: Dictionary) -> Iterator[Verse]:
    by_form = defaultdict(list)
    for poem in poems:
        lines = re.findall("([^，。]+)([，。])", poem.text.replace("、", ""))
        by_form[poem.name, *(len(line) for line, _ in lines)].append(lines)
    for form, alike in by_form.items():
        for lines in alike:
            ends = {n: sounds.get(line[-1], ()) for n, (line, mark) in enumerate(lines) if mark == "。"}
            groups = Counter(found[0].group for found in ends.values() if len(found) == 1)
            for number, (line, _) in enumerate(lines):
                others = [found[0] for n, found in ends.items() if n != number and len(found) == 1]
                # Only a poem with one rhyme throughout says what a word rhymes with.
                one_rhyme = (
                    len(others) > 2 and len(groups) < 3 and len({(s.level, s.group) for s in others}) == 1
                )
                rhyme = Counter(others).most_common(1)[0][0] if number in ends and one_rhyme else None
                yield Verse((form, number) if len(alike) >= MIN_POEMS_OF_FORM else None, line, rhyme)


class Places:
    """Every character of the verses that stands where the form all but settles the tone."""

    def __init__(self, verses: Sequence[Verse], sounds: Dictionary) -> None:
        verses = [verse for verse in verses if verse.form is not None]
        self.text = EDGE + "".join(verse.text + EDGE for verse in verses)
        first_slot: dict[Hashable, int] = {}
        slots, free = [0], 1
        for form, text, _ in verses:
            if form not in first_slot:
                first_slot[form], free = free, free + len(text)
            slots += [*range(first_slot[form], first_slot[form] + len(text)), 0]
        slot, codes = np.array(slots), _codes(self.text)
        level, oblique = (
            np.bincount(
                slot, _among(codes, (c for c, found in sounds.items() if {s.level for s in found} == tone))
            )
            for tone in ({True}, {False})
        )
        chance = np.clip((level + 0.5) / (level + oblique + 1), 0.015, 0.985)[slot]
        self.index = np.flatnonzero(np.maximum(chance, 1 - chance) >= TELLING)
        self.chance = chance[self.index]

    def estimates(
        self, text: str, only: Iterable[str], neighbour: int = 0
    ) -> dict[str, dict[bool, Estimate]]:
        """For each character of `only` (with its neighbour at -1 or 1), how often it is level and oblique.

        `text` is `self.text`, folded or not. A character that is level in a share p of its uses turns up
        in a place that is level with chance q in proportion to pq + (1 - p)(1 - q).
        """
        codes = _codes(text).astype(np.int64)
        wanted = _among(codes[self.index], only)
        if not neighbour:
            # A line's end draws out readings that are rare elsewhere, and is weighed as a word is.
            wanted &= codes[self.index + 1] != ord(EDGE)
        index, chance = self.index[wanted], self.chance[wanted]
        start = index + min(neighbour, 0)
        _, first, key = np.unique(
            codes[start] << 21 | codes[start + abs(neighbour)], return_index=True, return_inverse=True
        )
        logs = np.array([np.bincount(key, np.log(p * chance + (1 - p) * (1 - chance))) for p in SHARES]).T
        belief = np.exp(logs - logs.max(axis=1, keepdims=True))
        belief /= belief.sum(axis=1, keepdims=True)
        level, oblique = (_summary(side, np.bincount(key)) for side in (belief, belief[:, ::-1]))
        return {
            text[at : at + 1 + abs(neighbour)]: {True: as_level, False: as_oblique}
            for at, as_level, as_oblique in zip(start[first].tolist(), level, oblique, strict=True)
        }


def _summary(belief: np.ndarray, uses: np.ndarray) -> Iterator[Estimate]:
    at_least = SHARES[(belief.cumsum(axis=1) > 0.05).argmax(axis=1)] * (uses > 1)
    return map(Estimate, (belief @ SHARES).tolist(), at_least.tolist())


def _codes(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


def _among(codes: np.ndarray, characters: Iterable[str]) -> np.ndarray:
    return np.isin(codes, _codes("".join(characters)), kind="table")
