"""The judge's metric: a whole ranking, in the known order, with reasons drawn from the poems."""

import re
from collections.abc import Sequence
from itertools import permutations
from statistics import fmean

from pydantic import Field

from ...state.base import Record
from ...state.verdict import Verdict
from ..memory.wording import bare, quoted
from .layered import Grade, LayeredMetric

_POSITION = re.compile(r"第\s*[\d一二三四五六七八九十]+\s*首|[上下前后]一首|(?:编号|候选|作品)\s*\d")


class JudgeCase(Record):
    """`tiers` is the right answer: a poem is better than each poem with a higher number."""

    cipai: str
    title: str
    poems: list[str]
    tiers: list[int] = Field(default_factory=list)


def ranks_each_poem_once(case: JudgeCase, verdicts: Sequence[Verdict]) -> str | None:
    if sorted(verdict.rank or 0 for verdict in verdicts) != list(range(1, len(case.poems) + 1)):
        return f"名次须是 1 到 {len(case.poems)} 各用一次，不得并列。"
    return None


def finds_the_order(case: JudgeCase, verdicts: Sequence[Verdict]) -> Grade:
    """Each pair counts half by rank and half by score, since a run selects by score."""
    marks, remarks = [], []
    for better, worse in permutations(range(len(verdicts)), 2):
        if case.tiers[better] < case.tiers[worse]:
            high, low = verdicts[better], verdicts[worse]
            by_score = high.informativeness + high.aesthetic > low.informativeness + low.aesthetic
            marks.append((by_score + ((high.rank or 0) < (low.rank or 0))) / 2)
            if marks[-1] < 1:
                remarks.append(f"编号 {better + 1} 的名次和分数都应高于编号 {worse + 1}。")
    return Grade(fmean(marks), "".join(remarks))


def quotes_the_poems(case: JudgeCase, verdicts: Sequence[Verdict]) -> Grade:
    grounded = fmean(_is_grounded(v.reason, poem) for v, poem in zip(verdicts, case.poems, strict=True))
    return Grade(grounded, "理由须引出所评之词的原句并加评说，不要以次序或编号相称。" if grounded < 1 else "")


def _is_grounded(reason: str, poem: str) -> bool:
    quotes = [bare(quote) for quote in quoted(reason)]
    comments = len(bare(reason)) > sum(map(len, quotes))
    return comments and any(len(q) > 1 and q in bare(poem) for q in quotes) and not _POSITION.search(reason)


RULES = [ranks_each_poem_once]
METRIC = LayeredMetric(RULES, finds_the_order, quotes_the_poems)
