import asyncio
import json
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from poet_evolve.graph import Workshop
from poet_evolve.state.errors import InputError, RunError
from poet_evolve.tools.models.budget import Budget
from poet_evolve.tools.prosody import check
from support.runs import TITLE, TUNE, outcome, read, rows
from support.vendor import KEY

PANEL = {"judges": [{"model": name} for name in ("a", "b", "c")]}


def test_every_file_is_current_after_each_round():
    seen = []

    def look(event):
        folder = Path("out", event["run_id"])
        seen.append((event["event"], len(rows(folder)), len(read(folder, "best.json")["top"])))

    with Workshop("out", on_event=look) as workshop:
        result = workshop.run(TUNE, TITLE, rounds=2, seed=1)
    assert seen == [("setup", 0, 0), ("round", 1, 3), ("round", 2, 5), ("final", 2, 5)]
    assert {path.name for path in Path(result.run_dir).iterdir()} == {
        *("config.json", "kg_allusions.json", "intention.json", "memory_init.json", "best.json"),
        *("rounds.jsonl", "memory_snapshots.jsonl", "trace.jsonl", "manifest.json"),
    }
    best = read(result.run_dir, "best.json")
    assert best["text"] == best["top"][0]["text"] == result.best["text"]
    assert [row["memory"]["version"] for row in rows(result.run_dir, "memory_snapshots.jsonl")] == [1, 2]
    assert [row["verdict"] for row in rows(result.run_dir, "trace.jsonl")] == ["continue", "fixed"]


@pytest.mark.parametrize("tune", ["十六字令", "沁园春", "菩萨蛮", "西江月", "如梦令"])
def test_each_kind_of_tune(workshop, tune):
    result = workshop.run(tune, "秋江送别", rounds=1, seed=2)
    assert result.best["conforms"] and check(result.best["text"], tune).conforms
    assert len({poem["text"] for poem in rows(result.run_dir)[0]["candidates"]}) == 3


@pytest.mark.parametrize(("mode", "calls"), [("relative", 3), ("absolute", 9)])
def test_the_real_client_with_three_judges(workshop, vendor, mode, calls):
    result = workshop.run(TUNE, TITLE, rounds=2, config=vendor.config(run={"judge_mode": mode}, llm=PANEL))
    assert result.best["conforms"] and result.models["judges"] == ["a", "b", "c"]
    for row in rows(result.run_dir):
        assert [(ballot["judge"], ballot["mode"]) for ballot in row["ballots"]] == [(n, mode) for n in "abc"]
        assert row["usage"]["calls"] == 3 + calls + 1
    summary = workshop.runs()[0]
    assert (summary["calls"], summary["tokens"], summary["cost"]) == (
        len(vendor.requests),
        vendor.tokens,
        None,
    )
    assert result.usage["calls"] == len(vendor.requests)


def test_a_bad_ranking_falls_back_to_absolute_scores(workshop, vendor):
    vendor.respond = lambda request: "都很好。" if request.role == "rank" else None
    result = workshop.run(TUNE, TITLE, rounds=1, config=vendor.config())
    assert all(
        ballot["fallback"] and ballot["mode"] == "absolute" for ballot in rows(result.run_dir)[0]["ballots"]
    )


@pytest.mark.parametrize("enabled", [True, False])
def test_last_round_poem_reaches_the_prompt_only_when_enabled(workshop, vendor, enabled):
    config = vendor.config(last_round_poem={"enabled": enabled})
    result = workshop.run(TUNE, TITLE, rounds=2, config=config)
    first_stanza = rows(result.run_dir)[0]["selected"]["text"].splitlines()[0]
    last_prompt = [request.prompt for request in vendor.requests if request.role == "poet"][-1]
    assert (first_stanza in last_prompt) == enabled


def test_a_key_reaches_no_file_even_when_the_vendor_echoes_it(workshop, vendor, tmp_path):
    vendor.faults = lambda request: "500" if request.role == "memory" else None
    config = vendor.config(providers={"loopback": {"max_retries": 0}})
    result = workshop.run(TUNE, TITLE, rounds=1, config=config)
    assert "Upstream failed" in rows(result.run_dir, "memory_snapshots.jsonl")[0]["error"]
    checkpoints = repr(list(workshop._driver.graph.checkpointer.list(None)))
    stored = [workshop.archive.runs.body(n) for n in (1, 2, 3)] + [
        workshop.archive.runs.config(result.run_id)
    ]
    assert TITLE in checkpoints and KEY not in checkpoints + repr(stored)
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]


@pytest.mark.parametrize("cap", [45_000, 60_000, 75_000])
def test_a_token_cap_is_kept(workshop, vendor, cap):
    convergence = {"max_tokens": cap, "max_rounds": 50, "target_score": 11, "plateau_epsilon": 0}
    result = workshop.run(TUNE, TITLE, config=vendor.config(convergence=convergence))
    assert result.stop_reason == "budget" and result.best["conforms"]
    assert cap / 3 < vendor.tokens <= cap
    assert workshop.replay(result.run_id).difference is None


