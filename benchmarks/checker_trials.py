"""What is measured on one real poem: as it stands, and with one fault planted in it."""

import random
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from couyun_peer import Couyun

from poet_evolve.state.errors import InputError
from poet_evolve.tools.prosody import CheckResult, check
from poet_evolve.tools.prosody.catalogue import Catalogue
from poet_evolve.tools.prosody.characters import hanzi
from poet_evolve.tools.prosody.rhyme_books import rhyme_book
from poet_evolve.tools.prosody.tones import OPPOSITE

Figures = Iterator[tuple[str, float]]
BOOK = rhyme_book("cilin")
FRAGMENT = 0.7
MISFITS = (
    "tune not known",
    "fragment",
    "a form's length, with other line breaks",
    "one character off every form's length",
    "further off",
)


def _plain_words() -> dict[str, list[tuple[str, str]]]:
    """By tone, common characters that have one reading, each with its group."""
    words = defaultdict(list)
    for group in BOOK.groups:
        for tone in OPPOSITE:
            for char in BOOK.common_words(group, tone)[:30]:
                if len(BOOK.readings(char)) == 1 and char not in BOOK.word_dependent:
                    words[tone].append((char, group))
    return words


WORDS = _plain_words()


class Trial:
    def __init__(self, text: str, label: str, tunes: list[str], catalogue: Catalogue) -> None:
        """`tunes` are the main names that the label can mean."""
        self.text, self.label, self.tunes, self.catalogue = text, label, tunes, catalogue
        self.random = random.Random(text)
        self.places = [place for place, char in enumerate(text) if char == "□" or hanzi(char)]

    def check(self, text: str) -> CheckResult:
        return check(text, self.label, cipu=self.catalogue)

    def _edited(self, position: int, new: str) -> str:
        place = self.places[position]
        return self.text[:place] + new + self.text[place + 1 :]

    def figures(self) -> Figures:
        result = unnamed = None
        with suppress(InputError):
            unnamed = check(self.text, cipu=self.catalogue)
            result = self.check(self.text)
        fits = result is not None and result.structure_ok
        yield "fits its tune, untitled poems counted as misses", fits
        if not self.tunes:
            return
        yield "fits its named tune", fits
        cause = None if fits else self._misfit(result)
        yield from ((f"misfit: {name}", name == cause) for name in MISFITS)
        likeliest = [unnamed.cipai, *unnamed.similar_cipai] if unnamed else [None]
        yield "right tune, first", likeliest[0] in self.tunes
        yield "right tune, first three", not set(likeliest[:3]).isdisjoint(self.tunes)
        if any(tune in self.catalogue.tunes for tune in self.tunes):
            yield "fits, where other poems of its tune are known", fits
            yield (
                "first three, where other poems of its tune are known",
                not set(likeliest[:3]).isdisjoint(self.tunes),
            )
        if result and fits and sum(map(len, result.lines)) == len(self.places):
            wrong = sum(fault.kind == "tone" for fault in result.faults)
            yield "tonal score", result.tonal_score
            yield "tonal score over all characters", 1 - wrong / len(self.places)
            yield "rhyme score", result.rhyme_score
            yield "conforms", result.conforms
            yield "taken for degenerate", any(fault.kind == "repetition" for fault in result.faults)
            yield from self._wrong_length(result)
            yield from self._moved_comma()
            yield from self._wrong_tone(result)
            yield from self._wrong_rhyme(result)
            yield "conforms when shuffled", self.check(self.shuffled()).conforms

    def _misfit(self, result: CheckResult | None) -> str:
        if result is None:
            return MISFITS[0]
        lengths = [entry.outline.length for entry in self.catalogue.named(self.label)]
        if len(self.places) < FRAGMENT * min(lengths):
            return MISFITS[1]
        gap = min(abs(len(self.places) - length) for length in lengths)
        return MISFITS[2 + min(gap, 2)]

    def shuffled(self) -> str:
        chars = list(self.text)
        for place, source in zip(self.places, self.random.sample(self.places, len(self.places)), strict=True):
            chars[place] = self.text[source]
        return "".join(chars)

    def misprinted(self) -> tuple[int, str]:
        """A position, and the poem with a character dropped or added there."""
        chance = random.Random(self.text + "length")
        position = chance.randrange(len(self.places))
        added = chance.choice(WORDS[chance.choice("平仄")])[0] + self.text[self.places[position]]
        return position, self._edited(position, chance.choice(["", added]))

    def _wrong_length(self, result: CheckResult) -> Figures:
        position, text = self.misprinted()
        damaged = self.check(text)
        yield "rejected with a character dropped or added", not damaged.structure_ok
        blamed = {fault.line for fault in damaged.faults if fault.kind == "length"}
        yield "that fault placed on its line alone", blamed == {result.template.grid.line_at[position] + 1}

    def _moved_comma(self) -> Figures:
        if commas := [place for place, mark in enumerate(self.text[:-2]) if mark == "，"]:
            place = self.random.choice(commas)
            moved = self.check(f"{self.text[:place]}{self.text[place + 1]}，{self.text[place + 2 :]}")
            yield "rejected with a comma moved by one character", not moved.structure_ok

    def _wrong_tone(self, result: CheckResult) -> Figures:
        grid = result.template.grid
        fixed = [
            (start + column, number, column + 1, tone)
            for number, (line, (start, _)) in enumerate(
                zip(result.template.lines, grid.spans, strict=True), 1
            )
            for column, tone in enumerate(line.tones)
            if tone in OPPOSITE and column not in line.advisory
        ]
        yield "share of positions fixed", len(fixed) / len(self.places)
        if fixed:
            position, line, column, tone = self.random.choice(fixed)
            faults = self.check(self._edited(position, self.random.choice(WORDS[OPPOSITE[tone]])[0])).faults
            yield (
                "wrong tone found and placed",
                ("tone", line, column) in [(f.kind, f.line, f.column) for f in faults],
            )

    def _wrong_rhyme(self, result: CheckResult) -> Figures:
        sound = [
            (index, required)
            for required, _ in result.template.grid.rhyme_sets.values()
            if not any(fault.kind == "rhyme" and fault.line - 1 in required for fault in result.faults)
            for index in required
            if result.template.lines[index].tones[-1] in OPPOSITE
        ]
        if not sound:
            return
        index, members = self.random.choice(sound)
        groups = {reading.group for i in members for reading in BOOK.readings(result.lines[i][-1])}
        words = [word for word, group in WORDS[result.template.lines[index].tones[-1]] if group not in groups]
        planted = self.check(
            self._edited(result.template.grid.spans[index][1] - 1, self.random.choice(words))
        )
        blamed = {fault.line - 1 for fault in planted.faults if fault.kind == "rhyme"} & set(members)
        yield "wrong rhyme found", bool(blamed)
        yield "wrong rhyme found and placed", blamed == {index}
        if len(members) > 2:
            yield "wrong rhyme found and placed, sets of three or more", blamed == {index}

    def couyun_figures(self, peer: Couyun, same_tune: dict[str, list[str]]) -> Figures:
        """couyun is given each name in the label, and its main name here, until one fits."""
        names = list(dict.fromkeys([*self.label.split("・"), *self.tunes]))
        verdict = next(filter(None, (peer.verdict(self.text, name) for name in names if name)), None)
        yield "fits its tune, untitled poems counted as misses", verdict is not None
        if not self.tunes:
            return
        yield "fits its named tune", verdict is not None
        unnamed = peer.verdict(self.text)
        meant = [unnamed.cipai, *same_tune.get(unnamed.cipai, ())] if unnamed else []
        yield "right tune, first", not set(meant).isdisjoint(names)
        if verdict:
            yield "tonal score over all characters", verdict.tonal
            yield "rhyme score", verdict.rhyme
            yield "conforms", verdict.tonal == verdict.rhyme == 1
            yield (
                "rejected with a character dropped or added",
                not peer.report(self.misprinted()[1], verdict.cipai),
            )
