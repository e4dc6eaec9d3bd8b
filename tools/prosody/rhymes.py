"""Whether the words of each rhyme set agree, and which are to blame when they do not."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from .result import Fault
from .template import LEVEL, OBLIQUE, Template
from .tones import OPPOSITE, UNALIGNED, Ear

SUGGESTED_WORDS = 10


@dataclass(slots=True)
class RhymeSet:
    number: int
    required: list[int]
    optional: list[int]
    group: str | None
    agreeing: list[int]
    pingshui: str | None = None
    """Set when the words agree only as one 平水 rhyme that 词林正韵 splits."""
    off: tuple[int, ...] = ()
    unknown: tuple[int, ...] = ()


def _commonest(options: dict[int, tuple[str, ...]], voters: Iterable[int]) -> tuple[str | None, int]:
    """The name that most of these lines share, and how many do. In a tie the earliest line sets the rhyme."""
    names = [name for index in voters for name in options[index]]
    winner = max(names, key=names.count, default=None)
    return winner, names.count(winner or "")


def _settle(rhyme: RhymeSet, template: Template, lines: list[str], ear: Ear, strict: bool) -> None:
    tones = template.grid.last_tones
    options = {i: ear.rhymes(lines[i], tones[i]).groups for i in rhyme.required if lines[i]}
    # A line of the wrong length may have lost its rhyme word, so it has no say.
    voters = [index for index in options if len(lines[index]) == len(template.lines[index].tones)] or list(
        options
    )
    rhyme.group, votes = _commonest(options, voters)
    rhyme.agreeing = [index for index, groups in options.items() if rhyme.group in groups]
    if ear.name == "cilin" and not strict:
        split = {i: ear.rhymes(lines[i], tones[i]).pingshui for i in options}
        name, split_votes = _commonest(split, voters)
        if split_votes > votes:
            rhyme.pingshui, rhyme.agreeing = name, [index for index, names in split.items() if name in names]
            rhyme.group, _ = _commonest(options, rhyme.agreeing)
    others = [index for index in options if index not in rhyme.agreeing]
    rhyme.off = tuple([index for index in others if strict or ear.book.readings(lines[index][-1])])
    rhyme.unknown = tuple([index for index in others if index not in rhyme.off])


def _shared_group(required: list[int], tones: list[str], lines: list[str], ear: Ear) -> str | None:
    """The quick answer for a set whose words all have one group in common."""
    shared = None
    for index in required:
        groups = ear.rhyme_names(lines[index][-1:] or UNALIGNED, tones[index]).groups
        if shared is None:
            shared = groups
        elif groups != shared:
            shared = tuple(filter(groups.__contains__, shared))
    return shared[0] if shared else None


def check_rhymes(template: Template, lines: list[str], ear: Ear, strict: bool) -> list[RhymeSet]:
    sets = []
    for number, (required, optional) in template.grid.rhyme_sets.items():
        group = _shared_group(required, template.grid.last_tones, lines, ear)
        sets.append(RhymeSet(number, required, optional, group, required))
        if group is None:
            _settle(sets[-1], template, lines, ear, strict)
    return sets


def _words(lines: list[str], indexes: list[int]) -> str:
    return "".join([lines[index][-1:] for index in indexes])


def rhyme_faults(sets: list[RhymeSet], template: Template, lines: list[str], ear: Ear) -> list[Fault]:
    faults = []
    for rhyme in sets:
        for index in rhyme.off:
            char, tone = lines[index][-1], template.lines[index].tones[-1]
            groups = ear.rhymes(lines[index], tone).groups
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
                    suggestions = [w for w in suggestions if rhyme.pingshui in ear.rhymes(w, tone).pingshui]
            faults.append(
                Fault("rhyme", index + 1, len(lines[index]), message, suggestions[:SUGGESTED_WORDS])
            )
    return faults


def _optional_rhymes_taken(rhyme: RhymeSet, template: Template, lines: list[str], ear: Ear) -> list[int]:
    options = {
        i: ear.rhymes(lines[i], template.grid.last_tones[i]).groups for i in rhyme.optional if lines[i]
    }
    if not rhyme.required:
        group, votes = _commonest(options, options)
        rhyme.group = group if votes > 1 else None
    return [index for index, groups in options.items() if rhyme.group in groups]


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
        agrees = len(rhyme.agreeing) == len(rhyme.required)
        last_characters = [lines[index][-1:] for index in members]
        words = "".join(last_characters) if agrees else _words(lines, sorted(rhyme.agreeing + taken))
        parts = [f"「{words}」同押{rhyme.pingshui or rhyme.group}"] if len(words) > 1 else []
        if not agrees:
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
                "words": last_characters,
                "off_lines": [index + 1 for index in rhyme.off],
                "agrees": agrees,
            }
        )
    return "".join(remarks + notes), {"rhyme_book": ear.name, "sets": rows, "notes": notes}
