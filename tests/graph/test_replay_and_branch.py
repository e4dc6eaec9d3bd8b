import json
import shutil
from pathlib import Path

import pytest

from poet_evolve.graph import Context
from poet_evolve.nodes.context import Session
from poet_evolve.state.errors import InputError, RunError
from poet_evolve.tools.settings import parse_config
from support.runs import SHORT, TITLE, TUNE, outcome, read, rows
from support.vendor import KEY, PASSING, LoopbackVendor


@pytest.fixture
def parent(workshop):
    return workshop.run(TUNE, TITLE, rounds=3, seed=1, run_id="parent")


@pytest.fixture
def paid(workshop):
    """A run through a vendor that has since gone, with some calls failing."""
    with LoopbackVendor(fault_rate=0.15, fault_kinds=(*PASSING, "prose", "cut"), seed=3) as vendor:
        panel = {"judges": [{"model": name} for name in "abc"]}
        config = vendor.config(providers={"loopback": {"max_retries": 0}}, llm=panel)
        return workshop.run(TUNE, TITLE, rounds=3, run_id="paid", config=config)


def test_replay_needs_no_key_or_vendor_and_costs_nothing(workshop, paid):
    replayed = workshop.replay("paid")
    assert replayed.difference is None and outcome(replayed.run_dir) == outcome(paid.run_dir)
    assert workshop.show(replayed.run_id)["tokens"] == 0
    assert workshop.replay(replayed.run_id).difference is None


@pytest.mark.parametrize("number", [1, 2, 3])
def test_replay_of_one_round(workshop, paid, number):
    replayed = workshop.replay("paid", number)
    assert replayed.difference is None and replayed.best["conforms"]
    assert rows(replayed.run_dir) == rows(paid.run_dir)[:number]


def test_replay_names_the_first_difference(workshop, paid):
    with workshop.archive.database.transaction() as connection:
        connection.execute(
            "UPDATE replies SET reply = json_set(reply, '$.text', ?), outcome = 'reply'"
            " WHERE key GLOB '2/write/*'",
            [rows(paid.run_dir)[2]["selected"]["text"]],
        )
    assert workshop.replay("paid").difference.startswith("round 2: round.candidates[0].text was")


def test_replay_notices_a_changed_prompt(workshop, paid):
    with workshop.archive.database.transaction() as connection:
        connection.execute("UPDATE replies SET prompt_hash = 'older' WHERE key GLOB '3/memory*'")
    assert workshop.replay("paid").difference.startswith("round 3: the prompt of call 3/memory")


@pytest.mark.parametrize("kept", [0, 1, 3])
def test_a_branch_keeps_the_first_rounds_and_leaves_its_parent_alone(workshop, parent, kept):
    before = outcome(parent.run_dir), workshop.show("parent")
    branch = workshop.branch("parent", kept, rounds=4)
    assert branch.rounds == 4 and branch.seed != parent.seed
    assert rows(branch.run_dir)[:kept] == rows(parent.run_dir)[:kept]
    assert workshop.diff("parent", branch.run_id)["parts_at_round"] == kept + 1
    assert (outcome(parent.run_dir), workshop.show("parent")) == before


def test_a_branch_with_the_same_seed_is_its_parent(workshop, parent):
    branch = workshop.branch("parent", 1, seed=1)
    assert outcome(branch.run_dir) == outcome(parent.run_dir)
    assert workshop.diff("parent", branch.run_id)["parts_at_round"] is None


def test_a_branch_at_the_end_goes_on_unless_the_total_says_not(workshop, parent):
    assert workshop.branch("parent", 3).rounds == 4
    assert workshop.branch("parent", 2, rounds=2).rounds == 2


def test_a_branch_of_a_branch_on_another_model_replays_whole(workshop, parent, vendor):
    workshop.branch("parent", 1, new_id="child", config=vendor.config(run={"k": 2}))
    last = workshop.branch("child", 2, config=vendor.config(), overrides=["kg.enabled=false", "run.k=4"])
    shape = [(len(row["candidates"]), row["selected"]["model"]) for row in rows(last.run_dir)]
    assert shape == [(3, "embedded"), (2, "loopback"), (4, "loopback")]
    assert read(last.run_dir, "kg_allusions.json")["allusions"] == []
    replayed = workshop.replay(last.run_id)
    assert replayed.difference is None and outcome(replayed.run_dir) == outcome(last.run_dir)


def test_a_branch_takes_an_edited_memory(workshop, parent, vendor):
    Path("memory.json").write_text(json.dumps({"avoid_patterns": ["不写「斜阳」"]}))
    workshop.branch("parent", 1, rounds=2, memory="memory.json", config=vendor.config())
    assert all("不写「斜阳」" in request.prompt for request in vendor.requests if request.role == "poet")
    assert vendor.requests


