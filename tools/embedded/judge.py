"""A judge that needs no model: it sets six measured features against those of Song ci.

Form is left to the checker. Beating the usual Song poem on one feature earns little, so a poem cannot score
high by being merely smooth or merely on its title.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...state.limits import MAX_POEM_CHARS
from ...state.verdict import Verdict
from ..roles import EMBEDDED, Call
from .judge_features import Measures, measure
from .judge_tables import clauses, judge_tables


@dataclass(frozen=True, kw_only=True)
class Feature:
    """`usual` and `spread` are about the mean and standard deviation in Song ci; more is better."""

    usual: float
    spread: float
    ceiling: float
    """The most that it counts for, in spreads above the usual."""
    weights: tuple[float, float]
    """In informativeness and in aesthetic."""
    praise: str
    blame: str

    def standing(self, value: float) -> float:
        """In spreads from the usual, with less and less reward above it."""
        distance = (value - self.usual) / self.spread
        return distance if distance < 0 else self.ceiling * math.tanh(distance / self.ceiling)


FEATURES = {
    "relevance": Feature(usual=0.4, spread=0.25, ceiling=1.2, weights=(1.8, 0), praise="切题", blame="离题"),
    "unity": Feature(
        usual=0.28, spread=0.09, ceiling=2, weights=(0.5, 0.35), praise="意象浑成", blame="意象散乱"
    ),
    "flow": Feature(
        usual=0.32, spread=0.06, ceiling=2, weights=(0.1, 0.5), praise="承接自然", blame="句间脱节"
    ),
    "phrasing": Feature(
        usual=0.63, spread=0.25, ceiling=1, weights=(0.1, 0.5), praise="造语稳当", blame="造语生硬"
    ),
    "freshness": Feature(
        usual=0.6, spread=0.1, ceiling=0.7, weights=(0.3, 0.55), praise="不落俗套", blame="熟语太多"
    ),
    "repetition": Feature(
        usual=-0.025, spread=0.03, ceiling=0.3, weights=(0.2, 0.2), praise="少有复字", blame="字词重复"
    ),
}
USUAL_SCORE = 6.5
GARBLED = -2.5
REMARKABLE = 0.6
CLAUSE_WEIGHTS = {"phrasing": 1.0, "unity": 0.4, "flow": 0.3, "freshness": 0.3}
"""For naming the best and weakest line, where a line that does not parse is what a reader minds first."""
BY_CLAUSE = tuple(CLAUSE_WEIGHTS)


class EmbeddedJudge:
    name = EMBEDDED

    def score(self, cipai: str, title: str, poem: str, call: Call) -> Verdict:
        lines = clauses(poem[:MAX_POEM_CHARS])
        if len(lines) < 2:
            return Verdict(informativeness=1, aesthetic=1, reason="不成篇。")
        measures = measure(judge_tables(), title, lines)
        standing = standings(measures)
        informativeness, aesthetic = np.dot(
            [*standing.values()], [FEATURES[name].weights for name in standing]
        )
        return Verdict(
            informativeness=_on_scale(informativeness),
            aesthetic=_on_scale(aesthetic),
            reason=_remarks(standing) + _best_and_weakest(lines, measures),
        )

    def rank(self, cipai: str, title: str, poems: Sequence[str], call: Call) -> list[Verdict]:
        verdicts = [self.score(cipai, title, poem, call) for poem in poems]
        totals = [verdict.informativeness + verdict.aesthetic for verdict in verdicts]
        # A tie goes by the text, so that a poem's place in the batch never counts.
        order = sorted(range(len(poems)), key=lambda place: (-totals[place], poems[place]))
        return [
            verdict.model_copy(update={"rank": order.index(place) + 1})
            for place, verdict in enumerate(verdicts)
        ]


def feature_values(measures: Measures) -> dict[str, float]:
    values = {name: float(getattr(measures, name).mean()) for name in BY_CLAUSE}
    # One garbled clause spoils a poem, however smooth the rest.
    weakest_quarter = np.sort(measures.phrasing)[: math.ceil(len(measures.phrasing) / 4)]
    values["phrasing"] = (values["phrasing"] + float(weakest_quarter.mean())) / 2
    if measures.relevance is not None:
        values["relevance"] = measures.relevance
    return values | {"repetition": -measures.repetition}


def standings(measures: Measures) -> dict[str, float]:
    """Fine characters in no order say nothing, so garbled phrasing pulls every other feature down with it."""
    standing = {name: FEATURES[name].standing(value) for name, value in feature_values(measures).items()}
    garbled = max(0.0, GARBLED - standing["phrasing"])
    return {name: z - garbled for name, z in standing.items()}


def _on_scale(standing: float) -> float:
    """A logistic curve from 1 to 10, so that even bad poems are told apart."""
    usual = math.atanh((USUAL_SCORE - 5.5) / 4.5)
    return round(5.5 + 4.5 * math.tanh(usual + standing / 4), 2)


def _remarks(standing: dict[str, float]) -> str:
    ranked = sorted(standing, key=lambda name: -standing[name])
    praise = "，".join(FEATURES[name].praise for name in ranked[:2] if standing[name] > REMARKABLE)
    blame = "，".join(FEATURES[name].blame for name in ranked[:-3:-1] if standing[name] < -REMARKABLE)
    return f"{'；但'.join(filter(None, [praise, blame])) or '通篇平稳'}。"


def _best_and_weakest(lines: Sequence[str], measures: Measures) -> str:
    """Each of the two is named with the feature on which it stands furthest from the poem's other clauses."""
    values = np.array([getattr(measures, name) for name in BY_CLAUSE])
    apart = (values - values.mean(axis=1, keepdims=True)) / (values.std(axis=1, keepdims=True) + 1e-9)
    merit = np.array(list(CLAUSE_WEIGHTS.values())) @ apart
    # A clause of two or three characters is a turn of speech, too short to learn from.
    places = [place for place, line in enumerate(lines) if len(line) > 3] or range(len(lines))
    best = max(places, key=lambda place: merit[place])
    weakest = min(places, key=lambda place: merit[place])
    blame = f"弱句「{lines[weakest]}」，{FEATURES[BY_CLAUSE[apart[:, weakest].argmin()]].blame}。"
    if lines[best] == lines[weakest]:
        return blame
    return f"佳句「{lines[best]}」，{FEATURES[BY_CLAUSE[apart[:, best].argmax()]].praise}。{blame}"
