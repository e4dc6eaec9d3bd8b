"""What the embedded poet counted in the corpus: its alphabet, words, collocations and seasons."""

import threading
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from ...data import DATA_DIR
from ..prosody.characters import fold

WORDS_PATH = DATA_DIR / "embedded" / "poet_words.json"
COUNTS_PATH = DATA_DIR / "embedded" / "poet_counts.npz"

PAIR_LEVELS = (2, 5, 20)
"""A pair's level is the number of these counts that it reaches."""
WORD = len(PAIR_LEVELS) + 1
"""The level of a pair that fills a metrical foot."""
CI_WORD = WORD + 1
"""That of a word which ci use, and not 诗 alone."""
TRIPLE_BITS = 23

Ids = NDArray[np.int64]
Floats = NDArray[np.floating[Any]]


def triple_slots(first: Ids, second: Ids, third: Ids) -> tuple[Ids, Ids]:
    """The two bits of the Bloom filter that stand for three characters in a row."""
    key = (first << 24 | second << 12 | third).astype(np.uint64)
    mixed = key * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> 32) * np.uint64(0xBF58476D1CE4E5B9)
    high, low = mixed >> 64 - TRIPLE_BITS, mixed >> 16 & (1 << TRIPLE_BITS) - 1
    return high.astype(np.int64), low.astype(np.int64)


def in_most_fonts(text: str) -> bool:
    """Rare characters have simplified forms, such as that of 鴂, which few readers can display."""
    return all(char <= "\uffff" for char in text)


class Language:
    def __init__(self, words: dict[str, Any], counts: dict[str, NDArray[Any]]) -> None:
        self.alphabet: str = words["alphabet"]
        """Commonest first. The first is a blank, which stands for no character or an unknown one."""
        self.traditional: str = words["traditional"]
        self.lead_words: str = words["lead_words"]
        self.lead_lines: dict[str, list[int]] = words["lead_lines"]
        """Where the lines that open with a 领字 start, by tune and length."""
        self.couplets: dict[str, list[int]] = words["couplets"]
        """Likewise, the lines that answer the one before."""
        self.cries: str = words["cries"]
        """Characters that poets have said over and over as a whole line, like 错错错."""
        self.clashes: dict[str, dict[str, float]] = words["clashes"]
        """For a season, a mood or an hour: how strongly each character or word belongs to another."""
        self.associations: dict[str, list[str]] = words["associations"]
        """The words of poems that have this character or word in their title."""
        self.rarity: Floats = counts["rarity"]
        self.lyricism: Floats = counts["lyricism"]
        """How much more the best-known lyricists use each character than the corpus does, as a log ratio."""
        self.rhyme_uses: Floats = counts["rhyme_uses"]
        self.rhyme_classes: NDArray[np.uint8] = counts["rhyme_classes"]
        self.pairs: NDArray[np.uint8] = counts["pairs"]
        self._counterparts: Floats = counts["counterparts"].astype(np.float32)
        self._triples: NDArray[np.uint8] = counts["triples"]
        self._index = {char: number for number, char in enumerate(self.alphabet)}

    def ids(self, text: str) -> list[int]:
        return [self._index.get(char) or self._index.get(fold(char), 0) for char in text]

    def favouring(self, chars: str, odds: float) -> Floats:
        """Log odds of 0 for these characters, and `odds` for the rest."""
        favour = np.full(len(self.alphabet), odds, np.float32)
        favour[self.ids(chars)] = 0
        return favour

    def is_word(self, pair: str) -> bool:
        return len(pair) == 2 and self.pairs[tuple(self.ids(pair))] >= WORD

    def is_ci_word(self, pair: str) -> bool:
        return len(pair) == 2 and self.pairs[tuple(self.ids(pair))] == CI_WORD

    def words_in(self, text: str) -> list[str]:
        """From left to right, without overlap."""
        words, end = [], 0
        for start, (first, second) in enumerate(pairwise(self.ids(text))):
            if start >= end and self.pairs[first, second] >= WORD:
                end = start + 2
                words.append(text[start:end])
        return words

    def answering(self, char: str) -> Floats:
        """How well each character stands opposite this one in a couplet, from about 0 to 3."""
        return self._counterparts @ self._counterparts[self.ids(char)[0]]

    def knows_triples(self, first: Ids, second: Ids, third: Ids) -> NDArray[np.bool_]:
        high, low = (self._triples[slot >> 3] >> (slot & 7) for slot in triple_slots(first, second, third))
        return (high & low & 1).astype(bool)


loading = threading.RLock()
"""Drafts are written in threads that start together, and only one of them should load a table."""


@cache
def _load() -> Language:
    with np.load(COUNTS_PATH) as counts:
        return Language(orjson.loads(WORDS_PATH.read_bytes()), dict(counts))


def language() -> Language:
    with loading:
        return _load()
