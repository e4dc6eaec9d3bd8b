"""The beam search that fills a line's holes, for writing and for mending."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from .cues import MAX_KEYWORD
from .frame import Frame, Slot
from .language import Floats, Ids, language
from .network import network

HOLE = "_"
BRANCHES = 6
UNKNOWN_CHARACTER = -10.0

# Log odds added to the language model's. Those for a pair go by its level, from unseen to word.
IN_A_FOOT = np.array([-7.0, -3.5, -1.8, -0.8, 0.0], np.float32)
ACROSS_FEET = np.array([-3.0, -1.0, -0.3, 0.0, 0.0], np.float32)
KNOWN_TRIPLE, KNOWN_ENDING = 0.5, 1.6
SAID_BEFORE, SAID_JUST_NOW, PAIR_SAID_BEFORE, RHYMED_BEFORE, DOUBLED = -3.5, -3.0, -6.0, -10.0, -1.0
NO_LEAD_WORD = -8.0

_KEYWORD = re.compile(f"[^{HOLE}]{{1,{MAX_KEYWORD}}}")


class Pattern(NamedTuple):
    """A line to be, such as `__孤灯___`."""

    text: str
    merit: float = 0.0
    hints: Mapping[int, Floats] | None = None
    """Log odds for each character at particular columns."""


class Path(NamedTuple):
    """A poem so far, without marks."""

    score: float
    text: str
    state: Floats
    pattern: Pattern = Pattern("")


@dataclass(frozen=True)
class Taste:
    topic: Floats
    liking: Floats
    """Log odds for each character that fills a hole."""
    rhyme_liking: Floats | float = 0.0
    pairs: Mapping[str, float] = field(default_factory=dict)
    banned: tuple[str, ...] = ()
    elsewhere: str = ""
    """Text that is not on the path, and should not be repeated either."""
    keyword_cost: float | None = None
    """If set, the model is told of a pattern's characters ahead, and each costs this in place of surprise."""


class Search:
    def __init__(self, frame: Frame, taste: Taste, width: int) -> None:
        self._frame, self._taste, self._width = frame, taste, width
        self._language, self._network = language(), network()
        self._lead_words = np.full(len(frame.alphabet), NO_LEAD_WORD, np.float32)
        self._lead_words[self._language.ids(self._language.lead_words)] = 0

    def start(self, text: str = "", heard: int = 0) -> Path:
        """The path of text already settled, of which the model reads the last `heard` characters."""
        path = Path(0.0, text[: len(text) - heard], self._network.blank_state())
        for position in range(len(text) - heard, len(text)):
            states, _ = self._predict([path], self._frame.slots[position], [""])
            path = Path(0.0, text[: position + 1], states[0])
        return path

    def fill(self, index: int, paths: Sequence[Path]) -> list[Path]:
        """The ways to go on through a line, each by its own pattern, best first."""
        beam = [path._replace(score=path.score + path.pattern.merit) for path in paths]
        for column, slot in enumerate(self._frame.line(index)):
            beam = self._advance(beam, slot, column) if beam else []
        start = self._frame.spans[index][0]
        distinct = {path.text: path for path in reversed(beam)}.values()
        sound = [path for path in distinct if not self._frame.misfits(index, path.text[start:])]
        return sorted(sound, key=itemgetter(0), reverse=True)

    def _predict(self, beam: Sequence[Path], slot: Slot, keywords: Sequence[str]) -> tuple[Floats, Floats]:
        ids = self._language.ids
        owed = np.array([[*ids(keyword[:2].ljust(2)), len(keyword)] for keyword in keywords])
        states = np.stack([path.state for path in beam])
        return self._network.step(states, self._back(beam, 1), slot.cues, owed, self._taste.topic)

    def _back(self, beam: Sequence[Path], steps: int) -> Ids:
        return np.array(self._language.ids("".join(path.text[-steps:].rjust(steps)[0] for path in beam)))

    def _advance(self, beam: Sequence[Path], slot: Slot, column: int) -> list[Path]:
        taste, told = self._taste, self._taste.keyword_cost is not None
        rests = [path.pattern.text[column : column + slot.length - slot.place] for path in beam]
        if slot.copy_of is not None:
            rests = [path.text[slot.copy_of] + rest[1:] for path, rest in zip(beam, rests, strict=True)]
        keywords = [found[0] if told and (found := _KEYWORD.search(rest)) else "" for rest in rests]
        states, odds = self._predict(beam, slot, keywords)
        previous = self._back(beam, 1)

        given = [row for row, rest in enumerate(rests) if rest[0] != HOLE]
        free = [row for row, rest in enumerate(rests) if rest[0] == HOLE]
        chars = [rests[row][0] for row in given]
        rows, ids = np.array(given, int), np.array(self._language.ids("".join(chars)), int)
        gains = odds[rows, ids].clip(min=UNKNOWN_CHARACTER) - (taste.keyword_cost or 0)
        if slot.place:
            gains += self._joins(slot)[self._language.pairs[previous[rows], ids]]
        if free:
            odds = odds[free] + self._frame.choices(slot) + self._preferences(slot, previous[free])
            for weights, row in zip(odds, free, strict=True):
                if (hints := beam[row].pattern.hints) and column in hints:
                    weights += hints[column]
            best = np.argpartition(odds, -BRANCHES, axis=1)[:, -BRANCHES:]
            chars += [self._frame.alphabet[number] for number in best.ravel().tolist()]
            rows, ids = np.append(rows, np.repeat(free, BRANCHES)), np.append(ids, best)
            gains = np.append(gains, np.take_along_axis(odds, best, axis=1))
        if slot.place >= 2:
            known = self._language.knows_triples(self._back(beam, 2)[rows], previous[rows], ids)
            gains += known * (KNOWN_ENDING if slot.place == slot.length - 1 else KNOWN_TRIPLE)

        ranked = []
        rhymes = slot.rhymes
        for row, char, gain in zip(rows.tolist(), chars, gains.tolist(), strict=True):
            path = beam[row]
            text = path.text + char
            if gain > -np.inf and not text.endswith(taste.banned):
                if slot.copy_of is None:
                    gain += self._novelty(path.text, char, slot, rhymes, rests[row])
                ranked.append((path.score + gain, text, row))
        ranked.sort(key=itemgetter(0), reverse=True)
        return [
            Path(score, text, states[row], beam[row].pattern) for score, text, row in ranked[: self._width]
        ]

    @staticmethod
    def _joins(slot: Slot) -> Floats:
        return IN_A_FOOT if slot.closes_foot else ACROSS_FEET

    def _preferences(self, slot: Slot, previous: Ids) -> Floats:
        liking = self._taste.liking + (self._taste.rhyme_liking if slot.rhymes else 0)
        if slot.place:
            return liking + self._joins(slot).take(self._language.pairs[previous])
        return liking + self._lead_words if slot.led else liking

    def _novelty(self, text: str, char: str, slot: Slot, rhymes: bool, rest: str) -> float:
        """What it costs to say again what has been said, or what the pattern is about to say."""
        taste = self._taste
        pair = text[-1:] + char if slot.place else ""
        gain = taste.pairs.get(pair, 0.0)
        if pair == char + char:
            gain += DOUBLED
        elif char in text or char in taste.elsewhere or (rest[0] == HOLE and char in rest):
            gain += SAID_BEFORE * max(text.count(char), 1) + SAID_JUST_NOW * (char in text[-12:])
            gain += RHYMED_BEFORE * (rhymes and rest[0] == HOLE)
        if pair and (pair in text or pair in taste.elsewhere):
            gain += PAIR_SAID_BEFORE
        return gain
