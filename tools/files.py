"""Reading the files that users save."""

import io
import json
import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from ..state.errors import InputError

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

STDIN = "-"

# What editors of Chinese text save in besides UTF-8, narrowest first.
ENCODINGS = ["utf_16", "utf_32", "gb2312", "cp950", "gb18030"]


def _doubt(match: "CharsetMatch") -> tuple[bool, float, int]:
    """The library's own ranking reads most GBK configs as Big5: a title is too little for it to go on."""
    rank = min(map(ENCODINGS.index, match.could_be_from_charset))
    return rank > ENCODINGS.index("gb2312"), match.chaos, rank


def decode(raw: bytes, name: str) -> str:
    # The detector costs more than checking a poem does, so UTF-8 goes straight through.
    with suppress(UnicodeDecodeError):
        if b"\0" not in raw:
            return raw.decode().removeprefix("\ufeff")
    from charset_normalizer import from_bytes

    matches = from_bytes(raw, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    best = min(matches, key=_doubt, default=None)
    if best is None or "\0" in str(best):
        raise InputError(f"{name} cannot be decoded as UTF-8, UTF-16, GBK or Big5; save it as UTF-8")
    return str(best)


def _name(path: str | Path) -> str:
    return "standard input" if path == STDIN else str(path)


@contextmanager
def _opened(path: str | Path) -> Iterator[io.BufferedReader]:
    try:
        if path == STDIN:
            # A program that embeds the command may have put a stream that cannot peek in its place.
            stream = sys.stdin.buffer
            yield stream if isinstance(stream, io.BufferedReader) else io.BufferedReader(cast(Any, stream))
        else:
            with open(path, "rb") as file:
                yield file
    except OSError as error:
        raise InputError(f"cannot read {_name(path)}: {error.strerror}") from error


def _too_big(name: str, max_bytes: int) -> InputError:
    return InputError(f"{name} is over the limit of {max_bytes / (1 << 20):g} MB")


def read_text(path: str | Path, max_bytes: int) -> str:
    """The string `-` stands for standard input."""
    with _opened(path) as file:
        raw = file.read(max_bytes + 1)
    if len(raw) > max_bytes:
        raise _too_big(_name(path), max_bytes)
    return decode(raw, _name(path))


def read_json_lines(path: str | Path, max_bytes: int) -> Iterator[str | InputError]:
    """Each row of a JSON Lines file, or why it cannot be read, in constant memory."""
    with _opened(path) as file:
        encoding = json.detect_encoding(file.peek(4)[:4])
        errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
        text = io.TextIOWrapper(file, encoding, errors)
        while row := text.readline(max_bytes + 1):
            if len(row) > max_bytes:
                while row and not row.endswith("\n"):
                    row = text.readline(max_bytes)
                yield _too_big("the row", max_bytes)
                continue
            try:
                yield decode(row.encode("utf-8", errors), "the row")
            except InputError as error:
                yield error
