"""Runs couyun as its own window does, with its defaults: 钦定词谱 and 词林正韵.

As a script it checks `{text, cipai?}` rows from stdin: python benchmarks/couyun_peer.py CHECKOUT
"""

import importlib
import json
import sys
from pathlib import Path
from typing import NamedTuple


class Verdict(NamedTuple):
    cipai: str
    tonal: float
    rhyme: float


class Couyun:
    def __init__(self, checkout: str | Path) -> None:
        sys.path.insert(0, str(checkout))
        self._checker = importlib.import_module("couyun.ci.ci_rhythm").CiRhythm
        self._clean = importlib.import_module("couyun.common.text_proceed").process_text

    def report(self, text: str, cipai: str = "") -> str | None:
        """None if the text fits no form, or couyun fails on it."""
        try:
            report = self._checker(1, cipai, *self._clean(text), "", 1, False).main_ci()
        except (IndexError, KeyError, TypeError, ValueError, ZeroDivisionError):
            return None
        return report if isinstance(report, str) and report else None

    def verdict(self, text: str, cipai: str = "") -> Verdict | None:
        """Its report marks each character: ● is a wrong tone, and each rhyme is 押韵 or 不押韵."""
        if (report := self.report(text, cipai)) is None:
            return None
        characters = sum(map(report.count, "〇◎●□■"))
        rhymes = report.count("押韵")
        return Verdict(
            cipai or report.partition("\n")[0],
            1 - report.count("●") / max(characters, 1),
            1 - report.count("不押韵") / max(rhymes, 1),
        )


if __name__ == "__main__":
    peer = Couyun(sys.argv[1])
    for row in map(json.loads, sys.stdin):
        print(json.dumps(peer.report(row["text"], row.get("cipai", "")), ensure_ascii=False))
