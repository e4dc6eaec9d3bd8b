import runpy
import threading
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from poet_evolve.state.errors import ModelError, ReplyError, VendorError
from poet_evolve.state.verdict import Verdict
from poet_evolve.tools.judging import cast_ballot, plan_ballots
from poet_evolve.tools.roles import Call

POEMS = {"b": "歌尽桃花扇底风。", "a": "舞低杨柳楼心月，", "c": "几回魂梦与君同。"}


def verdict(points, rank=None, reason=""):
    return Verdict(informativeness=points, aesthetic=points, rank=rank, reason=reason)


class Scripted:
    name = "scripted"

    def __init__(self, ranking=None, scoring=lambda poem: verdict(5)):
        self.ranking, self.scoring, self.keys = ranking, scoring, []

    def rank(self, cipai, title, poems, call):
        self.keys.append(call.key)
        if isinstance(self.ranking, Exception):
            raise self.ranking
        return self.ranking

    def score(self, cipai, title, poem, call):
        self.keys.append(call.key)
        return self.scoring(poem)


def cast(judge, mode="relative", poems=POEMS):
    return cast_ballot(judge, 2, mode, "鹧鸪天", "重逢", poems, Call())


@given(st.integers(2, 33), st.integers(1, 16), st.integers(0, 2**56))
def test_every_ballot_shows_every_poem_and_first_place_is_shared_out(poems, judges, turn):
    ids = [f"c{number}" for number in range(poems)]
    plan = plan_ballots(ids, judges, "relative", turn)
    assert [seat for seat, _ in plan] == (list(range(judges)) if judges > 1 else [0, 0])
    assert all(sorted(order) == sorted(ids) for _, order in plan)
    assert max(Counter(order[0] for _, order in plan).values()) == -(-len(plan) // poems)


def test_a_lone_judge_is_asked_in_both_orders_only_when_there_is_an_order():
    (_, forward), (_, backward) = plan_ballots(["a", "b", "c"], 1, "relative", 7)
    assert forward == backward[::-1]
    assert plan_ballots(["a"], 1, "relative", 7) == [(0, ["a"])]
    assert plan_ballots(["a", "b"], 2, "absolute", 7) == [(0, ["a", "b"]), (1, ["a", "b"])]


@pytest.mark.parametrize("judges", [1, 2, 3])
@pytest.mark.parametrize("champion", [False, True])
def test_a_judge_that_always_favours_first_place_favours_no_candidate(judges, champion):
    chances = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "position_bias.py"))["chances"]
    assert chances([5, 5, 5], champion, judges, 100, 2_000) == pytest.approx([1 / 3] * 3, abs=0.03)


def test_verdicts_follow_the_order_shown():
    ballot = cast(Scripted([verdict(4, 3), verdict(9, 1), verdict(6, 2)]))
    assert {id: v.rank for id, v in ballot.verdicts.items()} == {"b": 3, "a": 1, "c": 2}
    assert (ballot.seat, ballot.mode, ballot.order, ballot.fallback) == (2, "relative", ["b", "a", "c"], None)


@pytest.mark.parametrize(
    "ranking", [ReplyError("no JSON"), [verdict(9, 1), verdict(9, 1), verdict(6, 2)], [verdict(9, 1)]]
)
def test_an_unusable_ranking_falls_back_to_scores_and_says_so(ranking):
    judge = Scripted(ranking)
    ballot = cast(judge)
    assert ballot.mode == "absolute" and ballot.fallback
    assert ballot.verdicts == dict.fromkeys(POEMS, verdict(5))
    assert len(set(judge.keys)) == 4


def test_no_reply_is_missing_and_is_not_asked_for_again():
    judge = Scripted(ModelError("timed out"))
    ballot = cast(judge)
    assert (ballot.verdicts, ballot.error, len(judge.keys)) == ({}, "timed out", 1)


def test_scores_are_asked_for_at_once_and_one_failure_spares_the_rest():
    together = threading.Barrier(3, timeout=20)

    def scoring(poem):
        together.wait()
        if poem == POEMS["a"]:
            raise ModelError("timed out")
        return verdict(7)

    ballot = cast(Scripted(scoring=scoring), "absolute")
    assert (list(ballot.verdicts), ballot.error) == (["b", "c"], "timed out")


@pytest.mark.parametrize("mode", ["relative", "absolute"])
def test_a_wrong_key_stops_the_run(mode):
    def refuse(poem):
        raise VendorError("wrong key")

    with pytest.raises(VendorError):
        cast(Scripted(VendorError("wrong key"), refuse), mode)


def test_one_poem_is_scored_and_not_ranked():
    ballot = cast(Scripted(AssertionError()), poems={"a": POEMS["a"]})
    assert (ballot.mode, ballot.fallback, ballot.verdicts) == ("absolute", None, {"a": verdict(5)})


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        ("第一首不如第2首含蓄", "此词不如以“舞低杨柳楼心月”起句的一首含蓄"),
        ("比候选 C 工稳", "比以“几回魂梦与君同”起句的一首工稳"),
        ("1号作品较上一首平淡", "此词较另一首平淡"),
        ("作品一气呵成，第一句尤佳，堪称作品8分之选", None),
        ("佳句「天下第一篇」，算得上一首好词", None),
    ],
)
def test_a_reason_names_no_place_in_the_batch(said, kept):
    ballot = cast(Scripted([verdict(4, 3, said), verdict(9, 1), verdict(6, 2)]))
    assert ballot.verdicts["b"].reason == (kept or said)
