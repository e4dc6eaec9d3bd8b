"""The corpus as the induction of tunes reads it: each poem's marks and sounds, under its tune's main name."""

import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from corpus import Poem

from poet_evolve.tools.prosody.characters import HANZI, fold
from poet_evolve.tools.prosody.grid import bits
from poet_evolve.tools.prosody.rhyme_books import rhyme_book
from poet_evolve.tools.prosody.verse import MARKS, parse

FACTS = tomllib.loads(Path(__file__).with_name("tune_facts.toml").read_text(encoding="utf-8"))
NOT_TUNES = frozenset(FACTS["not_tunes"].split())
GARBLED = re.compile("[\u0370-\u04ff\u2170-\u217f\u2500-\u257f\u3041-\u312f\ufe30-\ufe4f\ufffd]")
NOT_VERSE = re.compile(f"（.*?）|[^{HANZI}□{MARKS}]")
SAME_POEM = 10
"""Texts that open or close with this many characters in common are one poem."""

# Song poets often rhyme across these groups, so a crossing is no sign that a line is unrhymed.
NEIGHBOURS = {
    "五": "三",
    "十一": "六",
    "十三": "六",
    "十四": "七",
    "十六": "十五",
    "十八": "十七",
    "十九": "十七",
}
FAMILY = {f"第{group}部": f"第{family}部" for group, family in NEIGHBOURS.items()}


@dataclass(frozen=True, eq=False)
class Sample:
    chars: str
    tones: str
    marks: int
    pauses: int
    stops: int
    families: dict[int, frozenset[str]]
    """The loose rhyme groups of the character before each mark."""


def sample(poem: Poem) -> Sample:
    book = rhyme_book("cilin")
    verse = parse(NOT_VERSE.sub("", GARBLED.sub("□", poem.text)))
    ends = list(bits(verse.marks))
    return Sample(
        fold(verse.chars),
        "".join(book.tones(verse.chars[start:end]) for start, end in pairwise([0, *ends]) if end),
        verse.marks,
        verse.pauses,
        verse.stops,
        {
            end: frozenset(FAMILY.get(r.group, r.group) for r in book.readings(verse.chars[end - 1 : end]))
            for end in ends
        },
    )


def first_printings(texts: Sequence[str]) -> list[int]:
    """For each text, the index of the first that is the same poem: the corpus has many under two authors."""
    seen: dict[str, int] = {}
    firsts = []
    for index, text in enumerate(texts):
        keys = [key for key in (text[:SAME_POEM], text[-SAME_POEM:]) if "□" not in key] or [text]
        firsts.append(min(seen.get(key, index) for key in keys))
        for key in keys:
            seen.setdefault(key, firsts[-1])
    return firsts


class Names:
    """Which tunes each name can mean. What is written down stands over the corpus's labels."""

    def __init__(self, labels: Iterable[str]) -> None:
        self.main = {
            name: tune for tune, others in FACTS["names"].items() for name in [tune, *others.split()]
        }
        self.meanings: dict[str, list[str]] = defaultdict(list, {name: [t] for name, t in self.main.items()})
        labels = list(labels)
        pairs = Counter(tuple(label.split("・")) for label in labels if "・" in label)
        glossed = {tune for _, tune in pairs}
        plain = Counter(label for label in labels if "・" not in label)
        for (alias, tune), count in pairs.most_common():
            if tune in NOT_TUNES or alias in NOT_TUNES:
                continue
            if alias not in self.main:
                self.main[alias] = (
                    alias if alias in glossed or plain[alias] > count else self.main.get(tune, tune)
                )
                self.meanings[alias].append(self.main[alias])
            self.meanings[alias].append(self.main.get(tune, tune))
        for name, tunes in FACTS["also"].items():
            self.meanings[name] = [*(self.meanings[name] or [name]), *tunes.split()]

    def tunes(self, label: str) -> list[str]:
        parts = [part for part in label.split("・") if part not in NOT_TUNES]
        own = self.meanings.get(parts[0], parts[:1]) if parts else []
        return list(dict.fromkeys(own + [self.main.get(part, part) for part in parts[1:]]))


def by_tune(labelled: Sequence[tuple[str, Sample]], names: Names) -> dict[str, list[Sample]]:
    """A poem whose label can mean several tunes goes to the one in which its length is most usual."""
    firsts = first_printings([poem.chars for _, poem in labelled])
    seen, poems = set(), []
    for first, (label, poem) in zip(firsts, labelled, strict=True):
        tunes = names.tunes(label)
        if tunes and poem.chars and (key := (first, tunes[0])) not in seen:
            seen.add(key)
            poems.append((tunes, poem))
    votes: dict[tuple[str, int], float] = defaultdict(float)
    for tunes, poem in poems:
        votes[tunes[0], len(poem.chars)] += 1 if len(tunes) == 1 else 0.3

    def usualness(tune: str, length: int) -> float:
        return votes[tune, length] + sum(votes[tune, length + step] for step in (-2, -1, 1, 2)) / 10

    grouped: dict[str, list[Sample]] = defaultdict(list)
    for tunes, poem in poems:
        grouped[max(tunes, key=lambda tune: usualness(tune, len(poem.chars)))].append(poem)
    return grouped
