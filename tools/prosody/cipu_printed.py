"""Transcribing couyun's 钦定词谱 and 唐宋词格律 into the template notation, and mending their defects."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise
from typing import Any

import orjson

from .characters import hanzi
from .cipu_notation import STANZAS_UNKNOWN
from .rhyme_books import rhyme_book
from .template import EITHER

Read = Callable[[str], bytes]

# book: (variants, printed pages)
FILES = {
    "qinding": ("ci_list/cipai_{}.json", "ci_origin/cipai_{}.txt"),
    "long": ("ci_long/cipai_{}_long.json", "ci_long_origin/cipai_{}_long.txt"),
}
INDEX = "ci_index.json"

# Each couplet of these takes a new rhyme, though the files join some that the example happens to share.
ALWAYS_CHANGING = ("减字木兰花", "偷声木兰花", "菩萨蛮", "虞美人", "昭君怨")
FEW_LINES = 0.25
NARROWEST_WRAP = 41
"""The printed rows wrap from this width on, so only a shorter one is sure to end a stanza."""

_SUNG_REFRAIN = re.compile("竹枝|女儿|举棹|年少|\u3000")
_NUMBER = "[一二两三四五六七八九十]+"


@dataclass
class _Line:
    text: str
    tones: str
    """With 、 at each pause."""
    mark: str
    end: int = 0
    rhyme: int | None = None


def _lines(variant: dict[str, Any]) -> list[_Line] | None:
    """None where the example and its tones disagree, as in a few corrupt variants."""
    lines = []
    for example, marked in zip(variant["ci_sep"], variant["ge_lyu_sep"], strict=False):
        marked, text, tones = _SUNG_REFRAIN.sub("", marked), "", ""
        for phrase in example.split():
            # The lengths come from the example, since the last 平 of 仄仄平平平韵 belongs to the mark.
            match = re.match(f"([平仄中]{{{len(phrase)}}})([句读]|换?[平仄]?韵|换?叶|叠|重)?", marked)
            if not match:
                return None
            text, tones, marked = text + phrase, tones + match[1], marked[match.end() :]
            if match[2] in (None, "读"):
                tones += "、"
            else:
                lines.append(_Line(text, tones, match[2]))
                text = tones = ""
        if marked or text:
            return None
    for line, end in zip(lines, accumulate(len(line.text) for line in lines), strict=True):
        line.end = end
    return lines if lines and lines[-1].end == len(variant["ge_lyu_str"]) else None


def _groups(lines: list[_Line]) -> set[str]:
    return {reading.group for line in lines for reading in rhyme_book().readings(line.text[-1])}


def _assign_rhymes(name: str, lines: list[_Line], classes: dict[str, list[int]]) -> None:
    """The files' sets, parted where the book's marks or its own example show a change of rhyme."""
    listed = {abs(offset) + 1: key for key, offsets in classes.items() for offset in offsets}
    rhyming = [line for line in lines if line.end in listed or line.mark not in "句叠重"]
    runs: list[list[_Line]] = []
    for _, run in groupby(rhyming, lambda line: listed.get(line.end)):
        for before, line in pairwise([None, *run]):
            assert line
            turns = before and line.tones[-1] != before.tones[-1] and not _groups([line]) & _groups([before])
            if not before or line.mark.startswith("换") or (turns and "叶" not in line.mark + before.mark):
                runs.append([])
            runs[-1].append(line)
    sets: list[tuple[str | None, list[_Line]]] = []
    for run in runs:
        key, alone = listed.get(run[0].end), len(run) == 1
        resumes = alone or not (name in ALWAYS_CHANGING or re.match("换.?韵", run[0].mark))
        earlier = (n for n, (k, ls) in enumerate(sets) if k == key and (alone or _groups(ls) & _groups(run)))
        number = max(earlier, default=len(sets)) if resumes else len(sets)
        if number == len(sets):
            sets.append((key, []))
        sets[number][1].extend(run)
        for line in run:
            line.rhyme = number


def _count(numeral: str) -> int:
    tens, ten, units = numeral.replace("两", "二").rpartition("十")
    digit = " 一二三四五六七八九".find
    return (10 * (digit(tens) or 1) if ten else 0) + digit(units)


def _counted_stanzas(header: str) -> list[int]:
    """The lines of each stanza in a header such as 双调六十字，前后段各五句，四仄韵."""
    counts = []
    for stanzas, count in re.findall(f"([^，]*?)({_NUMBER})句", header.partition("，")[2]):
        whole = re.match(f"({_NUMBER})段", header)
        times = 1 if "各" not in stanzas else _count(whole[1]) if "每" in stanzas and whole else 2
        counts += [_count(count)] * times
    return counts


def _stanza_ends(page: str, lines: list[_Line]) -> list[int] | None:
    """Where the stanzas end, in characters. Rows also wrap, so a row's end alone proves nothing."""
    rows = page.strip().splitlines()
    has_header = bool(re.match(f"(单调|双调|{_NUMBER}段){_NUMBER}|[单双]调一?百", rows[1]))
    texts, marked = rows[2 + has_header :: 2], rows[3 + has_header :: 2]
    row_ends = list(accumulate(len("".join(text.split())) for text in texts))
    line_ends = [line.end for line in lines]
    if has_header:
        if rows[1].startswith("单调"):
            return line_ends[-1:]
        counted = list(accumulate(_counted_stanzas(rows[1])))
        if counted[-1:] == [len(lines)] and set(ends := [line_ends[n - 1] for n in counted]) <= set(row_ends):
            return ends
    stanzas = has_header and (2 if rows[1].startswith("双调") else _count(rows[1][0]))
    unwrapped = len(texts) == stanzas or all(len(row) < NARROWEST_WRAP for row in marked[:-1])
    return row_ends if unwrapped and set(row_ends) <= set(line_ends) and line_ends[-1] in row_ends else None


