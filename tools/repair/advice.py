"""The checker as a critic: its findings as scores, and its faults as help that a model can act on."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from ...state.poem import Edit
from ..critic import Critique, Suggestion
from ..prosody import CheckResult, Fault
from ..prosody.rhyme_books import rhyme_book
from ..prosody.template import LEVEL, OBLIQUE

FULL_MARKS = 10.0
RHYME_WORDS = 16
DIMENSION_OF = {
    "length": "structure",
    "tone": "tonal",
    "rhyme": "rhyme",
    "refrain": "repeats",
    "repetition": "repeats",
}
DIMENSION_NAMES = {"structure": "句式", "tonal": "平仄", "rhyme": "押韵", "repeats": "叠句或复字"}


def scores(result: CheckResult) -> dict[str, float]:
    """A line of the wrong length fits no tone, so setting its length right never counts against the tones."""
    faults = Counter(DIMENSION_OF[fault.kind] for fault in result.faults)
    shares = {
        "structure": 1 / (1 + faults["structure"]),
        "tonal": result.tonal_score,
        "rhyme": result.rhyme_score,
        "repeats": 1 / (1 + faults["repeats"]),
    }
    return {name: FULL_MARKS * share for name, share in shares.items()}


def critique(result: CheckResult, round: int, earlier: Sequence[Edit] = ()) -> Critique:
    """One suggestion for each faulty line, since a line is reworded once for all its faults."""
    suggestions = []
    for number, found in groupby(result.faults, lambda fault: fault.line):
        faults = list(found)
        refused = [edit for edit in earlier if edit.line == number and edit.after and not edit.accepted]
        parts = [
            faults_in(result, number),
            _pattern(result, number),
            _rhyme(result, number),
            _to_keep(result.lines[number - 1], faults),
            *(f"上次改作「{edit.after}」不行：{edit.reason}" for edit in refused[-1:]),
        ]
        help_ = "".join(f"{part}。" for part in parts if part)
        suggestions.append(Suggestion(DIMENSION_OF[faults[0].kind], f"第{number}句", help_))
    return Critique(scores(result), suggestions, round, f"{len(result.faults)}处不合律")


def faults_in(result: CheckResult, line: int) -> str:
    return "；".join(fault.message for fault in result.faults if fault.line == line)


def _pattern(result: CheckResult, number: int) -> str:
    line = result.template.lines[number - 1]
    pauses = "".join(f"，第{pause}字后略顿" for pause in line.pauses)
    return f"本句须{len(line.tones)}字，平仄为「{line.tones}」{pauses}"


def _rhyme(result: CheckResult, number: int) -> str:
    diagnostics = result.rhyme_diagnostics
    rhyme = next((rhyme for rhyme in diagnostics["sets"] if number in rhyme["lines"]), None)
    if rhyme is None or rhyme["group"] is None:
        return ""
    tone = LEVEL if result.template.lines[number - 1].tones[-1] == LEVEL else OBLIQUE
    common = rhyme_book(diagnostics["rhyme_book"]).common_words(rhyme["group"], tone)
    words = [word for word in common if word not in rhyme["words"]][:RHYME_WORDS]
    last = result.lines[number - 1][-1:]
    choice = f"末字「{last}」已合韵，若要换" if last and number not in rhyme["off_lines"] else "末字"
    return f"本句押{rhyme['group']}{tone}声韵，{choice}可选：{'、'.join(words)}"


def _to_keep(line: str, faults: Sequence[Fault]) -> str:
    if any(fault.kind not in ("tone", "rhyme") for fault in faults):
        return f"原句「{line}」的字尽量保留" if line else "原稿缺这一句，请承上启下补出"
    wrong = {fault.column for fault in faults}
    kept = "".join("□" if column in wrong else character for column, character in enumerate(line, 1))
    return f"保留「{kept}」，换掉□处的字；不成词时可连相邻一字同换"
