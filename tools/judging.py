"""Asking the judges. What follows from their ballots is in `selection` and `agreement`."""

import random
import re
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Literal

from ..state.errors import ModelError, ReplyError
from ..state.verdict import Ballot, Verdict
from .agreement import agreement
from .numerals import NUMBER, number
from .roles import Call, Judge
from .selection import beats, margin, ranked, tally

__all__ = ["agreement", "beats", "cast_ballot", "margin", "plan_ballots", "ranked", "tally"]

Mode = Literal["relative", "absolute"]

_LABEL = r"(?:\d{1,2}(?![\d.分])|[A-Z](?![A-Za-z]))"
_PLACE = re.compile(
    r"(?P<verse>「[^」]*」)"
    rf"|第\s*(?P<a>{NUMBER})\s*[首篇号](?:词作|作品|词)?"
    r"|(?:候选词?|作品|词作|编号|(?i:poem|candidate))\s*[#＃]?\s*"
    rf"(?P<b>{_LABEL}|[一二三四五六七八九十](?![一-鿿])) ?"
    r"|(?P<c>\d{1,2})\s*号(?:词作|作品|候选|词)?"
    r"|(?<![得不])[前后上下]一首"
)


def plan_ballots(ids: list[str], judges: int, mode: Mode, turn: int) -> list[tuple[int, list[str]]]:
    """The seat of the judge and the order of the poems, for each ballot.

    `turn` shuffles the batch, so that whatever bias rotation cannot cancel falls on no poem in particular.
    """
    if mode == "absolute" or len(ids) < 2:
        return [(seat, list(ids)) for seat in range(judges)]
    order = random.Random(f"order/{turn}").sample(ids, len(ids))
    if judges == 1:
        return [(0, order), (0, order[::-1])]
    starts = [seat * len(order) // min(judges, len(order)) % len(order) for seat in range(judges)]
    return [(seat, order[start:] + order[:start]) for seat, start in enumerate(starts)]


def cast_ballot(
    judge: Judge, seat: int, mode: Mode, cipai: str, title: str, poems: Mapping[str, str], call: Call
) -> Ballot:
    """`poems` maps ids to texts, in the order to show them. The judge never sees an id."""
    ballot = Ballot(judge=judge.name, seat=seat, mode="absolute", order=list(poems))
    if mode == "relative" and len(poems) > 1:
        try:
            verdicts = _rank(judge, cipai, title, list(poems.values()), call.child("rank"))
        except ReplyError as error:
            ballot.fallback = str(error) or "the ranking could not be used"
        except ModelError as error:
            return ballot.model_copy(update={"mode": mode, "error": str(error) or "no reply"})
        else:
            return ballot.model_copy(
                update={"mode": mode, "verdicts": dict(zip(poems, verdicts, strict=True))}
            )

    errors: list[str] = []
    with ThreadPoolExecutor(max(len(poems), 1)) as pool:
        asked = {
            id: pool.submit(copy_context().run, judge.score, cipai, title, text, call.child(f"score/{id}"))
            for id, text in poems.items()
        }
    for id, answer in asked.items():
        try:
            ballot.verdicts[id] = answer.result().model_copy(update={"rank": None})
        except (ModelError, ReplyError) as error:
            errors.append(str(error) or "no reply")
    ballot.error = "; ".join(dict.fromkeys(errors)) or None
    return ballot


def _rank(judge: Judge, cipai: str, title: str, texts: Sequence[str], call: Call) -> list[Verdict]:
    verdicts = judge.rank(cipai, title, texts, call)
    if sorted(verdict.rank or 0 for verdict in verdicts) != list(range(1, len(texts) + 1)):
        raise ReplyError(f"the ranks are not a permutation of 1 to {len(texts)}")
    return [
        verdict.model_copy(update={"reason": _without_places(verdict.reason, place, texts)})
        for place, verdict in enumerate(verdicts)
    ]


def _without_places(reason: str, own: int, texts: Sequence[str]) -> str:
    """第二首 means nothing outside its ballot, so name the poem by its opening instead."""

    def name(match: re.Match[str]) -> str:
        if match["verse"]:
            return match[0]
        label = match["a"] or match["b"] or match["c"]
        if label is None:
            return "另一首"
        place = ord(label) - ord("A") if label.isupper() else number(label) - 1
        if place == own:
            return "此词"
        if not 0 <= place < len(texts):
            return match[0]
        opening = re.search(r"\w{1,7}", texts[place])
        return f"以“{opening[0]}”起句的一首" if opening else "另一首"

    return _PLACE.sub(name, reason)
