"""The repeats that a tune asks for, and those that make a text no poem."""

import re
from collections import Counter

from .characters import fold
from .result import Fault
from .template import Template
from .tones import ToneReport

LOST = "□"
STUTTER = re.compile(r"([^□])\1{3}|([^□].)\2{2}")
DOUBLED_PAIR = re.compile(r"(..)\1")
"""In every stutter, and much quicker to look for."""
PLAINLY_VARIED = 0.8
"""Text with more distinct characters than this is within the limits on repeats, unmeasured."""
# Each limit lies beyond all but a few playful poems of the corpus.
MIN_DISTINCT_CHARACTERS = 0.42
MAX_ECHOED_LINES = 0.25
MAX_WILDCARDS = 0.5
MAX_USES_OF_A_RHYME = 2


def check_refrains(template: Template, lines: list[str]) -> tuple[list[Fault], list[str]]:
    """The refrains that are missing, and the lines less the refrains that are there."""
    faults, rest = [], list(lines)
    for index, refrain in template.grid.refrains:
        if any(len(lines[i]) != len(template.lines[i].tones) for i in (index, refrain.source_line)):
            continue
        start, end = refrain.start, refrain.start + refrain.length
        source = lines[refrain.source_line][refrain.source_start :][: refrain.length]
        if fold(lines[index][start:end]) == fold(source):
            rest[index] = rest[index][:start] + " " * refrain.length + rest[index][end:]
        elif not refrain.optional:
            message = f"「{lines[index][start:end]}」应叠第{refrain.source_line + 1}句的「{source}」"
            faults.append(Fault("refrain", index + 1, start + 1, message, [source]))
    return faults, rest


def _fault(index: int, column: int, message: str) -> Fault:
    return Fault("repetition", index + 1, column + 1, message, ["改用不重复的字句"])


def _echoes(lines: list[str], size: int) -> list[Fault]:
    """Lines that repeat an earlier one, or all of it but a character at either end."""
    first: dict[str, int] = {}
    echoes = []
    for index, line in enumerate(lines):
        if len(line) > 1 and LOST not in line and " " not in line:
            keys = (line[:-1], line[1:]) if len(line) > 4 else (line,)
            if (source := min([first.setdefault(key, index) for key in keys])) != index:
                echoes.append((index, source))
    if sum(len(lines[index]) for index, _ in echoes) <= MAX_ECHOED_LINES * size:
        return []
    return [_fault(index, 0, f"此句重复第{source + 1}句，而词牌此处不叠") for index, source in echoes]


def _overused_rhymes(template: Template, lines: list[str]) -> list[Fault]:
    faults = []
    for required, _ in template.grid.rhyme_sets.values():
        uses: Counter[str] = Counter()
        for index in required:
            if word := lines[index][-1:].strip():
                uses[word] += 1
                if uses[word] > MAX_USES_OF_A_RHYME:
                    faults.append(_fault(index, len(lines[index]) - 1, f"韵脚「{word}」已用过两次"))
    return faults


def check_repetition(
    template: Template, lines: list[str], tones: ToneReport, strict: bool
) -> tuple[list[Fault], set[int]]:
    """Faults of degenerate text, and the lines that earn no score. `lines` have their refrains blanked."""
    chars = "".join(lines).replace(" ", "").replace(LOST, "")
    suspect = len(set(chars)) < PLAINLY_VARIED * len(chars)
    if suspect:
        chars, lines = fold(chars), list(map(fold, lines))
    if suspect and len(set(chars)) < MIN_DISTINCT_CHARACTERS * len(chars):
        char = Counter(chars).most_common(1)[0][0]
        index = next(i for i, line in enumerate(lines) if char in line)
        message = f"全篇{len(chars)}字只用了{len(set(chars))}个不同的字，不成词"
        return [_fault(index, lines[index].index(char), message)], set(range(len(lines)))

    form = template.grid.outline
    if tones.wildcards.bit_count() > MAX_WILDCARDS * (form.level | form.oblique).bit_count():
        index, column = template.grid.place((tones.wildcards & -tones.wildcards).bit_length() - 1)
        message = "须定平仄之处过半是多音字或声调不明的字，无从合律"
        return [Fault("repetition", index + 1, column + 1, message, ["改用平仄分明的字"])], set(
            range(len(lines))
        )

    faults = _echoes(lines, form.length) if suspect else []
    if DOUBLED_PAIR.search(chars):
        for index, line in enumerate(lines):
            if (run := STUTTER.search(line.strip())) and " " not in run[0]:
                faults.append(_fault(index, line.index(run[0]), f"「{run[0]}」堆叠同样的字"))
    if strict:
        faults += _overused_rhymes(template, lines)
    return faults, {fault.line - 1 for fault in faults}
