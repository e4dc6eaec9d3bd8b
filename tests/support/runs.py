"""Reading run folders, and calling the command line."""

import json
from pathlib import Path

from click.testing import CliRunner

from poet_evolve.cli.main import main

TUNE, TITLE = "浣溪沙", "雪夜访友"
SHORT = "十六字令"
ROW_FILES = ("rounds.jsonl", "memory_snapshots.jsonl", "trace.jsonl")


def rows(run_dir, name="rounds.jsonl"):
    return [json.loads(line) for line in Path(run_dir, name).read_text("utf-8").splitlines()]


def read(run_dir, name):
    return json.loads(Path(run_dir, name).read_text("utf-8"))


def outcome(run_dir):
    """Everything that a run produced, without its id."""
    return {name: Path(run_dir, name).read_text("utf-8") for name in (*ROW_FILES, "best.json")}


def cli(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)


def cli_json(*arguments):
    result = cli(*arguments, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)
