"""Whether the words of each rhyme set agree, and which are to blame when they do not."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from .result import Fault
from .template import LEVEL, OBLIQUE, Template
from .tones import OPPOSITE, Ear

SUGGESTED_WORDS = 10


@dataclass(slots=True)
class RhymeSet:
    number: int
    required: list[int]
    optional: list[int]
    group: str | None = None
    pingshui: str | None = None
    """Set when the words agree only as one 平水 rhyme that 词林正韵 splits."""
    agreeing: list[int] = field(default_factory=list)
    off: list[int] = field(default_factory=list)
    unknown: list[int] = field(default_factory=list)


def _commonest(options: dict[int, tuple[str, ...]]) -> tuple[str | None, list[int]]:
    """The name that most lines share, with those lines. In a tie the earliest line sets the rhyme."""
    votes = Counter(name for names in options.values() for name in names)
    winner = max(votes, key=votes.__getitem__, default=None)
    return winner, [index for index, names in options.items() if winner in names]


def _pingshui_rhymes(char: str, tone: str, ear: Ear) -> tuple[str, ...]:
    readings = ear.book.readings(char)
    return tuple(dict.fromkeys(reading.rhyme for reading in readings if reading.tone != OPPOSITE.get(tone)))


def _settle(rhyme: RhymeSet, template: Template, lines: list[str], ear: Ear, strict: bool) -> None:
    options = {i: ear.groups(lines[i][-1], template.lines[i].tones[-1]) for i in rhyme.required if lines[i]}
    for group in next(iter(options.values()), ()):
        if all(group in groups for groups in options.values()):
            rhyme.group, rhyme.agreeing = group, list(options)
            return
    rhyme.group, rhyme.agreeing = _commonest(options)
    if ear.name == "cilin" and not strict:
        split = {i: _pingshui_rhymes(lines[i][-1], template.lines[i].tones[-1], ear) for i in options}
        name, sharing = _commonest(split)
        if len(sharing) > len(rhyme.agreeing):
            rhyme.pingshui, rhyme.agreeing = name, sharing
            rhyme.group, _ = _commonest({index: options[index] for index in sharing})
    for index in options:
        if index not in rhyme.agreeing:
            (rhyme.off if strict or ear.book.readings(lines[index][-1]) else rhyme.unknown).append(index)


def check_rhymes(template: Template, lines: list[str], ear: Ear, strict: bool) -> list[RhymeSet]:
    sets = [RhymeSet(number, *members) for number, members in template.grid.rhyme_sets.items()]
    for rhyme in sets:
        _settle(rhyme, template, lines, ear, strict)
    return sets


def _words(lines: list[str], indexes: list[int]) -> str:
    return "".join([lines[index][-1:] for index in indexes])


def rhyme_faults(sets: list[RhymeSet], template: Template, lines: list[str], ear: Ear) -> list[Fault]:
    faults = []
    for rhyme in sets:
        for index in rhyme.off:
            char, tone = lines[index][-1], template.lines[index].tones[-1]
            groups = ear.groups(char, tone)
            if groups:
                problem = f"属{'、'.join(groups)}"
            else:
                problem = (
                    f"是{OPPOSITE[tone]}声，此处押{tone}声韵" if ear.book.readings(char) else "不见于韵书"
                )
            message, suggestions = f"「{char}」{problem}", []
            if rhyme.group:
                message += f"，与「{_words(lines, rhyme.agreeing)}」（{rhyme.pingshui or rhyme.group}）不同韵"
                used = _words(lines, rhyme.required)
                common = ear.book.common_words(rhyme.group, LEVEL if tone == LEVEL else OBLIQUE)
                suggestions = [word for word in common[: 3 * SUGGESTED_WORDS] if word not in used]
                if rhyme.pingshui:
                    suggestions = [w for w in suggestions if rhyme.pingshui in _pingshui_rhymes(w, tone, ear)]
            faults.append(
                Fault("rhyme", index + 1, len(lines[index]), message, suggestions[:SUGGESTED_WORDS])
            )
    return faults


def _optional_rhymes_taken(rhyme: RhymeSet, template: Template, lines: list[str], ear: Ear) -> list[int]:
    options = {i: ear.groups(lines[i][-1], template.lines[i].tones[-1]) for i in rhyme.optional if lines[i]}
    if rhyme.required:
        return [index for index, groups in options.items() if rhyme.group in groups]
    group, sharing = _commonest(options)
    if len(sharing) < 2:
        return []
    rhyme.group = group
    return sharing


def explain_rhymes(
    sets: list[RhymeSet], template: Template, lines: list[str], ear: Ear
) -> tuple[str, dict[str, Any]]:
    """A remark in Chinese, and the same findings as data."""
    remarks, rows, notes = [], [], []
    for rhyme in sets:
        taken = _optional_rhymes_taken(rhyme, template, lines, ear) if rhyme.optional else []
        if not rhyme.required and not taken:
            continue
        members = sorted(rhyme.required + taken)
        words = _words(lines, sorted(rhyme.agreeing + taken))
        parts = [f"「{words}」同押{rhyme.pingshui or rhyme.group}"] if len(words) > 1 else []
        parts += [f"第{index + 1}句「{lines[index][-1]}」出韵" for index in rhyme.off]
        parts += [f"第{index + 1}句「{lines[index][-1]}」韵部不明" for index in rhyme.unknown]
        parts += [f"缺第{index + 1}句的韵脚" for index in rhyme.required if not lines[index]]
        if parts:
            remarks.append("，".join(parts) + "。")
        if rhyme.pingshui:
            notes.append(f"「{words}」同属平水韵{rhyme.pingshui}，词林正韵分在两部。")
        rows.append(
            {
                "set": rhyme.number,
                "group": rhyme.group,
                "lines": [index + 1 for index in members],
                "words": [lines[index][-1:] for index in members],
                "off_lines": [index + 1 for index in rhyme.off],
                "agrees": len(rhyme.agreeing) == len(rhyme.required),
            }
        )
    return "".join(remarks + notes), {"rhyme_book": ear.name, "sets": rows, "notes": notes}
