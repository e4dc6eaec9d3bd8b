"""Finds many words in a text in one pass."""

from collections.abc import Iterator, Mapping
from typing import Generic, TypeVar

import ahocorasick

T = TypeVar("T")


def _utf8(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


class Scanner(Generic[T]):
    """Works on UTF-8 bytes. The library searches a node's children one by one, and by characters the
    root would have over a thousand: five times slower."""

    def __init__(self, words: Mapping[str, T]) -> None:
        self._automaton = ahocorasick.Automaton()
        for word, value in words.items():
            self._automaton.add_word(_utf8(word).decode("latin-1"), (len(word), value))
        self._automaton.make_automaton()

    def _hits(self, text: str) -> Iterator[tuple[int, int, T]]:
        raw = _utf8(text)
        read = end = 0
        for last, (size, value) in self._automaton.iter(raw.decode("latin-1")):
            end += len(raw[read : last + 1].decode("utf-8", "surrogatepass"))
            read = last + 1
            yield end - size, end, value

    def scan(self, text: str) -> list[tuple[int, int, T]]:
        """(start, end, value) in text order. Of words that overlap the longest stays, then the first."""
        taken: set[int] = set()
        kept = []
        for start, end, value in sorted(self._hits(text), key=lambda hit: hit[0] - hit[1]):
            if taken.isdisjoint(range(start, end)):
                taken.update(range(start, end))
                kept.append((start, end, value))
        return sorted(kept, key=lambda hit: hit[0])
