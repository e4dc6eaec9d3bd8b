"""Reading the text of an entry."""

import re
import unicodedata
from functools import lru_cache

from rapidfuzz import fuzz

from ..numerals import NUMBER, number
from ..prosody.characters import fold

NEAR = 80

_NEGATION = re.compile(r"[不勿莫忌别]|避免|少用|\b(?:not|never|avoid)\b")


def one_line(text: str) -> str:
    """With no line break, terminal control code or invisible character."""
    spaced = " ".join(text.split())
    return "".join(char for char in spaced if unicodedata.category(char) not in ("Cc", "Cf", "Cs")).strip()


def plain(text: str) -> str:
    """One spelling for traditional and simplified, wide and narrow, upper and lower case."""
    return fold(unicodedata.normalize("NFKC", one_line(text))).casefold()


@lru_cache(maxsize=4096)
def bare(text: str) -> str:
    return "".join(filter(str.isalnum, plain(text)))


def quoted(text: str) -> list[str]:
    """The concrete words that an entry names."""
    return re.findall(r"[「“]([^「」“”]+)[」”]", text)


def lines_named(text: str) -> set[int]:
    lists = re.findall(rf"第\s*((?:{NUMBER}\s*[、,和与]\s*)*{NUMBER})\s*[句行]", plain(text))
    return {number(numeral) for found in lists for numeral in re.findall(NUMBER, found)}


def same_lesson(a: str, b: str) -> bool:
    """Nearly the same words, and no difference in what they name or in whether they forbid it."""
    return fuzz.ratio(bare(a), bare(b)) >= NEAR and _particulars(a) == _particulars(b)


def _particulars(text: str) -> tuple[object, ...]:
    text = plain(text)
    return (
        set(quoted(text)),
        [number(numeral) for numeral in re.findall(rf"(?<=第){NUMBER}|\d+", text)],
        re.findall(r"[平仄]|[上下][片阕]|[起结首末]句", text.replace("平仄", "")),
        bool(_NEGATION.search(text)),
    )
