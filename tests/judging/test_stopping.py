import runpy
from functools import partial
from pathlib import Path

import pytest

from poet_evolve.state.config import Config
from poet_evolve.state.trace import Progress
from poet_evolve.tools.progress import advance, dimensions
from poet_evolve.tools.stopping import Rule, decide, regressions, weighted_mean
from support.rounds import candidate, fault, form


def first_stop(means, **rule):
    history = [{"a": mean, "b": mean} for mean in means]
    stops = ((round, decide(Rule(**rule), history[:round])) for round in range(1, len(means) + 1))
    return next(stop for stop in stops if stop[1])


@pytest.mark.parametrize(
    ("means", "stop"),
    [
        ([8], (1, "target")),
        ([5, 6, 6, 6, 6], (4, "plateau")),
        ([5, 6, 7, 7, 7], (5, "plateau")),
        ([5, 7.9, 7.95, 8], (4, "target")),
        ([5, 5, 5, 5, 5], (5, "budget")),
        ([5, 3, 5, 5, 5], (5, "budget")),
        ([6, 6.1, 6.2, 6.3, 6.4], (5, "budget")),
        ([5, 6, 6, 7, 7], (5, "budget")),
    ],
)
def test_scripted_scores_stop_at_the_right_round(means, stop):
    assert first_stop(means) == stop


def test_one_weak_dimension_keeps_the_target_away():
    assert decide(Rule(), [{"a": 10, "b": 7.9}]) is None


def test_weights_decide_what_counts_as_a_gain():
    history = [{"a": a, "b": b} for a, b in [(1, 1), (2, 2), (2, 3), (2, 4)]]
    assert decide(Rule(), history) is None
    assert decide(Rule(weights={"b": 0}), history) == "plateau"
    assert weighted_mean({"a": 2, "b": 6}, {"a": 3}) == 3
    assert weighted_mean({"a": 2, "b": 6}, {"a": 0, "b": 0}) == 4


def test_a_fall_in_one_dimension_is_a_regression():
    assert regressions({"a": 5, "b": 5, "c": 5}, {"a": 9, "b": 4, "c": 5, "d": 0}) == ["b"]


def evolve(qualities, config=None, rejudge=None, broke_at=None, **fields):
    """The trace of a poet whose round-n poem has the nth quality, before judges with no noise."""
    settings = Config.model_validate(config or {})
    rejudge = rejudge or (lambda new, old, times: float(new.split()[1]) - float(old.split()[1]))
    progress, champion, trace = Progress(), None, []
    for round, quality in enumerate(qualities, 1):
        scores = {"informativeness": quality, "aesthetic": quality, "fitness": 2 + quality / 5}
        poem = candidate(f"r{round}c1", f"{round} {quality}", **scores, **fields)
        margin = champion and quality - champion.aesthetic
        champion = poem if champion is None or margin > 0 else champion
        progress, event = advance(
            progress, settings, round, poem, champion, margin, rejudge, round == broke_at
        )
        assert len(progress.champions) <= 3 and len(progress.margins) <= 2
        trace.append(event)
        if event.verdict != "continue":
            break
    return trace


def ending(trace):
    return trace[-1].round, trace[-1].verdict


def never(*_):
    raise AssertionError("nothing should be judged again")


LONG = {"convergence": {"max_rounds": 10}}


def test_the_poet_runs_two_rounds_before_the_target_counts():
    assert ending(evolve([9, 9, 9])) == (2, "target")
    assert ending(evolve([9, 9], {"convergence": {"max_rounds": 1}})) == (1, "budget")


@pytest.mark.parametrize(
    "spoiler",
    [
        {"config": {"run": {"score_from": "rank"}}},
        {"conforms": False},
        {"copied": ["彩袖殷勤捧玉钟"]},
        {"draft": form(tonal_score=0.7)},
    ],
)
def test_high_scores_alone_do_not_reach_the_target(spoiler):
    assert ending(evolve([9] * 5, **spoiler)) == (5, "budget")


def test_form_dimensions_and_suggestions_are_the_drafts():
    draft = form(faults=[fault("length", 1), fault("tone", 2)], structure_ok=False, tonal_score=0.55)
    (event,) = evolve([6], draft=draft)
    assert event.scores == {"informativeness": 6, "aesthetic": 6, "structure": 0, "tonal": 5.5, "rhyme": 10}
    assert event.suggestions == 2
    assert "aesthetic" not in dimensions(candidate())


def test_a_plateau_stops_the_poet_only_once_confirmed():
    trace = evolve([5, 6, 6, 5.5, 6, 6], LONG)
    assert ending(trace) == (5, "plateau")
    assert [event.confirmation for event in trace] == [None, None, None, 0.5, 0]
    assert trace[3].regressions == ["informativeness", "aesthetic"]


def test_a_poor_poem_does_not_hide_a_recent_gain():
    assert ending(evolve([4, 5, 5, 5.05, 7, 3, 7, 7], LONG, lambda *_: 1.0)) == (8, "continue")
    assert ending(evolve([4, 5, 6, 3, 3, 3], LONG)) == (6, "plateau")


def test_a_plateau_is_not_declared_when_the_judges_fail():
    trace = evolve([5, 6, 6, 6, 6], rejudge=lambda *_: None)
    assert ending(trace) == (5, "budget")
    assert "judges failed" in trace[-1].note


def test_a_poet_that_never_improves_runs_to_budget_and_the_trace_says_so():
    trace = evolve([5] * 10, LONG, never)
    assert ending(trace) == (10, "budget")
    assert "no round improved" in trace[-1].note


def test_fixed_rounds_ignore_target_plateau_and_max_rounds():
    assert ending(evolve([5] + [9] * 9, {"run": {"rounds": 8}}, never)) == (8, "fixed")


@pytest.mark.parametrize("config", [LONG, {"run": {"rounds": 8}}])
def test_a_spent_cap_stops_the_run_with_no_further_call(config):
    trace = evolve([5, 6, 6, 6, 6], config, never, broke_at=4)
    assert ending(trace) == (4, "budget")
    assert "cap" in trace[-1].note


@pytest.mark.parametrize("k", [1, 3])
def test_noise_seldom_stops_an_improving_poet_and_a_true_plateau_is_seen(k):
    simulation = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "stopping.py"))
    rates = simulation["measure"](partial(simulation["poets_rule"], k), 600)
    assert rates["early_of_5"] < 0.1
    assert rates["early_of_10"] < 0.1
    assert rates["plateau_seen"] >= 0.8
