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


@dataclass(frozen=True)
class Feature:
    """`usual` and `spread` are the mean and standard deviation over real poems; more is better."""

    usual: float
    spread: float
    informativeness: float
    aesthetic: float
    praise: str
    blame: str


FEATURES = {
    "phrasing": Feature(0.93, 0.21, 0.10, 0.45, "造语稳当", "造语生硬"),
    "unity": Feature(0.285, 0.075, 0.50, 0.30, "意象浑成", "意象散乱"),
    "flow": Feature(0.45, 0.05, 0.15, 0.45, "承接自然", "句间脱节"),
    "freshness": Feature(2.8, 0.3, 0.25, 0.25, "用字不落俗套", "多用熟字熟语"),
    "relevance": Feature(0.35, 0.2, 1.20, 0.0, "切题", "离题"),
    "repetition": Feature(-0.025, 0.03, 0.20, 0.20, "少有复字", "字词重复"),
}
CEILING = 1.5
"""No feature counts for more than this many spreads above the usual."""
USUAL_SCORE = 6.8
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
        return Verdict(
            informativeness=_on_scale(
                sum(FEATURES[name].informativeness * z for name, z in standing.items())
            ),
            aesthetic=_on_scale(sum(FEATURES[name].aesthetic * z for name, z in standing.items())),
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
    if measures.relevance is not None:
        values["relevance"] = measures.relevance
    return values | {"repetition": -measures.repetition}


def standings(measures: Measures) -> dict[str, float]:
    """Each feature in spreads from the usual, with less and less reward above it."""
    values = feature_values(measures)
    distances = {
        name: (value - FEATURES[name].usual) / FEATURES[name].spread for name, value in values.items()
    }
    return {name: z if z < 0 else CEILING * math.tanh(z / CEILING) for name, z in distances.items()}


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
