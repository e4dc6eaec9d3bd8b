"""The smallest and most natural change that makes a poem conform."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, islice

import numpy as np

from ..prosody.characters import fold
from ..prosody.repeats import check_refrains, check_repetition
from ..prosody.rhymes import check_rhymes
from ..prosody.template import Template
from ..prosody.tones import check_tones, ear_for
from .frame import Frame
from .language import Floats, language
from .network import network, one_core
from .rhyming import choose_groups
from .search import HOLE, Pattern, Search, Taste

WIDTH, MAX_PATTERNS, MAX_CUTS = 8, 8, 60
CHANGE = -3.5
"""How much better a line must read, in log odds, for one more character to be changed."""
LIKENESS = 7.0
"""The pull towards a character that is used like the one it replaces."""
HEARD = 7
PASSES = 4


def mend(
    template: Template, lines: Sequence[str], rhyme_book: str, seed: int, banned: Sequence[str] = ()
) -> list[str] | None:
    """`lines` stand one to one with the template's, and may be of any length. None if no way is found.

    No mended line has any of `banned` in it.
    """
    lines, rng = list(lines), random.Random(seed)
    # Repetition is reported a line at a time, so each line may need a pass of its own.
    for _ in range(PASSES + sum(len(line.tones) for line in template.lines)):
        # A line of the wrong length may have lost its rhyme, so it sets one only where no other line does.
        whole = [
            line * (len(line) == len(form.tones)) for line, form in zip(lines, template.lines, strict=True)
        ]
        guessed, rhymes = (check_rhymes(template, each, ear_for(rhyme_book), True) for each in (lines, whole))
        faults = _faults(template, lines, rhyme_book)
        for index in (index for rhyme in rhymes for index in rhyme.off):
            faults[index].add(len(lines[index]) - 1)
        if not faults:
            return lines
        with one_core():
            settled = {rhyme.number: rhyme.group for rhyme in guessed + rhymes if rhyme.group}
            mended = _pass(template, lines, rhyme_book, faults, settled, rng, tuple(banned))
        if mended is None or mended == lines:
            return None
        lines = mended
    return None


def _faults(template: Template, lines: list[str], book: str) -> dict[int, set[int]]:
    """The columns to change in each faulty line, rhymes aside. A line of the wrong length has none yet."""
    faults: dict[int, set[int]] = defaultdict(set)
    tones = check_tones(template, lines, ear_for(book), strict=True)
    missing, unrepeated = check_refrains(template, [fold(line) for line in lines])
    for fault in tones.faults:
        faults[fault.line - 1].add(fault.column - 1)
    for index, (line, form) in enumerate(zip(lines, template.lines, strict=True)):
        if len(line) != len(form.tones) or any(fault.line == index + 1 for fault in missing):
            faults[index] |= set()
    if not faults:
        uses = Counter("".join(unrepeated).replace(" ", ""))
        for fault in check_repetition(template, unrepeated, tones, strict=True)[0]:
            line, column = unrepeated[fault.line - 1], fault.column - 1
            repeated = [at for at in range(column, len(line)) if uses[line[at]] > 1]
            faults[fault.line - 1] |= {column, *repeated}
    return faults


def _pass(
    template: Template,
    lines: list[str],
    book: str,
    faults: dict[int, set[int]],
    settled: dict[int, str],
    rng: random.Random,
    banned: tuple[str, ...],
) -> list[str] | None:
    tables, whole = language(), "".join(lines)
    words = tables.words_in(whole)
    topic = network().topic(tables.ids("".join(words[:: len(words) // 4 + 1])))
    groups = choose_groups(template, book, network().leaning(topic), [], rng, settled)
    is_traditional = len(whole) < 20 * sum(map(str.__ne__, whole, fold(whole)))
    frame = Frame(template, book, groups, tables.traditional if is_traditional else tables.alphabet, rng)
    _blame_sources(frame, lines, faults)

    mended = list(lines)
    for index in range(len(lines)):
        before = "".join(mended[:index])
        if index in faults or _breaks_refrain(frame, index, before + lines[index]):
            taste = Taste(
                topic,
                np.full(len(frame.alphabet), CHANGE, np.float32),
                banned=banned,
                elsewhere="".join(lines[index + 1 :]),
            )
            search = Search(frame, taste, WIDTH)
            start = search.start(before, min(len(mended[index - 1]), HEARD) if index else 0)
            for patterns in _patterns(frame, index, lines[index], faults.get(index, set())):
                if paths := search.fill(index, [start._replace(pattern=pattern) for pattern in patterns]):
                    mended[index] = paths[0].text[len(before) :]
                    break
            else:
                return None
    return mended


def _blame_sources(frame: Frame, lines: list[str], faults: dict[int, set[int]]) -> None:
    """A refrain can only be mended where its words are first said."""
    for index, refrain in frame.template.grid.refrains:
        source = refrain.source_line
        is_whole = len(lines[source]) == len(frame.line(source))
        if index in faults and is_whole and (misfits := frame.misfits(source, lines[source])):
            faults[source].update(misfits)


def _breaks_refrain(frame: Frame, index: int, text: str) -> bool:
    copies = ((position, frame.origin(position)) for position in range(*frame.spans[index]))
    return any(fold(text[position]) != fold(text[origin]) for position, origin in copies)


def _patterns(frame: Frame, index: int, line: str, columns: set[int]) -> Iterator[list[Pattern]]:
    """The least changes and their near neighbours; then, if none of those can be filled, the whole line."""
    length = len(frame.line(index))
    resized = {}
    for text in _resized(line, length):
        wrong = {*frame.misfits(index, text), *(columns if text == line else ())}
        resized[text] = wrong | {column for column, char in enumerate(text) if char == HOLE}
    fewest = min(map(len, resized.values()))
    options = [(text, holes) for text, holes in resized.items() if len(holes) <= fewest + 1]
    options.sort(key=lambda option: (len(option[1]), -_wholeness(*option)))
    # A character often cannot be changed without the other half of its word.
    options += [
        (text, holes | {beside})
        for text, holes in options[:1]
        for hole in sorted(holes)
        for beside in (hole - 1, hole + 1)
        if 0 <= beside < length and beside not in holes
    ]
    yield [_pattern(text, holes) for text, holes in options[:MAX_PATTERNS]]
    yield [_pattern(options[0][0], set(range(length)))]


def _resized(line: str, length: int) -> Iterator[str]:
    """The line cut or opened to its length: in one place first, then in several."""
    gap = abs(length - len(line))
    if len(line) <= length:
        yield from (line[:at] + HOLE * gap + line[at:] for at in range(len(line) + 1))
        for holes in islice(combinations(range(length), gap), MAX_CUTS):
            chars = iter(line)
            yield "".join(HOLE if column in holes else next(chars) for column in range(length))
    else:
        yield from (line[:at] + line[at + gap :] for at in range(length + 1))
        yield from map("".join, islice(combinations(line, length), MAX_CUTS))


def _wholeness(text: str, holes: set[int]) -> int:
    """How well the characters that stay hold together."""
    ids = [0 if column in holes else number for column, number in enumerate(language().ids(text))]
    return int(language().pairs[ids[:-1], ids[1:]].sum())


def _pattern(text: str, holes: set[int]) -> Pattern:
    hints = {column: _likeness(text[column]) for column in holes if text[column] != HOLE}
    return Pattern(
        "".join(HOLE if column in holes else char for column, char in enumerate(text)), hints=hints
    )


def _likeness(char: str) -> Floats:
    """Below 0 throughout, so that likeness never makes a change look cheaper than none."""
    (number,) = language().ids(char)
    odds = LIKENESS * (network().likeness(number).clip(max=0.5) - 0.5) * bool(number)
    odds[number] = -np.inf
    return odds
