from collections import Counter

import pytest

from poet_evolve.state.config import RunSettings
from poet_evolve.state.verdict import Ballot, Verdict
from poet_evolve.tools.judging import agreement, beats, margin, ranked, tally
from support.rounds import candidate, fault


def ballot(seat, mode="relative", **points):
    """Ranks follow the points, which are informativeness; aesthetic is one less."""
    best_first = sorted(points, key=points.get, reverse=True)
    verdicts = {
        id: Verdict(
            informativeness=value,
            aesthetic=value - 1,
            reason=f"评语{seat}",
            rank=best_first.index(id) + 1 if mode == "relative" else None,
        )
        for id, value in points.items()
    }
    return Ballot(judge="judge", seat=seat, mode=mode, order=list(points), verdicts=verdicts)


FAILED = Ballot(judge="judge", seat=9, mode="relative", order=["a", "b"], error="timed out")


def test_fitness_and_selection_score_follow_their_formulas():
    poem = candidate("a", tonal_score=0.9, rhyme_score=0.5, allusion_count=0)
    (scored,) = tally([poem], [ballot(0, a=8)], RunSettings(), has_pool=True)
    assert scored.fitness == pytest.approx(0.8 + 0.7 + 0.9 + 0.5)
    assert scored.selection_score == pytest.approx(2.9 + 0.1 * -2 + 0.2 * 0.5)


@pytest.mark.parametrize(("count", "factor"), [(0, -2), (1, -1), (2, 0), (3, 0), (6, -3)])
def test_two_or_three_allusions_cost_nothing_and_no_pool_asks_for_none(count, factor):
    poems = [candidate(allusion_count=count)]
    assert tally(poems, [], RunSettings(), True)[0].ac_factor == factor
    assert tally(poems, [], RunSettings(), False)[0].ac_factor == 0


def test_each_judge_weighs_the_same_and_a_failed_one_is_missing():
    ballots = [ballot(0, a=9, b=2), ballot(0, b=8, a=7), ballot(1, "absolute", a=4), FAILED]
    a, b, c = tally([candidate(id) for id in "abc"], ballots, RunSettings(), False)
    assert (a.informativeness, a.rank, a.reasons) == (6, 1.5, ["评语0", "评语1"])
    assert b.informativeness == 5
    assert (c.informativeness, c.rank, c.fitness, c.selection_score) == (None,) * 4


def test_old_scores_do_not_survive_a_new_tally():
    (poem,) = tally([candidate("a", aesthetic=9, selection_score=4)], [FAILED], RunSettings(), False)
    assert (poem.aesthetic, poem.selection_score) == (None, None)


def test_score_from_rank_maps_first_to_10_and_last_to_1():
    poems, run = [candidate(id) for id in "abc"], RunSettings(score_from="rank")
    assert [poem.aesthetic for poem in tally(poems, [ballot(0, a=7, b=9, c=8)], run, False)] == [1, 10, 5.5]
    assert tally(poems, [ballot(0, "absolute", a=7)], run, False)[0].aesthetic == 6


@pytest.mark.parametrize(
    "flaw",
    [
        {"structure_ok": False, "conforms": False},
        {"faults": [fault("repetition", 2)], "conforms": False},
        {"copied": ["彩袖殷勤捧玉钟"]},
        {"near_copy_of": "r1c1"},
    ],
)
def test_gates_come_before_scores(flaw):
    best_first = [
        candidate("higher", selection_score=3.1, rank=3),
        candidate("ranked first", selection_score=3, rank=1),
        candidate("ranked second", selection_score=3, rank=2),
        candidate("below zero", selection_score=-1),
        candidate("unjudged"),
        candidate("off tone", selection_score=4, conforms=False, faults=[fault("tone", 1)]),
        candidate("flawed", selection_score=5, **flaw),
    ]
    assert ranked(best_first[::-1]) == best_first


def test_a_tie_favours_no_number_and_unseats_no_one():
    poems = [candidate(f"r1c{number}", selection_score=3) for number in (1, 2, 3)]
    wins = Counter(ranked(poems, turn)[0].id for turn in range(3_000))
    assert [wins[poem.id] / 3_000 for poem in poems] == pytest.approx([1 / 3] * 3, abs=0.03)
    assert ranked(poems, 5) == ranked(poems[::-1], 5)
    assert not beats(poems[0], poems[1]) and beats(poems[0], candidate())


def test_margin_is_in_judges_points():
    a, b = candidate(informativeness=8, aesthetic=5), candidate(informativeness=6, aesthetic=6)
    assert (margin(a, b, {}), margin(a, b, {"aesthetic": 3, "tonal": 9})) == (0.5, -0.25)
    assert margin(a, candidate(), {}) is None


def test_agreement_between_judges_and_between_orders():
    panel = agreement([ballot(0, a=9, b=8, c=7), ballot(1, "absolute", b=7, c=8, a=9), FAILED])
    assert (panel["between_judges"], panel["between_orders"], panel["failures"]) == (0.6667, None, 1)
    swayed = agreement([ballot(0, a=9, b=8), ballot(0, b=9, a=8)])
    assert (swayed["between_judges"], swayed["between_orders"], swayed["first_place_wins"]) == (None, 0, 1)
