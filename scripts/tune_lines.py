"""From a variant's poems to its template: lines, pauses, other phrasings and refrains."""

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import pairwise

from tune_samples import FACTS, Sample
from tune_tones import Habits, Position, other_tones, positions
from tune_variants import LIKE_TONES, Variant, likeness, share, usual_tones

from poet_evolve.tools.prosody.grid import bits
from poet_evolve.tools.prosody.template import EITHER, OBLIQUE, Line, Phrasing, Refrain, Template

FEW_POEMS = 20
"""With fewer poems, a form or phrasing seen once counts, and a phrase borrows from other variants."""
OPTIONAL_REFRAIN = 0.12
ENTERING = frozenset({"第十五部", "第十七部"})

Witness = tuple[Sample, int]
"""A poem, and how far its copy of a sentence lies from the variant's."""


def _window(mask: int, start: int, end: int) -> int:
    """The marks after `start`, up to and including `end`."""
    return mask & (2 << end) - (2 << start)


def _moved(mask: int, shift: int) -> int:
    return mask >> shift if shift >= 0 else mask << -shift


class Sentence:
    """The run of a variant from one required rhyme to the next."""

    def __init__(self, variant: Variant, start: int, end: int, others: list[Sample], habits: Habits) -> None:
        self.variant, self.start, self.end, self.habits = variant, start, end, habits
        self.own: list[Witness] = [(poem, 0) for poem in variant.poems]
        self.borrowed = self._shared_with(others)

    def _shared_with(self, others: list[Sample]) -> list[Witness]:
        """Poems that rhyme in the same places up to this sentence, or from it to their end, in like tones."""
        length = self.variant.length
        rhymes = sum(1 << place for place in {*self.variant.required, length})
        before, after = _window(rhymes, 0, self.end), rhymes >> self.start << self.start
        tones = usual_tones(poem.tones[self.start : self.end] for poem in self.variant.poems)
        found = []
        for poem in others:
            for shift, wanted in ((0, before), (len(poem.chars) - length, after)):
                if self.start + shift >= 0 and not wanted & ~_moved(poem.marks, shift):
                    theirs = poem.tones[self.start + shift : self.end + shift]
                    if likeness(theirs[-1], tones[-1]) and likeness(theirs, tones) >= LIKE_TONES:
                        found.append((poem, shift))
                        break
        return found

    def marks(self, witness: Witness) -> int:
        return _window(_moved(witness[0].marks, witness[1]), self.start, self.end) | 1 << self.end

    def phrasings(self, least: int) -> list[tuple[int, int]]:
        """Each attested set of marks with its count of poems, the variant's own commonest first."""
        own = Counter(map(self.marks, self.own))
        everyone = own + Counter(map(self.marks, self.borrowed))
        main = max(own, key=lambda marks: (own[marks], everyone[marks]))
        # In a sentence that is known to vary, or seldom seen, one poem of the variant is witness enough.
        fluid = len(self.own) < 2 * FEW_POEMS or sum(count > 1 for count in own.values()) > 1
        return [(main, own[main])] + [
            (marks, own[marks])
            for marks, count in everyone.most_common()
            # Leaving marks out is always allowed, so it is a phrasing of its own only where it is usual.
            if marks != main
            and (count >= least or (fluid and marks in own))
            and (marks & ~main or count >= everyone.total() / 10)
        ]

    def _patterns(self, witnesses: list[Witness], start: int, end: int) -> list[str]:
        opening = 1 << start if start > self.start else 0
        return [
            poem.tones[start + shift : end + shift]
            for poem, shift in witnesses
            if self.marks((poem, shift)) & (2 << end) - (1 << start) == opening | 1 << end
        ]

    def _is_pause(self, place: int) -> bool:
        for witnesses in (self.own, self.borrowed):
            if marked := [(poem, shift) for poem, shift in witnesses if poem.marks >> place + shift & 1]:
                return (
                    place != self.end and share(p.pauses >> place + shift & 1 for p, shift in marked) >= 0.5
                )
        return False

    def lines(self, marks: int) -> list[Line]:
        lines, pauses = [], []
        found: list[Position] = []
        for start, end in pairwise([self.start, *bits(marks)]):
            own = self._patterns(self.own, start, end)
            borrowed = self._patterns(self.borrowed, start, end) if len(own) < FEW_POEMS else []
            found += positions(own, borrowed, self.habits)
            if self._is_pause(end):
                pauses.append(len(found))
                continue
            if end in self.variant.required:
                found[-1] = self._rhyme_tone(found[-1])
            lines.append(
                Line(
                    "".join(position.tone for position in found),
                    tuple(pauses),
                    self.variant.rhymes.get(end),
                    end in self.variant.rhymes and end not in self.variant.required,
                    advisory=tuple(index for index, position in enumerate(found) if position.advisory),
                    level_poems=tuple(position.level for position in found),
                    oblique_poems=tuple(position.oblique for position in found),
                    other_tones=() if pauses else other_tones(found, own),
                )
            )
            found, pauses = [], []
        return lines

    def _rhyme_tone(self, position: Position) -> Position:
        """One poem is enough to fix a rhyme's tone; a polyphone there takes the tone of its set."""
        variant = self.variant
        members = [place for place in variant.required if variant.rhymes[place] == variant.rhymes[self.end]]
        tone = usual_tones(poem.tones[self.end - 1] for poem in variant.poems)
        if tone == EITHER:
            tone = usual_tones(poem.tones[place - 1] for poem in variant.poems for place in members)
        return position._replace(tone=tone, advisory=False)


