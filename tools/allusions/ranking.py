"""From a title and the user's wish to ranked allusions, the same for every store."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from .entry import ABOUT, INVOLVES, MAX_TERM_CHARS, MOODS, WRITTEN_AS, Allusion
from .themes import Hint, cues, hints_of, normalized, theme_names

SEED_WEIGHT = 0.7
MAX_THEMES = 6
RELATION_WEIGHT = {ABOUT: 1.0, INVOLVES: 0.9, WRITTEN_AS: 0.7}
MOOD_BONUS = 0.6
COMMONNESS_BONUS = 0.07
# A theme is broad: of the allusions about parents, 母 should bring first those that speak of a mother.
MENTION = 1.4
# A user's allusion has no count in the corpus. It was written to be offered, so it ranks with the commonest.
OWN_POEMS = 500
# Each use of a term makes it count a little less, so that a title's second theme is heard too.
REPEAT = 0.75
# Under this score, a minor theme of the title has met a minor theme of the allusion.
FLOOR = 0.25


class Query(NamedTuple):
    themes: dict[str, Hint]
    moods: dict[str, Hint]
    words: dict[str, Hint]
    """Every short stretch of the text: any may be a person, a form or a user's own theme."""

    @property
    def terms(self) -> dict[str, Hint]:
        return self.words | self.themes


class Ranked(NamedTuple):
    allusion: Allusion
    score: float
    why: str


def read_query(title: str, seed: str = "") -> Query:
    hints: dict[str, Hint] = {}
    words: dict[str, Hint] = {}
    for text, weight in ((seed, SEED_WEIGHT), (title, 1.0)):
        for name, hint in hints_of(text).items():
            before = hints[name].weight if name in hints else 0
            hints[name] = Hint(1 - (1 - before) * (1 - weight * hint.weight), hint.cue)
        words |= {word: Hint(weight, word) for word in _stretches(text) if word not in theme_names()}
    themes = sorted((name for name in hints if name not in MOODS), key=lambda name: -hints[name].weight)
    moods = {name: hint for name, hint in hints.items() if name in MOODS}
    return Query({name: hints[name] for name in themes[:MAX_THEMES]}, moods, words)


def _stretches(text: str) -> Iterable[str]:
    for run in re.findall(r"\w+", normalized(text)):
        for start in range(len(run) - 1):
            for end in range(start + 2, min(len(run), start + MAX_TERM_CHARS) + 1):
                yield run[start:end]


class _Reason(NamedTuple):
    strength: float
    term: str
    text: str


def _means_otherwise(form: str, allusion: Allusion) -> bool:
    """In a title, 阳台 is a balcony: a form that is also a cue counts only if the two share a theme."""
    return form != allusion.name and form in cues() and set(cues()[form]).isdisjoint(allusion.themes)


def _reasons(allusion: Allusion, query: Query, terms: dict[str, Hint]) -> list[_Reason]:
    mood = query.moods.get(allusion.mood)
    commonness = math.log1p(allusion.poems or OWN_POEMS)
    bonus = 1 + COMMONNESS_BONUS * commonness + (MOOD_BONUS * mood.weight if mood else 0)
    reasons = []
    for term, (relation, label, weight) in allusion.links().items():
        if (hint := terms.get(term)) and not (relation == WRITTEN_AS and _means_otherwise(term, allusion)):
            if relation == ABOUT and hint.cue != term and hint.cue in allusion.name + allusion.meaning:
                weight *= MENTION
            kind = {ABOUT: "主题", INVOLVES: "人物", WRITTEN_AS: "典面"}[relation]
            text = f"{kind}：{label}" if hint.cue == term else f"“{hint.cue}”→{kind}：{label}"
            reasons.append(_Reason(bonus * hint.weight * weight * RELATION_WEIGHT[relation], term, text))
    return sorted(reasons, reverse=True)


def rank(query: Query, candidates: Iterable[Allusion], top_k: int) -> list[Ranked]:
    """Best first. The order of the candidates does not matter."""
    terms = query.terms
    waiting = [(each, _reasons(each, query, terms)) for each in sorted(candidates)]
    repeats: Counter[str] = Counter()
    chosen: list[Ranked] = []

    def score(reasons: list[_Reason]) -> float:
        return sum(reason.strength * REPEAT ** repeats[reason.term] for reason in reasons)

    waiting = [(each, reasons) for each, reasons in waiting if score(reasons) >= FLOOR]
    while waiting and len(chosen) < top_k:
        allusion, reasons = waiting.pop(max(range(len(waiting)), key=lambda at: score(waiting[at][1])))
        chosen.append(Ranked(allusion, score(reasons), "；".join(reason.text for reason in reasons[:3])))
        repeats[reasons[0].term] += 1
    return chosen
