"""Finds many words in a text in one pass."""

from collections.abc import Mapping
from typing import Generic, TypeVar

import ahocorasick

T = TypeVar("T")


class Scanner(Generic[T]):
    def __init__(self, words: Mapping[str, T]) -> None:
        self._automaton = ahocorasick.Automaton()
        for word, value in words.items():
            self._automaton.add_word(word, (len(word), value))
        self._automaton.make_automaton()

    def scan(self, text: str) -> list[tuple[int, int, T]]:
        """(start, end, value) in text order. Of words that overlap the longest stays, then the first."""
        hits = [(last + 1 - size, last + 1, value) for last, (size, value) in self._automaton.iter(text)]
        hits.sort(key=lambda hit: hit[0] - hit[1])
        taken: set[int] = set()
        kept = []
        for start, end, value in hits:
            if taken.isdisjoint(range(start, end)):
                taken.update(range(start, end))
                kept.append((start, end, value))
        return sorted(kept, key=lambda hit: hit[0])