@pytest.mark.parametrize(
    ("round_kept", "options", "message"),
    [
        (1, {"overrides": ["run.cipai=如梦令"]}, "run.cipai cannot change"),
        (0, {"overrides": ["run.title=别的"]}, "run.title cannot change"),
        (1, {"overrides": ["run.rhyme_book=xinyun"]}, "run.rhyme_book cannot change"),
        (2, {"rounds": 1}, "new total"),
        (4, {}, "no round 4"),
        (-1, {}, "no round -1"),
    ],
)
def test_a_meaningless_branch_is_refused(workshop, parent, round_kept, options, message):
    with pytest.raises(InputError, match=message):
        workshop.branch("parent", round_kept, **options)
    assert len(workshop.runs()) == 1


def test_a_partial_config_keeps_the_parents_providers(workshop, vendor):
    Path("c.json").write_text(json.dumps(vendor.config()))
    workshop.run(SHORT, '"雪"\x7f😀', rounds=1, run_id="r", config="c.json")
    Path("change.yaml").write_text("run: {k: 2}")
    for config in ("change.yaml", {"run": {"k": 2}}):
        last = rows(workshop.branch("r", 1, config=config).run_dir)[-1]
        assert [poem["model"] for poem in last["candidates"]] == ["loopback"] * 2
    assert {request.key for request in vendor.requests} == {KEY}


def test_a_dict_sets_the_seed_and_rounds_but_not_the_tune(workshop, parent):
    branch = workshop.branch("parent", 1, config={"run": {"seed": 9, "rounds": 1}})
    assert (branch.seed, branch.rounds) == (9, 1)
    with pytest.raises(InputError, match="cannot change"):
        workshop.branch("parent", 1, config={"run": {"cipai": "如梦令"}})


def test_a_branch_of_a_branch_inherits_its_changes(workshop):
    workshop.run(SHORT, TITLE, rounds=1, run_id="r")
    changes = {"overrides": ["run.k=2"], "memory": {"avoid_patterns": ["不写「斜阳」"]}}
    child = workshop.branch("r", 1, new_id="child", **changes)
    assert child.memory.version == 2
    again = workshop.branch("child", 1, seed=child.seed)
    assert outcome(again.run_dir) == outcome(child.run_dir)
    assert workshop.replay(again.run_id).difference is None
    assert len(rows(workshop.branch("child", 0, rounds=1).run_dir)[0]["candidates"]) == 2


def test_another_profile_swaps_the_first_lessons_and_keeps_the_users(workshop):
    workshop.run(SHORT, TITLE, rounds=1, run_id="r", memory={"avoid_patterns": ["不写「斜阳」"]})
    memory = read(workshop.branch("r", 0, overrides=["prompts.profile=v1"]).run_dir, "memory_init.json")
    assert [entry["text"] for entry in memory["avoid_patterns"] + memory["inspirations"]] == ["不写「斜阳」"]


def test_a_branch_with_nothing_left_to_spend_is_refused(workshop, vendor):
    result = workshop.run(SHORT, TITLE, rounds=1, run_id="r", config=vendor.config())
    spent = result.usage["input_tokens"] + result.usage["output_tokens"]
    with pytest.raises(InputError, match=r"raise convergence\.max_tokens"):
        workshop.branch("r", 1, config={"convergence": {"max_tokens": spent}})
    assert workshop.branch("r", 1, config={"convergence": {"max_tokens": 9 * spent}}).rounds == 2


def test_replay_goes_on_without_the_prompt_folder_and_allusion_file(workshop, vendor):
    Path("prompts").mkdir()
    Path("prompts/poet.v2.jinja").write_text('{% include "shipped/poet.v2.jinja" %}\n务求清空。', "utf-8")
    Path("own.yaml").write_text("程门立雪: {forms: [立雪], source: 宋史, meaning: 尊师}", "utf-8")
    config = vendor.config(prompts={"dir": "prompts"}, kg={"files": ["own.yaml"]})
    original = workshop.run(SHORT, TITLE, rounds=1, seed=1, run_id="r", config=config)
    shutil.rmtree("prompts")
    Path("own.yaml").unlink()
    replayed = workshop.replay("r")
    assert replayed.difference is None and outcome(replayed.run_dir) == outcome(original.run_dir)


def test_replay_of_an_unfinished_run_covers_its_finished_rounds(workshop, vendor):
    def outage(event):
        if event["event"] == "round":
            vendor.faults = lambda request: "401"

    workshop.on_event = outage
    with pytest.raises(RunError):
        workshop.run(SHORT, TITLE, rounds=3, run_id="r", config=vendor.config())
    replayed = workshop.replay("r")
    assert replayed.difference is None and rows(replayed.run_dir) == rows("out/r")


@pytest.mark.parametrize("node", ["write", "judge", "patch_memory"])
def test_a_fork_made_in_mid_round_replays(workshop, vendor, node):
    workshop.run(SHORT, TITLE, rounds=1, run_id="r", config=vendor.config())
    saved, thread = workshop._driver.graph, {"configurable": {"thread_id": workshop.show("r")["thread_id"]}}
    checkpoint = next(state.config for state in saved.get_state_history(thread) if node in state.next)
    context = Context(config=parse_config(vendor.config()), session=Session(workshop.archive))
    fork = saved.invoke(None, checkpoint, context=context)["run_id"]
    assert fork != "r" and workshop.replay(fork).difference is None
