"""Bad models, odd terminals and databases that are not as they were left."""

import io
import json
import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from poet_evolve.cli.main import main
from poet_evolve.state.limits import MAX_CONFIG_BYTES
from support.runs import SHORT, TITLE, cli, cli_json, read, rows
from support.vendor import KEY, LoopbackVendor

RUN = ("run", "--cipai", SHORT, "--title", TITLE, "--rounds", 1, "--run-id", "r")
FOLDER = Path("results/poet_role_evolve")
# 苏轼
CLASSIC = "山下兰芽短浸溪，松间沙路净无泥。萧萧暮雨子规啼。谁道人生无再少，门前流水尚能西。休将白发唱黄鸡。"


@pytest.fixture
def vendor():
    with LoopbackVendor() as serving:
        Path(".env").write_text(f"CHATANY_API_KEY={KEY}\nCHATANY_BASE_URL={serving.url}\n")
        yield serving


@pytest.mark.parametrize(
    ("reply", "message"),
    [(CLASSIC, "copies earlier poems"), ("雪" * 42, "faults of"), ("I cannot.", "wrote nothing")],
)
def test_a_run_with_no_sound_poem_is_no_success(vendor, reply, message):
    vendor.respond = lambda request: reply if request.role == "poet" else None
    result = cli(*RUN, "--cipai", "浣溪沙", "--model", "m", "--set", "run.k=1", "--json")
    assert result.exit_code == 1 and message in result.stderr.splitlines()[-1]
    assert not result.stdout or message in json.loads(result.stdout)["flaw"]
    assert cli("resume", "r").exit_code == 1


def test_half_characters_and_controls_in_every_reply_are_stored_and_shown_safely(vendor):
    def spoiled(request):
        text = vendor.play(request)
        if request.role == "poet":
            return f"{text}\ud83d\x1b\0"
        return text.replace("。", "\\ud83d\\u001b。").replace("，", "\\ud83d，")

    vendor.respond = spoiled
    assert cli_json(*RUN, "--model", "m")["best"]["conforms"]
    assert "\x1b" not in cli("show", "r", "--round", 1).stdout
    assert cli_json("replay", "r")["difference"] is None


@pytest.mark.parametrize(
    ("settings", "count"),
    [
        (["run.k=1"], 1),
        (["run.k=1", "run.score_from=rank"], 1),
        (["run.k=32", "run.score_from=rank"], 32),
        (["prompts.profile=v1", "run.judge_mode=absolute", "last_round_poem.enabled=true"], 3),
    ],
)
def test_the_ends_of_the_settings(vendor, settings, count):
    result = cli_json(*RUN, "--rounds", 2, "--model", "m", *(f"--set={setting}" for setting in settings))
    assert [len(row["candidates"]) for row in rows(result["run_dir"])] == [count] * 2
    assert cli_json("replay", "r")["difference"] is None


@pytest.mark.parametrize(("given", "used"), [("cp1252", "utf-8"), ("ascii", "utf-8"), ("gbk", "gbk")])
def test_a_stdout_that_is_not_utf8(monkeypatch, given, used):
    cli(*RUN, "--title", "雪😀")
    stream = io.TextIOWrapper(io.BytesIO(), given)
    monkeypatch.setattr(sys, "stdout", stream)
    main(["show", "r"], standalone_mode=False)
    assert f"{SHORT}·雪" in stream.buffer.getvalue().decode(used)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
@pytest.mark.parametrize("name", [os.fsdecode("词".encode("gbk")), "a?b#c%41"])
def test_a_folder_with_an_odd_name(name):
    result = cli_json(*RUN, "--out-dir", name)
    assert read(result["run_dir"], "best.json")["final"] and Path(name, "poet_evolve.sqlite").exists()


READERS = ["runs", "show r", "show r --round 1", "diff r r", "poets", "poets show p"]
WRITERS = ["replay r", "branch r --round 1", "resume r", f"run --cipai {SHORT} --title 雪 --poet p"]


