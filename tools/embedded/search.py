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
IN_A_FOOT = np.array([-7.0, -4.0, -2.3, -1.0, -1.0, 0.0], np.float32)
ACROSS_FEET = np.array([-3.0, -1.2, -0.4, 0.0, 0.0, 0.0], np.float32)
A_CLAUSE_ALONE = 4 * IN_A_FOOT
KNOWN_TRIPLE, KNOWN_ENDING = 0.5, 1.6
SAID_BEFORE, SAID_JUST_NOW, PAIR_SAID_BEFORE, RHYMED_BEFORE, DOUBLED = -3.5, -5.0, -6.0, -10.0, -1.0
STRANGE_COMPANY = -1.5
"""For a character that the corpus never puts beside this keyword."""
LOOK_AHEAD = 0.7

_KEYWORD = re.compile(f"[^{HOLE}]{{1,{MAX_KEYWORD}}}")


class Pattern(NamedTuple):
    """A line to be, such as `__孤灯___`."""

    text: str
    merit: float = 0.0
    hints: Mapping[int, Floats] | None = None
    """Log odds for each character at particular columns."""
    later: "Pattern | None" = None
    """The same keyword at its next possible place, for a path that passes this one by."""


class Move(NamedTuple):
    row: int
    pattern: Pattern
    char: str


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
        rests = [_rest(path, slot, column) for path in beam]
        told = self._taste.keyword_cost is not None
        keywords = [found[0] if told and (found := _KEYWORD.search(rest)) else "" for rest in rests]
        states, odds = self._predict(beam, slot, keywords)
        previous = self._back(beam, 1)

        moves = [Move(row, beam[row].pattern, rest[0]) for row, rest in enumerate(rests) if rest[0] != HOLE]
        ids = np.array(self._language.ids("".join(move.char for move in moves)), int)
        rows = np.array([move.row for move in moves], int)
        gains = odds[rows, ids].clip(min=UNKNOWN_CHARACTER)
        if slot.place:
            gains += self._joins(slot)[self._language.pairs[previous[rows], ids]]
        if self._taste.keyword_cost is not None:
            # Only the way into a keyword is judged: a rare name is no worse for being rare.
            inside = [slot.place > 0 and move.pattern.text[column - 1] != HOLE for move in moves]
            gains = np.where(np.array(inside, bool) | (ids == 0), 0, gains) - self._taste.keyword_cost

        holes = [(row, pattern) for row, path in enumerate(beam) if (pattern := _open(path.pattern, column))]
        if holes and slot.copy_of is None:
            free = [row for row, _ in holes]
            odds = odds[free] + self._preferences(slot, previous[free])
            for weights, (_, pattern) in zip(odds, holes, strict=True):
                weights += self._looking_ahead(pattern, slot, column)
            best, their_odds = _take_best(odds)
            alphabet = self._frame.alphabet
            moves += [
                Move(*hole, alphabet[n]) for hole, ns in zip(holes, best.tolist(), strict=True) for n in ns
            ]
            rows, ids = np.append(rows, np.repeat(free, BRANCHES)), np.append(ids, best)
            gains = np.append(gains, their_odds)
        if slot.place >= 2:
            known = self._language.knows_triples(self._back(beam, 2)[rows], previous[rows], ids)
            gains += known * (KNOWN_ENDING if slot.place == slot.length - 1 else KNOWN_TRIPLE)
            if told:
                beside = [move.pattern.text[column - 2 : column + 1].count(HOLE) == 1 for move in moves]
                gains += (np.array(beside, bool) & ~known) * STRANGE_COMPANY

        ranked = []
        for (row, pattern, char), gain in zip(moves, gains.tolist(), strict=True):
            text = beam[row].text
            if gain > -np.inf and not (text + char).endswith(self._taste.banned):
                if slot.copy_of is None:
                    gain += self._novelty(text, char, slot, pattern.text[column:])
                ranked.append((beam[row].score + gain, text + char, row, pattern))
        ranked.sort(key=itemgetter(0), reverse=True)
        return [
            Path(score, text, states[row], pattern) for score, text, row, pattern in ranked[: self._width]
        ]

    def _looking_ahead(self, pattern: Pattern, slot: Slot, column: int) -> Floats | float:
        """The pattern's hint, and how well each character leads to what must follow it."""
        odds = pattern.hints.get(column, 0.0) if pattern.hints else 0.0
        if slot.place + 1 == slot.length or (following := pattern.text[column + 1]) == HOLE:
            return odds
        return odds + LOOK_AHEAD * ACROSS_FEET.take(self._language.pairs[:, self._language.ids(following)[0]])

    @staticmethod
    def _joins(slot: Slot) -> Floats:
        if slot.length == 2:
            return A_CLAUSE_ALONE
        return IN_A_FOOT if slot.closes_foot else ACROSS_FEET

    def _preferences(self, slot: Slot, previous: Ids) -> Floats:
        liking = (
            self._taste.liking + self._frame.choices(slot) + (self._taste.rhyme_liking if slot.rhymes else 0)
        )
        if slot.place:
            return liking + self._joins(slot).take(self._language.pairs[previous])
        return liking

    def _novelty(self, text: str, char: str, slot: Slot, rest: str) -> float:
        """What it costs to say again what has been said, or what the pattern is about to say."""
        taste = self._taste
        pair = text[-1:] + char if slot.place else ""
        gain = taste.pairs.get(pair, 0.0)
        if pair == char + char and rest[0] == HOLE and text.count(char) == 1 and char not in rest:
            gain += DOUBLED
        elif char in text or char in taste.elsewhere or (rest[0] == HOLE and char in rest):
            gain += SAID_BEFORE * max(text.count(char), 1) + SAID_JUST_NOW * (char in text[-12:])
            gain += RHYMED_BEFORE * (rest[0] == HOLE and slot.rhymes)
        if pair and (pair in text or pair in taste.elsewhere):
            gain += PAIR_SAID_BEFORE
        return gain


def _take_best(odds: Floats) -> tuple[Ids, Floats]:
    """The best few of each row and their odds. Striking them out in turn is quicker than a partition."""
    rows = np.arange(len(odds))
    best, taken = np.empty((len(odds), BRANCHES), np.int64), np.empty((len(odds), BRANCHES), np.float32)
    for turn in range(BRANCHES):
        best[:, turn] = columns = odds.argmax(axis=1)
        taken[:, turn], odds[rows, columns] = odds[rows, columns], -np.inf
    return best, taken


def _rest(path: Path, slot: Slot, column: int) -> str:
    """What the pattern holds from here to the end of the clause."""
    rest = path.pattern.text[column : column + slot.length - slot.place]
    return rest if slot.copy_of is None else path.text[slot.copy_of] + rest[1:]


def _open(pattern: Pattern, column: int) -> Pattern | None:
    """The pattern under which any character may stand in this column, if there is one."""
    if pattern.text[column] == HOLE:
        return pattern
    return pattern.later if not pattern.text[:column].strip(HOLE) else None
