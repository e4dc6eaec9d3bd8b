import json
import subprocess
import sys
from pathlib import Path

import pytest

from support.runs import TITLE, TUNE, cli, cli_json, read
from support.vendor import KEY, LoopbackVendor

RUN = ("run", "--cipai", TUNE, "--title", TITLE, "--rounds", 2)


def test_run_shows_progress_the_poem_the_memory_and_the_files():
    result = cli(*RUN, "--run-id", "r")
    folder = Path("results/poet_role_evolve/r").absolute()
    assert "embedded models" in result.stderr and "Round 2:" in result.stderr
    stanzas = read(folder, "best.json")["text"].splitlines()
    assert len(stanzas) == 2 and all(f"  {stanza}\n" in result.stdout for stanza in stanzas)
    assert all(part in result.stdout for part in ("aesthetic", "good_phrases", f"Files: {folder}"))


def test_a_key_in_dotenv_and_a_model_name_use_the_vendor_unless_mocked():
    with LoopbackVendor() as vendor:
        Path(".env").write_text(f"CHATANY_API_KEY={KEY}\nCHATANY_BASE_URL={vendor.url}\n")
        assert cli_json(*RUN, "--model", "m", "--mock")["models"]["poet"] == "embedded"
        assert not vendor.requests
        assert cli_json(*RUN, "--model", "m")["best"]["model"] == "m"
        assert {(request.key, request.model) for request in vendor.requests} == {(KEY, "m")}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--cipai", "鹧鸪添"), "鹧鸪天"),
        (("--title", "　"), "title is empty"),
        (("--title", "\u200b"), "title is empty"),
        (("--title", "雪" * 201), "200"),
        (("--title", "雪\udcff"), "not text"),
        (("--cipai", "\udcff"), "run.cipai holds bytes"),
        (("--model", "\udcff"), "not text"),
        (("--rounds", 1001), "1000"),
        (("--rounds", 0), "run.rounds"),
        (("--set", "run.k=33"), "32"),
        (("--set", "run.judge_mod=absolute"), "judge_mode"),
        (("--set", "run.judge_mode=best"), "relative"),
        (("--set", "prompts.dir=nowhere"), "nowhere"),
        (("--set", "kg.files=[nowhere]"), "nowhere"),
        (("--model", "gpt-5.1"), "CHATANY_API_KEY"),
        (("--config", "nowhere.yaml"), "nowhere.yaml"),
        (("--out-dir", "file/out"), "cannot write"),
        (("--run-id", "../x"), "run id"),
        (("--poet", " "), "name"),
    ],
)
def test_a_mistake_gets_one_line_and_makes_no_run(arguments, message):
    Path("file").touch()
    result = cli(*RUN, *arguments)
    assert (result.exit_code, result.stdout, len(result.stderr.splitlines())) == (2, "", 1)
    assert message in result.stderr.replace("1,000", "1000")
    assert cli_json("runs") == [] and not Path("results").exists()


def test_text_cannot_steer_the_terminal():
    result = cli(*RUN, "--title", "雪\x1b]0;x\x07夜[red]", "--run-id", "r")
    for output in (result.output, cli("runs").output, cli("show", "r").output):
        assert "夜[red]" in output and "\x1b" not in output and "\x07" not in output


def test_branch_replay_runs_show_and_diff():
    first = cli_json(*RUN, "--run-id", "a")
    assert cli_json("resume", "a") == first
    assert (
        cli_json("branch", "a", "--round", 1, "--rounds", 3, "--set", "run.k=2", "--run-id", "b")["rounds"]
        == 3
    )
    assert cli_json("replay", "b", "--run-id", "c")["difference"] is None
    assert [line[:7] for line in cli("runs").stdout.splitlines()] == [f"a  {TUNE}·", "└─ b  b", "   └─ c"]
    assert len(cli_json("show", "b", "--round", 3)["candidates"]) == 2
    assert "(selected)" in cli("show", "b", "--round", 3).stdout
    setup = cli("show", "b", "--round", 0).stdout
    assert "version 0" in setup and f"theme: {TITLE}" in setup
    difference = cli("diff", "a", "b").stdout
    assert "They part at round 2." in difference and "run.k: 3 in A, 2 in B" in difference


@pytest.mark.parametrize("command", ["show x", "resume x", "replay x", "diff x y", "branch x --round 1"])
def test_an_unknown_run(command):
    result = cli(*command.split())
    assert result.exit_code == 2 and "there is no run x" in result.stderr
    assert not Path("results").exists()


def test_a_file_that_is_no_database_is_left_alone():
    Path("poet_evolve.sqlite").write_text("notes " * 50)
    result = cli("runs", "--out-dir", ".")
    assert result.exit_code == 2 and "not a database" in result.stderr
    assert Path("poet_evolve.sqlite").read_text() == "notes " * 50


def test_a_poet_moves_as_one_file():
    cli(*RUN, "--poet", "易安")
    cli("poets", "export", "易安", "poet.json")
    assert cli_json("poets", "import", "poet.json", "--out-dir", "other")["name"] == "易安"
    assert cli_json("poets", "--out-dir", "other", "show", "易安") == cli_json("poets", "show", "易安")
    assert [poet["name"] for poet in cli_json("poets", "--out-dir", "other")] == ["易安"]

    cli(*RUN, "--poet", "易安")
    assert "already exists" in cli("poets", "import", "poet.json").stderr
    Path("poet.json").write_text(json.dumps(read(".", "poet.json") | {"format_version": 2}))
    assert "format 2" in cli("poets", "import", "poet.json", "--name", "新").stderr


@pytest.mark.parametrize(
    "arguments", [["--help"], ["runs"], ["show", "x"], ["poets"], ["cipai", TUNE], ["check"]]
)
def test_light_commands_import_nothing_heavy(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "poet_evolve", *arguments]
    log = subprocess.run(command, input="春风", capture_output=True, encoding="utf-8").stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "click" in imported and not imported & {"langgraph", "langchain_core", "pydantic", "numpy"}
