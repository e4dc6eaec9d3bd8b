"""Each node by itself: a state in, an update out, and no graph."""

from dataclasses import replace

import pytest
from langgraph.runtime import Runtime

from poet_evolve.nodes.collect import collect
from poet_evolve.nodes.context import Context
from poet_evolve.nodes.converge import converge
from poet_evolve.nodes.intention import intention
from poet_evolve.nodes.judge import batch, judge
from poet_evolve.nodes.patch_memory import patch_memory
from poet_evolve.nodes.prepare import prepare
from poet_evolve.nodes.rerank import rerank
from poet_evolve.nodes.retrieve import retrieve
from poet_evolve.nodes.select import select
from poet_evolve.nodes.start import start
from poet_evolve.nodes.write import write
from poet_evolve.state.config import Config
from poet_evolve.state.errors import InputError, ModelError, ReplyError, RunError
from poet_evolve.state.run import gather
from poet_evolve.state.verdict import Verdict
from poet_evolve.tools.models.cast import cast_roles
from poet_evolve.tools.prosody import check

EMBEDDED = Runtime(context=Context())


class Failing:
    name = "failing"

    def __init__(self, error):
        self.error = error

    def fail(self, *_, **__):
        raise self.error

    plan = write = rank = score = propose = fail


class Favouring:
    """Gives 9 to one text and 5 to the others."""

    name = "favouring"

    def __init__(self, text):
        self.text = text

    def rank(self, cipai, title, poems, call):
        order = sorted(range(len(poems)), key=lambda index: poems[index] != self.text)
        return [self.score(cipai, title, poem, call, order.index(i) + 1) for i, poem in enumerate(poems)]

    def score(self, cipai, title, poem, call, rank=None):
        points = 9 if poem == self.text else 5
        return Verdict(informativeness=points, aesthetic=points, rank=rank)


def playing(**roles):
    return Runtime(context=Context(roles=replace(cast_roles(Config()), **roles)))


def applied(state, update):
    gathered = {
        key: gather(state.get(key), update[key]) for key in ("drafts", "ballots", "spent") if key in update
    }
    return state | update | gathered


def started(**settings):
    asked = {"cipai": "浣溪沙", "title": "雪夜访友", "seed": 1}
    return applied({}, start(asked, Runtime(context=Context(settings=settings))))


def drafted(state):
    for number in (1, 2, 3):
        state = applied(state, write(state | {"number": number}, EMBEDDED))
    return applied(state, collect(state, EMBEDDED))


def judged(state, runtime=EMBEDDED):
    return applied(state, judge(state | {"number": 1, "seat": 0, "order": list(batch(state))}, runtime))


def selected(state, runtime=EMBEDDED):
    state = judged(drafted(state), runtime)
    return applied(state, select(state, runtime))


def after_round(state):
    state = selected(state)
    state = applied(state, patch_memory(state, EMBEDDED))
    return applied(state, converge(state, EMBEDDED))


def test_start_resolves_the_tune_and_draws_a_seed():
    state = start({"cipai": "丑奴儿", "title": " 秋\n思 "}, EMBEDDED)
    assert (state["cipai"], state["title"], state["round"]) == ("采桑子", "秋 思", 0)
    assert isinstance(state["settings"]["run"]["seed"], int)
    assert state["memory"]["revision_checks"]


@pytest.mark.parametrize(
    "settings",
    [
        {"providers": {"x": {"base_url": "http://127.0.0.1:9"}}},
        {"prompts": {"dir": "."}},
        {"kg": {"files": ["a"]}},
    ],
)
def test_start_refuses_addresses_and_files_from_plain_settings(settings):
    with pytest.raises(InputError, match="only in the config"):
        started(**settings)


def test_context_refuses_a_config_given_as_json():
    with pytest.raises(InputError, match="must be a Config"):
        Context(config={"providers": {}})


def test_intention_falls_back_and_says_why():
    update = intention(started(), playing(planner=Failing(ReplyError("no JSON"))))
    assert (update["intention"]["source"], update["intention"]["error"]) == ("fallback", "no JSON")


def test_intention_carries_rhyme_guidance_when_asked():
    assert intention(started(), EMBEDDED)["intention"]["rhyme_guidance"] == []
    assert intention(started(rhyme_memory={"enabled": True}), EMBEDDED)["intention"]["rhyme_guidance"]


@pytest.mark.parametrize("prompts", [{"profile": "v1"}, {"intention": {"enabled": False}}])
def test_intention_can_be_off(prompts):
    assert intention(started(prompts=prompts), EMBEDDED) == {}