def _written(line: _Line, before: _Line | None, example_only: bool) -> str:
    tones = line.tones
    if example_only and EITHER not in tones:
        # The book gives this variant only its example's tones, so those off the beat are mere custom.
        tones = "、".join(re.sub("(.)(.)", r"(\1)\2", phrase) for phrase in tones.split("、"))
    if line.rhyme is None:
        return f"{tones}{'叠句' if before and before.rhyme is None and before.text == line.text else '句'}"
    word = "韵"
    if line.mark in ("叠", "重") and before:
        word = "叠句" if before.text.endswith(line.text) else word
        word = (
            "叠" if word == "韵" and before.rhyme is not None and before.text[-1] == line.text[-1] else word
        )
    return f"{tones}{word}{chr(ord('A') + line.rhyme)}"


def _variants(
    book: str, tune: dict[str, Any], read: Read
) -> Iterator[tuple[int, list[_Line], list[int] | None]]:
    listed, printed = (read(path.format(tune["idx"])) for path in FILES[book])
    pages = re.split(r"\n\s*\n", printed.decode().strip())
    for number, (variant, page) in enumerate(zip(orjson.loads(listed), pages, strict=True), 1):
        if lines := _lines(variant):
            _assign_rhymes(tune["names"][0], lines, variant["yun_classify"])
            yield number, lines, _stanza_ends(page, lines)


def transcribe(book: str, read: Read) -> str:
    rows = []
    for tune in orjson.loads(read(INDEX)):
        if book == "long" and not tune["long_exist"]:
            continue
        # 唐宋词格律 does not count its stanzas' lines, but shares most forms with 钦定词谱, which does.
        others = _variants("qinding", tune, read) if book == "long" else ()
        shared = {(lines[-1].end, end): ends for _, lines, ends in others for end in (ends or [])[:1]}
        for number, lines, ends in _variants(book, tune, read):
            line_ends = {line.end for line in lines if line.rhyme is not None}
            alike = [
                e for (size, _), e in shared.items() if size == lines[-1].end and set(e or ()) <= line_ends
            ]
            ends = ends or (alike[0] if len(alike) == 1 else None)
            # A later variant may mark 中 only in the few lines where it parts from the first.
            example_only = sum(EITHER in line.tones for line in lines) <= len(lines) * FEW_LINES * (
                number > 1
            )
            text = "".join(
                _written(line, before, example_only) + ("\n" if line.end in (ends or ()) else " ")
                for before, line in zip([None, *lines], lines, strict=False)
            )
            rows += [
                f"{' '.join(map(hanzi, tune['names']))} {number}",
                ("" if ends else STANZAS_UNKNOWN) + text.strip(),
                "",
            ]
    return "\n".join(rows)
