import asyncio
import json
import shutil
import signal
import sqlite3
import subprocess
import sys
from pathlib import Path

import ormsgpack
import pytest
import zstandard

from poet_evolve.graph.checkpoints import Serializer
from poet_evolve.state.errors import InputError, RunError
from poet_evolve.tools.storage.folder import RunFolder
from support.runs import SHORT, TITLE, TUNE, outcome, read, rows
from support.vendor import KEY

NO_RETRIES = {"loopback": {"max_retries": 0}}


def command(*arguments):
    return [sys.executable, "-m", "poet_evolve", *arguments, "--out-dir", "out"]


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_run_resumes_to_the_unbroken_result(workshop, how):
    arguments = ("run", "--cipai", TUNE, "--title", TITLE, "--rounds", "8", "--seed", "4", "--run-id", "cut")
    with subprocess.Popen(command(*arguments), stderr=subprocess.PIPE, encoding="utf-8") as process:
        next(line for line in process.stderr if line.startswith("Round 1"))
        process.send_signal(signal.SIGSTOP)
        assert workshop.show("cut")["status"] == "running"
        with pytest.raises(InputError, match="already being driven"):
            workshop.resume("cut")
        process.send_signal(how)
        process.send_signal(signal.SIGCONT)
        assert "Traceback" not in process.stderr.read()
    assert workshop.show("cut")["status"] == "interrupted"
    assert outcome(workshop.resume("cut").run_dir) == outcome(
        workshop.run(TUNE, TITLE, rounds=8, seed=4).run_dir
    )


@pytest.mark.parametrize("write", range(1, 38, 3))
def test_a_full_disk_at_any_write_loses_no_reply(workshop, vendor, monkeypatch, write):
    saver, writes = workshop._driver.graph.checkpointer, iter(range(1, 1000))

    def failing(method):
        def store(*arguments, **keywords):
            if next(writes) == write:
                raise sqlite3.OperationalError("database or disk is full")
            return method(*arguments, **keywords)

        return store

    with monkeypatch.context() as patch, pytest.raises(RunError, match=r"disk is full.*can be resumed"):
        for name in ("put", "put_writes"):
            patch.setattr(saver, name, failing(getattr(saver, name)))
        workshop.run("十六字令", TITLE, rounds=2, run_id="r", config=vendor.config())
    result = workshop.resume("r", config=vendor.config())
    assert result.rounds == 2 and [row["round"] for row in rows(result.run_dir)] == [1, 2]
    assert len(vendor.requests) == result.usage["calls"]


@pytest.mark.parametrize(
    ("role", "fault"), [("poet", "503"), ("rank", "503"), ("rank", "401"), ("poet", "empty")]
)
def test_an_outage_stops_the_run_and_no_answered_call_is_repeated(workshop, vendor, role, fault):
    vendor.faults = lambda request: fault if request.role == role and request.number > 6 else None
    config = vendor.config(providers=NO_RETRIES)
    with pytest.raises(RunError, match="can be resumed"):
        workshop.run(TUNE, TITLE, rounds=2, run_id="r", config=config)
    assert (workshop.show("r")["status"], workshop.show("r")["rounds"]) == ("failed", 1)
    vendor.faults = []
    result = workshop.resume("r", config=config)
    assert result.rounds == 2 and sum(not r.fault for r in vendor.requests) == result.usage["calls"]
    assert workshop.replay("r").difference is None


def test_unusable_replies_are_asked_for_again(workshop, vendor):
    vendor.respond = lambda request: "好。" if request.role in ("rank", "score") else None
    with pytest.raises(RunError, match="every judge failed"):
        workshop.run(TUNE, TITLE, rounds=1, run_id="r", config=vendor.config())
    vendor.respond = None
    assert workshop.resume("r", config=vendor.config()).best["aesthetic"] is not None
    assert sum(request.role == "poet" for request in vendor.requests) == 3
    assert workshop.replay("r").difference is None


def stopped_by_a_wrong_judge(workshop, vendor):
    vendor.faults = lambda request: "404" if request.model == "typo" else None
    Path("mine.json").write_text(json.dumps(vendor.config(llm={"judge": {"model": "typo"}})))
    with pytest.raises(RunError, match="typo"):
        workshop.run(TUNE, TITLE, rounds=1, run_id="r", config="mine.json")


def test_resume_finds_a_key_typed_into_the_config_and_takes_a_mended_setting(workshop, vendor):
    stopped_by_a_wrong_judge(workshop, vendor)
    assert workshop.resume("r", overrides=["llm.judge.model=right"]).models["judges"] == ["right"]
    assert sum(request.role == "poet" for request in vendor.requests) == 3
    assert workshop.replay("r").difference is None


def test_somebody_elses_providers_are_not_called(workshop, vendor, tmp_path):
    stopped_by_a_wrong_judge(workshop, vendor)
    shutil.rmtree(tmp_path / ".state")
    asked = len(vendor.requests)
    for go_on in (lambda: workshop.resume("r"), lambda: workshop.branch("r", 0)):
        with pytest.raises(InputError, match="--config"):
            go_on()
    assert workshop.branch("r", 0, mock=True, new_id="mocked").models["poet"] == "embedded"
    for go_on in (lambda: workshop.resume("r"), lambda: workshop.branch("mocked", 0, model="m")):
        with pytest.raises(InputError, match="--config"):
            go_on()
    assert len(vendor.requests) == asked


