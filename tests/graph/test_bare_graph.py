import asyncio
import json

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from poet_evolve.graph import Context, build_graph, graph
from poet_evolve.state.errors import InputError
from poet_evolve.tools.prosody import check
from poet_evolve.tools.settings import parse_config
from support.runs import TITLE, TUNE

ASKED = {"cipai": TUNE, "title": TITLE, "rounds": 2, "seed": 5}
THREAD = {"configurable": {"thread_id": "t"}}
CLASSIC = "一曲新词酒一杯，去年天气旧亭台。夕阳西下几时回？无可奈何花落去，似曾相识燕归来。小园香径独徘徊。"


def test_invoke_and_ainvoke_agree_and_write_no_file(tmp_path):
    result = graph.invoke(ASKED)
    assert (result["round"], result["stop_reason"], result["memory"]["version"]) == (2, "fixed", 2)
    assert check(result["best"]["text"], TUNE).conforms

    async def as_in_a_notebook():
        return graph.invoke(ASKED), await graph.ainvoke(ASKED)

    assert [other["top"] for other in asyncio.run(as_in_a_notebook())] == [result["top"]] * 2
    assert list(tmp_path.iterdir()) == []


def test_stream_gives_plain_json_and_a_record_for_each_stage():
    chunks = list(graph.stream(ASKED, stream_mode=["updates", "custom"]))
    assert json.loads(json.dumps(chunks)) == [list(chunk) for chunk in chunks]
    assert [data["event"] for mode, data in chunks if mode == "custom"] == [
        "setup",
        "round",
        "round",
        "final",
    ]


def test_a_default_run_stops_by_itself():
    result = graph.invoke({"cipai": "如梦令", "title": "春雨", "seed": 0})
    assert 2 <= result["round"] <= 5 and result["stop_reason"] in ("target", "plateau", "budget")


@pytest.mark.parametrize(
    ("change", "message"),
    [({"title": " "}, "title is empty"), ({"cipai": "浣溪纱纱"}, "浣溪沙"), ({"rounds": 1001}, "1,?000")],
)
def test_bad_input(change, message):
    with pytest.raises(InputError, match=message):
        graph.invoke(ASKED | change)


def test_all_drafts_are_in_flight_at_once_under_ainvoke(vendor):
    vendor.latency = lambda request: 0 if vendor.most_in_flight >= 12 or request.role != "poet" else 3
    config = parse_config(vendor.config(run={"k": 12}, repair={"enabled": False}))
    asyncio.run(graph.ainvoke(ASKED | {"rounds": 1}, context=Context(config=config)))
    assert vendor.most_in_flight >= 12


def test_a_reused_thread_starts_afresh():
    saved = build_graph(InMemorySaver())
    saved.invoke(ASKED, THREAD)
    again = saved.invoke({"cipai": "如梦令", "title": "春雨", "rounds": 1}, THREAD)
    assert (again["round"], len(again["top"]), again["memory"]["version"]) == (1, 3, 1)
    assert saved.get_state(THREAD).values["settings"]["run"]["seed"] != 5


def interrupted(node, update):
    saved = build_graph(InMemorySaver())
    saved.invoke(ASKED | {"rounds": 1}, THREAD, interrupt_before=[node])
    saved.update_state(THREAD, update)
    return next(saved.stream(None, THREAD, stream_mode="custom"))


@pytest.mark.parametrize("choice", ["r1c1", "r1c3"])
def test_a_person_chooses_the_winner(choice):
    assert interrupted("select", {"choice": choice})["round"]["selected"]["id"] == choice


def test_a_person_puts_in_a_poem_which_is_checked_and_judged():
    chosen = interrupted("select", {"choice": CLASSIC})["round"]["selected"]
    assert (chosen["model"], chosen["structure_ok"], bool(chosen["copied"])) == ("user", True, True)
    assert chosen["aesthetic"] is not None


@pytest.mark.parametrize(
    ("node", "update", "message"),
    [
        ("select", {"choice": "r1c9"}, "one of r1c1, r1c2, r1c3"),
        ("select", {"choice": 2}, "one of r1c1"),
        ("select", {"choice": "第二首"}, "line lengths of 浣溪沙"),
        ("patch_memory", {"patch": {"add_inspiration": ["留白"]}}, "did you mean add_inspirations"),
        ("patch_memory", {"patch": {"add_inspirations": "留白"}}, "patch.add_inspirations should be a list"),
        ("patch_memory", {"patch": "留白"}, "patch should be"),
        ("patch_memory", {"memory": {"inspiration": ["留白"]}}, "unknown key 'inspiration'"),
        ("patch_memory", {"memory": None}, "expected a memory"),
    ],
)
def test_a_persons_mistake_is_named_and_can_be_mended(node, update, message):
    saved = build_graph(InMemorySaver())
    saved.invoke(ASKED | {"rounds": 1}, THREAD, interrupt_before=[node])
    before = saved.get_state(THREAD).values
    saved.update_state(THREAD, update)
    with pytest.raises(InputError, match=message):
        saved.invoke(None, THREAD)
    saved.update_state(THREAD, {key: before[key] for key in update})
    assert saved.invoke(None, THREAD)["best"]["conforms"]


def test_a_person_writes_the_memory_in_plain_strings():
    memory = interrupted("patch_memory", {"memory": {"avoid_patterns": ["不写「斜阳」"]}})["snapshot"][
        "memory"
    ]
    assert memory["avoid_patterns"][0]["text"] == "不写「斜阳」"


def test_a_person_writes_the_patch():
    snapshot = interrupted("patch_memory", {"patch": {"add_inspirations": ["结句以景收束，留有余味"]}})[
        "snapshot"
    ]
    assert snapshot["source"] == "user"
    assert "结句以景收束，留有余味" in [entry["text"] for entry in snapshot["memory"]["inspirations"]]