@pytest.mark.parametrize(
    "harm",
    [
        "DELETE FROM records; UPDATE poets SET memory = '{'",
        "UPDATE records SET body = x'00', state = x''; DROP TABLE poets",
        "DROP TABLE runs; DROP TABLE poets",
    ],
)
def test_a_damaged_database_gets_one_line(harm):
    cli(*RUN, "--poet", "p")
    with closing(sqlite3.connect(FOLDER / "poet_evolve.sqlite")) as database:
        database.executescript(harm)
    for command in [*READERS[1:], *WRITERS]:
        result = cli(*command.split())
        assert result.exit_code and len(result.stderr.splitlines()) == 1, command
        assert "poet_evolve.sqlite" in result.stderr, command


def test_a_read_only_folder_can_be_looked_at(monkeypatch):
    cli(*RUN, "--poet", "p")
    (FOLDER / "r/best.json").unlink()
    before = set(FOLDER.rglob("*"))
    # Modes do not bind root, as whom the tests may run.
    monkeypatch.setattr(os, "access", lambda path, mode, **_: mode != os.W_OK)
    assert [cli(*command.split()).exit_code for command in READERS] == [0] * len(READERS)
    for command in WRITERS:
        result = cli(*command.split())
        assert result.exit_code == 2 and "read-only" in result.stderr, command
    assert set(FOLDER.rglob("*")) == before


def test_a_mistaken_import_or_replay_leaves_nothing_behind():
    assert cli("poets", "import", "nowhere.json").exit_code == 2 and not Path("results").exists()
    cli(*RUN)
    before = set(FOLDER.glob(".locks/*"))
    assert cli("replay", "r", "--round", 2).exit_code == 2
    assert set(FOLDER.glob(".locks/*")) == before


def test_a_poet_larger_than_a_config_can_be_imported():
    entries = [{"text": f"少用第{n}种句法", "evidence": "评语" * 200} for n in range(900)]
    Path("p.json").write_text(json.dumps({"memory": {"avoid_patterns": entries}}))
    assert Path("p.json").stat().st_size > MAX_CONFIG_BYTES
    cli_json("poets", "import", "p.json")
    assert cli_json("poets")[0]["entries"] == 900


@pytest.mark.parametrize(
    ("saved", "typed"), [("易安　居士", "易安 居士"), ("Zoe\u0308", "Zoë"), ("👩\u200d🎨",) * 2]
)
def test_a_poets_name_is_found_however_it_was_saved(saved, typed):
    Path("p.json").write_text(json.dumps({"format_version": 1.0, "name": saved, "memory": {"version": 3}}))
    assert cli_json("poets", "import", "p.json")["name"] == typed
    assert cli_json("poets", "show", typed)["memory"]["version"] == 3


VENDORS = """
providers:
  vendor_a: { provider: openai, api_key_env: A_KEY, base_url_env: A_URL }
  vendor_b: { provider: openai, api_key_env: B_KEY, base_url_env: B_URL }
llm:
  poet:   { provider_ref: vendor_a, model: writer }
  judge:  { provider_ref: vendor_b }
  judges: [{ model: first }, { model: second }]
  memory: { provider_ref: vendor_a, model: editor }
"""


def test_each_vendor_gets_its_own_roles_and_key():
    with LoopbackVendor() as a, LoopbackVendor() as b:
        Path(".env").write_text(f"A_KEY=key-a\nA_URL={a.url}\nB_KEY=key-b\nB_URL={b.url}\n")
        Path("config.yaml").write_text(VENDORS)
        cli_json(*RUN)
    assert {(request.key, request.model) for request in a.requests} == {
        ("key-a", "writer"),
        ("key-a", "editor"),
    }
    assert {(request.key, request.model) for request in b.requests} == {
        ("key-b", "first"),
        ("key-b", "second"),
    }
