"""Chinese characters, whatever their script."""

import re
from functools import cache

import orjson

from ...data import DATA_DIR

HANZI = "\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
"""The ranges of Chinese characters, to go inside a regular expression's brackets."""

_NOT_HANZI = re.compile(f"[^{HANZI}]+")


@cache
def _folding() -> dict[int, str]:
    table = orjson.loads((DATA_DIR / "prosody" / "folding.json").read_bytes())
    return dict(zip(map(ord, table["from"]), table["to"], strict=True))


def fold(text: str) -> str:
    """Each traditional or variant character as its simplified form. For comparing: it loses 髮/發."""
    return text.translate(_folding())


def hanzi(text: str) -> str:
    return _NOT_HANZI.sub("", text)