def test_a_typed_key_is_found_from_another_folder_and_after_a_change(workshop, vendor, monkeypatch):
    stopped_by_a_wrong_judge(workshop, vendor)
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    with pytest.raises(RunError, match="typo"):
        workshop.resume("r", overrides=["providers.loopback.timeout=90"])
    workshop.resume("r", overrides=["llm.judge.model=right"])
    assert {request.key for request in vendor.requests} == {KEY}


def test_a_typed_key_does_not_follow_a_provider_to_another_address(workshop, vendor):
    stopped_by_a_wrong_judge(workshop, vendor)
    asked, moved = len(vendor.requests), {"loopback": {"base_url": vendor.url}}
    workshop.resume("r", config={"providers": moved, "llm": {"judge": {"model": "right"}}})
    assert vendor.requests[asked:] and KEY not in {request.key for request in vendor.requests[asked:]}


@pytest.mark.parametrize("defaults", [{"seed": None, "rounds": None}, {"seed": 1, "rounds": 3}])
def test_a_config_file_does_not_undo_the_runs_own_seed_and_rounds(workshop, vendor, defaults):
    Path("c.json").write_text(json.dumps(vendor.config(providers=NO_RETRIES, run=defaults)))
    vendor.faults = lambda request: "503" if request.role == "rank" else None
    with pytest.raises(RunError):
        workshop.run(SHORT, TITLE, rounds=1, seed=7, run_id="r", config="c.json")
    drafts = sum(request.role == "poet" for request in vendor.requests)
    vendor.faults = []
    result = workshop.resume("r", config="c.json")
    assert (result.seed, result.rounds, result.stop_reason) == (7, 1, "fixed")
    assert sum(request.role == "poet" for request in vendor.requests) == drafts


@pytest.mark.parametrize(
    ("down", "source"), [(("intention", "poet"), "model"), (("intention", "rank"), "fallback")]
)
def test_a_lost_intention_is_asked_for_again_unless_drafts_rest_on_it(workshop, vendor, down, source):
    vendor.faults = lambda request: "503" if request.role in down else None
    config = vendor.config(providers=NO_RETRIES)
    with pytest.raises(RunError):
        workshop.run(SHORT, TITLE, rounds=1, run_id="r", config=config)
    vendor.faults = []
    result = workshop.resume("r", config=config)
    assert read(result.run_dir, "intention.json")["source"] == source
    assert workshop.replay("r").difference is None


def test_a_failed_last_export_does_not_reopen_the_run(workshop, vendor, monkeypatch):
    refresh = RunFolder.refresh

    def full_at_the_end(folder):
        if workshop.archive.runs.get("r")["status"] == "finished":
            raise OSError("No space left on device")
        return refresh(folder)

    with monkeypatch.context() as patch, pytest.raises(RunError, match="No space"):
        patch.setattr(RunFolder, "refresh", full_at_the_end)
        workshop.run(SHORT, TITLE, rounds=1, run_id="r", config=vendor.config())
    asked = len(vendor.requests)
    assert read(workshop.resume("r", config=vendor.config()).run_dir, "best.json")["final"]
    assert len(vendor.requests) == asked


def test_damaged_checkpoints_cost_nothing_but_the_round_under_way(workshop):
    def cut(event):
        if event["event"] == "round":
            raise KeyboardInterrupt

    whole = outcome(workshop.run(SHORT, TITLE, rounds=2, seed=1).run_dir)
    workshop.on_event = cut
    with pytest.raises(KeyboardInterrupt):
        workshop.run(SHORT, TITLE, rounds=2, seed=1, run_id="r")
    workshop.on_event = None
    with workshop.archive.database.transaction() as connection:
        connection.execute("UPDATE checkpoints SET checkpoint = x'00ff'")
    assert outcome(workshop.resume("r").run_dir) == whole


def test_a_change_to_a_finished_run_is_not_silently_ignored(workshop):
    workshop.run(SHORT, TITLE, rounds=1, run_id="r")
    with pytest.raises(InputError, match="branch r --round 1"):
        workshop.resume("r", rounds=3)


def test_a_checkpoint_cannot_name_code_to_run(tmp_path):
    call = ormsgpack.Ext(0, ormsgpack.packb(("os", "mkdir", str(tmp_path / "made"))))
    Serializer().loads_typed(("zstd+msgpack", zstandard.compress(ormsgpack.packb(call))))
    assert not (tmp_path / "made").exists()
    with pytest.raises(RunError, match="pickle"):
        Serializer().loads_typed(("pickle", b""))


def test_a_cancelled_task_stops_its_run(workshop):
    async def cancel_after_the_setup():
        begun, loop = asyncio.Event(), asyncio.get_running_loop()
        workshop.on_event = lambda event: event["event"] == "setup" and loop.call_soon_threadsafe(begun.set)
        task = asyncio.create_task(workshop.arun(TUNE, TITLE, rounds=1000, run_id="r"))
        await begun.wait()
        task.cancel()
        while (await workshop.ashow("r"))["status"] == "running":
            await asyncio.sleep(0.05)

    asyncio.run(cancel_after_the_setup())
    assert workshop.show("r")["rounds"] < 100


def test_a_cap_counts_what_a_failed_attempt_cost(workshop, vendor):
    vendor.respond = lambda request: "no" * 5000 if request.role == "poet" else None
    with pytest.raises(RunError, match="wrote nothing"):
        workshop.run(SHORT, TITLE, rounds=50, run_id="r", config=vendor.config(run={"k": 1}))
    vendor.respond, cap = None, vendor.tokens + 25_000
    result = workshop.resume("r", config=vendor.config(convergence={"max_tokens": cap}))
    assert result.stop_reason == "budget" and vendor.tokens <= cap
    assert workshop.replay("r").difference is None