def test_a_shared_cap_stops_the_run_resumable(vendor):
    with Workshop("out", budget=Budget(max_tokens=20_000)) as workshop, pytest.raises(RunError, match="cap"):
        workshop.run(TUNE, TITLE, rounds=4, run_id="r", config=vendor.config())
    with Workshop("out") as workshop:
        assert workshop.resume("r", config=vendor.config()).rounds == 4


def test_an_existing_id_or_folder_is_never_overwritten(workshop):
    before = outcome(workshop.run(TUNE, TITLE, rounds=1, run_id="r").run_dir)
    Path("out/mine").mkdir()
    for taken in ("r", "mine"):
        with pytest.raises(InputError, match="already exists"):
            workshop.run(TUNE, TITLE, rounds=1, run_id=taken)
    assert outcome("out/r") == before


@pytest.mark.parametrize(
    "run_id", ["../x", "/tmp/x", "a/b", "a\\b", "..", ".", "", "a\n", "poet_evolve.sqlite-wal"]
)
def test_an_id_cannot_leave_the_folder(workshop, run_id):
    with pytest.raises(InputError, match="cannot be a run id"):
        workshop.run(TUNE, TITLE, run_id=run_id)


def test_runs_at_once_equal_a_run_alone(workshop):
    alone = outcome(workshop.run(TUNE, TITLE, rounds=2, seed=3).run_dir)

    async def together():
        return await asyncio.gather(*(workshop.arun(TUNE, TITLE, rounds=2, seed=3) for _ in range(4)))

    assert [outcome(result.run_dir) for result in asyncio.run(together())] == [alone] * 4


def test_state_does_not_grow_with_the_rounds(workshop):
    caps = dict.fromkeys(("max_inspirations", "max_avoid_patterns", "max_good_phrases", "max_bad_cases"), 2)
    workshop.run("十六字令", TITLE, rounds=24, seed=1, config={"memory_settings": caps})
    early, late = (len(json.dumps(workshop.archive.runs.state(record))) for record in (7, 25))
    assert late < 1.25 * early


@pytest.mark.parametrize("harm", ["delete", "cut", "remove_one"])
def test_a_damaged_folder_is_exported_again(workshop, harm):
    result = workshop.run(TUNE, TITLE, rounds=2)
    whole, path = outcome(result.run_dir), Path(result.run_dir, "rounds.jsonl")
    {
        "delete": lambda: shutil.rmtree(result.run_dir),
        "cut": lambda: path.write_bytes(path.read_bytes()[:-50]),
        "remove_one": path.unlink,
    }[harm]()
    workshop.show(result.run_id)
    assert outcome(result.run_dir) == whole


def test_newer_formats_are_refused_untouched(workshop):
    manifest = Path(workshop.run(TUNE, TITLE, rounds=1, run_id="r").run_dir, "manifest.json")
    manifest.write_text('{"format_version": 99}')
    with pytest.raises(InputError, match="format 99"):
        workshop.resume("r")
    assert manifest.read_text() == '{"format_version": 99}'

    Path("newer").mkdir()
    database = Path("newer/poet_evolve.sqlite")
    sqlite3.connect(database).execute("PRAGMA user_version = 99").connection.close()
    before = database.read_bytes()
    with pytest.raises(InputError, match="format 99"):
        Workshop("newer")
    assert database.read_bytes() == before


def lessons(memory):
    return {
        entry["text"]
        for value in memory.values()
        if isinstance(value, list)
        for entry in value
        if entry["round"]
    }


def test_a_lasting_poet_keeps_the_lessons_of_two_runs_at_once(workshop):
    with ThreadPoolExecutor(2) as pool:
        results = list(
            pool.map(lambda seed: workshop.run(TUNE, TITLE, rounds=1, seed=seed, poet="东坡"), (1, 2))
        )
    stored = workshop.archive.poets.memory("东坡")
    for result in results:
        assert result.memory.good_phrases
        assert {entry.text for entry in result.memory.good_phrases} <= lessons(stored)

    later = workshop.run("如梦令", "春雨", rounds=1, poet="东坡")
    general = {e["text"] for e in stored["inspirations"] + stored["good_phrases"] if e["scope"] == "general"}
    assert general and general <= lessons(read(later.run_dir, "memory_init.json"))


def test_a_replay_or_branch_teaches_the_poet_only_when_asked(workshop):
    workshop.run(TUNE, TITLE, rounds=1, poet="东坡", run_id="r")
    stored = workshop.archive.poets.memory("东坡")
    assert workshop.replay("r").difference is None
    workshop.branch("r", 1)
    assert workshop.archive.poets.memory("东坡") == stored
    workshop.branch("r", 1, poet="东坡")
    assert workshop.archive.poets.memory("东坡") != stored