def test_retrieve_finds_the_titles_allusion_unless_off():
    pool = retrieve(started(), EMBEDDED)["pool"]
    assert any("戴" in allusion["name"] or "剡" in allusion["name"] for allusion in pool["allusions"])
    assert retrieve(started(kg={"enabled": False}), EMBEDDED)["pool"]["allusions"] == []


def test_prepare_announces_the_setup():
    events = []
    prepare(started(), Runtime(context=Context(), stream_writer=events.append))
    assert [(event["event"], event["config"]["run"]["seed"]) for event in events] == [("setup", 1)]


def test_write_gives_a_conforming_candidate_that_depends_on_its_number():
    first, again, second = (write(started() | {"number": n}, EMBEDDED)["drafts"][str(n)] for n in (1, 1, 2))
    assert first == again and first["text"] != second["text"]
    assert first["id"] == "r1c1" and check(first["text"], "浣溪沙").conforms


def test_write_reports_a_failure_and_does_not_raise():
    update = write(started() | {"number": 2}, playing(poet=Failing(ModelError("down"))))
    assert update["drafts"] == {"2": {"error": "down"}}


def test_collect_keeps_the_drafts_that_came_and_flags_a_twin():
    state = started()
    poem = write(state | {"number": 1}, EMBEDDED)["drafts"]["1"]
    state["drafts"] = {"10": poem | {"id": "r1c10"}, "2": {"error": "down"}, "1": poem}
    found = [(poem["id"], poem["near_copy_of"]) for poem in collect(state, EMBEDDED)["candidates"]]
    assert found == [("r1c1", None), ("r1c10", "r1c1")]


def test_collect_does_not_flag_the_conforming_version_of_a_faulty_poem():
    state = started()
    poem = write(state | {"number": 1}, EMBEDDED)["drafts"]["1"]
    state["drafts"] = {"1": poem | {"conforms": False}, "2": poem | {"id": "r1c2"}}
    assert [poem["near_copy_of"] for poem in collect(state, EMBEDDED)["candidates"]] == [None, None]


def test_collect_stops_the_run_when_no_draft_came():
    with pytest.raises(RunError, match="wrote nothing in round 1: down"):
        collect(started() | {"drafts": {"1": {"error": "down"}}}, EMBEDDED)


def test_judge_sees_the_champion_only_in_relative_mode():
    for mode, size in (("relative", 4), ("absolute", 3)):
        state = judged(drafted(after_round(started(run={"judge_mode": mode}))))
        assert len(state["ballots"]["1"]["verdicts"]) == size


def test_select_takes_the_judges_favourite():
    state = drafted(started())
    for poem in state["candidates"]:
        runtime = playing(judges=[Favouring(poem["text"])])
        update = select(judged(state, runtime), runtime)
        assert update["selected"] == update["champion"]["id"] == update["top"][0]["id"] == poem["id"]
        assert update["champion"]["fitness"] == pytest.approx(0.9 + 0.9 + 1 + 1)


def test_select_leaves_a_better_champion_in_place():
    state = after_round(started())
    after = selected(state, playing(judges=[Favouring(state["champion"]["text"])]))
    assert (after["champion"], after["margin"]) == (state["champion"], -4)


def test_select_invents_no_score_when_every_judge_fails():
    with pytest.raises(RunError, match="every judge failed in round 1: down"):
        selected(started(), playing(judges=[Failing(ModelError("down"))]))


def test_patch_memory_falls_back_when_the_reply_is_unusable():
    update = patch_memory(selected(started()), playing(editor=Failing(ReplyError("no JSON", raw="嗯"))))
    snapshot = update["snapshot"]
    assert (snapshot["source"], snapshot["error"], snapshot["patch_raw"]) == ("fallback", "no JSON", "嗯")
    assert update["memory"]["version"] == 1


def test_patch_memory_leaves_a_frozen_memory_alone():
    state = selected(started(memory_settings={"frozen": True}))
    assert patch_memory(state, playing(editor=Failing(AssertionError())))["memory"] == state["memory"]


def test_converge_counts_the_round_and_clears_it():
    first = after_round(started(run={"rounds": 2}))
    assert (first["round"], first["stop_reason"], first["drafts"], first["candidates"]) == (1, None, {}, [])
    assert after_round(first)["stop_reason"] == "fixed"


def test_rerank_orders_the_top_five_by_the_last_judging():
    state = after_round(after_round(started()))
    last = state["top"][-1]
    update = rerank(state, playing(judges=[Favouring(last["text"])]))
    assert len(update["top"]) == 5 and update["best"]["id"] == last["id"]
    assert update["best"]["overall_score"] == pytest.approx(3.8 + 0.2)
    assert update["best"]["selection_score"] == last["selection_score"]