def _refrains(template: Template, poems: list[Sample]) -> dict[int, list[Refrain]]:
    """A line that repeats the end of the one before it, in whole or in part, or says one character over."""
    is_rule = template.cipai in FACTS["required_refrains"].split()
    spans, found = template.grid.spans, defaultdict(list)

    def rate(place: int, source: int, length: int) -> float:
        pieces = [(p.chars[place : place + length], p.chars[source : source + length]) for p in poems]
        return share(a == b for a, b in pieces if "□" not in a)

    for index, (start, end) in enumerate(spans):
        size = end - start
        if size == 3 and (often := rate(start + 1, start, 2)) >= 0.5:
            optional = not (is_rule and often > 0.5)
            found[index] = [Refrain(column, 1, index, 0, optional) for column in (1, 2)]
        elif index:
            before = start - spans[index - 1][0]
            for length in range(size, 0, -1) if size == before else range(size, size + (size < before)):
                often = rate(end - length, start - length, length)
                if often >= OPTIONAL_REFRAIN:
                    optional = not (is_rule and length == size and often >= 0.5)
                    found[index] = [Refrain(size - length, length, index - 1, before - length, optional)]
                    break
    return found


def _repeating(line: Line, index: int, refrains: list[Refrain]) -> Line:
    """A character said over is often typed with a mark each time: 错，错，错."""
    pauses = tuple(refrain.start for refrain in refrains if refrain.source_line == index)
    return replace(line, refrains=tuple(refrains), pauses=pauses or line.pauses)


def template_of(tune: str, variant: Variant, poems: list[Sample], habits: Habits, least: int) -> Template:
    """`poems` are all the tune's, and a phrasing counts if `least` of them have it."""
    members = set(variant.poems)
    others = [poem for poem in poems if poem not in members]
    lines: list[Line] = []
    phrasings = []
    for start, end in pairwise([0, *sorted({*variant.required, variant.length})]):
        sentence = Sentence(variant, start, end, others, habits)
        (main, _), *alternatives = sentence.phrasings(least)
        first = len(lines)
        lines += sentence.lines(main)
        phrasings += [
            Phrasing(first, len(lines), tuple(sentence.lines(m)), count) for m, count in alternatives
        ]

    bare = Template(tune, 0, tuple(lines), None)
    refrains = _refrains(bare, variant.poems)
    bound = {
        i for line, found in refrains.items() for r in found if not r.optional for i in (line, r.source_line)
    }
    last_words = [poem.families[variant.length] for poem in variant.poems]
    return Template(
        tune,
        0,
        tuple(_repeating(line, index, refrains.get(index, [])) for index, line in enumerate(lines)),
        None,
        len(variant.poems),
        tuple(phrasing for phrasing in phrasings if bound.isdisjoint(range(phrasing.start, phrasing.stop))),
        lines[-1].tones[-1] == OBLIQUE
        and len(last_words) >= 5
        and share(w & ENTERING for w in last_words) > 0.5,
        tuple(index for index, (_, end) in enumerate(bare.grid.spans) if end in variant.usual),
    )


def written_template(tune: str, notation: str) -> Template:
    """From the notation of `[forms]` in tune_facts.toml."""
    lines: list[Line] = []
    for index, phrase in enumerate(notation.split()):
        tones = phrase.rstrip("，abcd=<*")
        letter = phrase[len(tones)]
        refrains = []
        if phrase.endswith("="):
            refrains = [Refrain(0, len(tones), index - 1, len(lines[-1].tones) - len(tones))]
        elif phrase.endswith("<"):
            refrains = [Refrain(i, 1, index - 1, len(lines[-1].tones) - 1 - i) for i in range(len(tones))]
        elif phrase.endswith("*"):
            refrains = [Refrain(column, 1, index, 0) for column in range(1, len(tones))]
        lines.append(_repeating(Line(tones, (), "abcd".find(letter) + 1 or None), index, refrains))
    return Template(tune, 0, tuple(lines), None)
