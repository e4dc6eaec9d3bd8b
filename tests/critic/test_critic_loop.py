import json
import runpy
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import pytest

from poet_evolve.tools.critic import CriticLoop, Critique, Suggestion
from poet_evolve.tools.stopping import Rule

paper = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "examples" / "paper_critic.py")))
CRITIC, REVISER = paper.make_deterministic_critic_pair()


def scripted(*rows, **rule):
    """A loop whose draft counts its revisions, and whose critic reads its scores from `rows`."""

    def critic(draft, round):
        return Critique(rows[round - 1], [Suggestion("a", "all", "more")], round)

    return CriticLoop(critic, lambda draft, _: draft + 1, Rule(**rule)).run(0)


def test_scores_rise_from_the_first_round_on():
    means = [event.mean for event in CriticLoop(CRITIC, REVISER).run(paper.DRAFT).trace]
    assert len(means) > 2
    assert all(before < after for before, after in pairwise(means))


def test_a_tuned_draft_reaches_the_target():
    body = "Enough words to be clear. " * 8
    sections = [paper.Section(title, body, ("Figure",)) for title in ("Method", "Related Work")]
    outcome = CriticLoop(CRITIC, REVISER).run(paper.Paper("Tuned", tuple(sections), "medium"))
    assert (outcome.stop, len(outcome.trace)) == ("target", 2)
    assert min(paper.score(outcome.draft).values()) >= 8


def test_two_flat_rounds_after_a_gain_are_a_plateau():
    def revise_once(draft, suggestions):
        return REVISER(draft, suggestions) if draft == paper.DRAFT else draft

    outcome = CriticLoop(CRITIC, revise_once).run(paper.DRAFT)
    assert [event.verdict for event in outcome.trace] == ["continue"] * 3 + ["plateau"]


def test_suggestions_that_never_help_use_up_the_budget():
    outcome = CriticLoop(CRITIC, lambda draft, _: draft).run(paper.DRAFT)
    assert (outcome.stop, len(outcome.trace), outcome.improved) == ("budget", 5, False)
    assert len({event.mean for event in outcome.trace}) == 1


def test_the_reviser_applies_each_suggestion_to_its_target():
    revised = REVISER(
        paper.DRAFT,
        [Suggestion("evidence", "Results", "See the plot."), Suggestion("novelty", "Results", "New.")],
    )
    assert revised.section("Results") == paper.Section("Results", "See the plot. New.", ("Figure 1",))
    assert revised.originality_tag == "high"
    assert revised.sections[0] == paper.DRAFT.sections[0]


def test_the_trace_has_one_json_event_a_round():
    outcome = CriticLoop(CRITIC, REVISER).run(paper.DRAFT)
    rows = json.loads(json.dumps([event.to_json() for event in outcome.trace]))
    assert [row["round"] for row in rows] == list(range(1, len(rows) + 1))
    assert [row["verdict"] for row in rows] == ["continue"] * (len(rows) - 1) + ["target"]
    assert set(rows[0]["scores"]) == {"clarity", "novelty", "evidence", "methodology", "related_work"}
    assert (rows[0]["suggestions"], rows[-1]["suggestions"]) == (5, 0)
    assert rows[-1]["scores"] == paper.score(outcome.draft)


def test_target_wins_over_plateau_and_budget_in_the_same_round():
    outcome = scripted({"a": 5}, {"a": 7.95}, {"a": 7.97}, {"a": 8}, max_rounds=4)
    assert (outcome.stop, outcome.draft) == ("target", 3)


def test_a_fall_in_one_dimension_is_a_regression_though_the_mean_rose():
    outcome = scripted({"a": 2, "b": 6}, {"a": 7, "b": 5}, max_rounds=2)
    assert [event.regressions for event in outcome.trace] == [[], ["b"]]


@pytest.mark.parametrize(("weights", "stop"), [({}, "budget"), ({"b": 0}, "plateau")])
def test_weights_decide_which_gains_count(weights, stop):
    rows = [{"a": min(round, 2), "b": round} for round in range(1, 6)]
    assert scripted(*rows, weights=weights).stop == stop


def test_the_reviser_never_sees_a_vetoed_suggestion():
    loop = CriticLoop(CRITIC, REVISER, second_critic=lambda _, suggestion: suggestion.dimension != "novelty")
    outcome = loop.run(paper.DRAFT)
    assert outcome.draft.originality_tag == "low"
    assert outcome.trace[0].vetoed == 1
    assert replace(loop, second_critic=None).run(paper.DRAFT).draft.originality_tag == "high"


def test_a_critic_may_not_change_its_dimensions():
    with pytest.raises(ValueError, match="at first"):
        scripted({"a": 9, "b": 1}, {"a": 9})
