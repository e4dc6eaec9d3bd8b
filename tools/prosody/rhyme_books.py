"""The four rhyme books: each character's tones and rhyme groups, alone and inside a word."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, TypeVar

import orjson

from ...data import DATA_DIR
from ...state.errors import InputError
from .characters import fold
from .template import EITHER

UNKNOWN = "？"
LINE_END = "$"
"""Stands in the word tables for what follows a line's last character."""

# name: (title, table)
BOOKS = {
    "cilin": ("词林正韵", "classical"),
    "pingshui": ("平水韵", "classical"),
    "xinyun": ("中华新韵", "modern"),
    "tongyun": ("中华通韵", "modern"),
}

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")


class Reading(NamedTuple):
    tone: str
    group: str
    rhyme: str
    """The 平水 rhyme, or the group again in a modern book."""
    share: float


class _Memo(dict[_Key, _Value]):
    """A cache that `str.translate` can read. Threads that race store equal values."""

    def __init__(self, compute: Callable[[_Key], _Value]) -> None:
        self._compute = compute

    def __missing__(self, key: _Key) -> _Value:
        return self.setdefault(key, self._compute(key))


class RhymeBook:
    """A table's sounds are numbered, and a character's entry is `sound:weight` pairs.

    A weight of 0 marks a reading too rare to count, unless the word around it calls for it.
    """

    def __init__(self, name: str, table: dict[str, Any]) -> None:
        self.name = name
        self.title = BOOKS[name][0]
        self._sounds: list[tuple[str, str, str]] = [tuple(sound) for sound in table["sounds"][name]]
        self._common: dict[str, str] = table["common"][name]
        self._entries: dict[str, str] = _by_member(table["characters"], 1)
        self._as_first: dict[str, str] = _by_member(table["first_in_word"], 2)
        self._as_second: dict[str, str] = _by_member(table["second_in_word"], 2)
        self.word_dependent: frozenset[str] = frozenset(table["word_dependent"])
        """The only characters for which `readings_in` can differ from `readings`."""
        self._narrowed = _Memo(self._narrow)
        self._readings = _Memo[str, tuple[Reading, ...]](
            lambda char: self._narrowed[self._entries.get(char, ""), "", ""]
        )
        self._narrowed_tones = _Memo[tuple[str, str, str], str](lambda key: tone_of(self._narrowed[key]))
        self._tones = _Memo[int, str](lambda code: tone_of(self._readings[chr(code)]))

    @property
    def groups(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(group for _, group, _ in self._sounds))

    def readings(self, char: str) -> tuple[Reading, ...]:
        """Likeliest first; empty if the character is unknown."""
        return self._readings[char]

    def readings_in(self, line: str, index: int) -> tuple[Reading, ...]:
        """The readings that the neighbours allow: 重 is level in 重阳 and oblique in 珍重."""
        if line[index] not in self.word_dependent:
            return self._readings[line[index]]
        index %= len(line)
        return self._narrowed[self._in_words(line, index)]

    def tone_in(self, line: str, index: int) -> str:
        """The tone of `readings_in`, for a character that is `word_dependent`."""
        return self._narrowed_tones[self._in_words(line, index)]

    def tones(self, line: str) -> str:
        """平, 仄, 中 (read either way) or ？ (unknown) for each character, as `readings_in` has them."""
        tones = list(line.translate(self._tones))
        for index, char in enumerate(line):
            if char in self.word_dependent:
                tones[index] = self.tone_in(line, index)
        return "".join(tones)

    def common_words(self, group: str, tone: str) -> str:
        """The group's rhyme characters of that tone, commonest in ci first."""
        return self._common.get(group + tone, "")

    def _in_words(self, line: str, index: int) -> tuple[str, str, str]:
        near = fold(f"{LINE_END}{line}{LINE_END}"[index : index + 3])
        return self._entries[line[index]], self._as_second.get(near[:2], ""), self._as_first.get(near[1:], "")

    def _narrow(self, key: tuple[str, str, str]) -> tuple[Reading, ...]:
        entry, *words = key
        weights = {sound: int(weight) for sound, weight in re.findall(r"(\d+):(\d+)", entry)}
        usual = {sound for sound, weight in weights.items() if weight}
        allowed = [sounds for word in words if (sounds := weights.keys() & word.split())] or [usual]
        # Two words that disagree leave the choice open.
        kept = set.intersection(*allowed) or set.union(*allowed)
        merged: dict[tuple[str, str, str], int] = {}
        for number, weight in weights.items():
            if number in kept:
                sound = self._sounds[int(number)]
                # A rare reading that its word calls for is as likely there as the usual one.
                merged[sound] = merged.get(sound, 0) + (weight or max(weights.values()))
        total = sum(merged.values())
        readings = (Reading(*sound, weight / total) for sound, weight in merged.items())
        return tuple(sorted(readings, key=lambda reading: -reading.share))


def tone_of(readings: tuple[Reading, ...]) -> str:
    if not readings:
        return UNKNOWN
    tone = readings[0].tone
    for reading in readings:
        if reading.tone != tone:
            return EITHER
    return tone


def _by_member(members_by_value: dict[str, str], width: int) -> dict[str, str]:
    return {
        member: value
        for value, members in members_by_value.items()
        for member in (members if width == 1 else members.split())
    }


@cache
def rhyme_book(name: str = "cilin") -> RhymeBook:
    if name not in BOOKS:
        raise InputError(f"unknown rhyme book {name[:40]!r}; choose from {', '.join(BOOKS)}")
    return RhymeBook(name, orjson.loads((DATA_DIR / "prosody" / f"{BOOKS[name][1]}.json").read_bytes()))
