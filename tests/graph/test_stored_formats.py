"""Files written in format 1, which every later release must still read. Never make them again."""

import shutil
from pathlib import Path

import pytest

from poet_evolve.graph import Workshop
from support.runs import cli_json, outcome, read, rows

SAMPLE = Path(__file__).parents[1] / "fixtures" / "format-1"


@pytest.fixture
def stored():
    with Workshop(shutil.copytree(SAMPLE, "old")) as opened:
        yield opened


def test_the_database_exports_the_same_folder(stored):
    shutil.rmtree("old/done")
    assert stored.show("done")["best"]["text"] == read(SAMPLE / "done", "best.json")["text"]
    assert outcome("old/done") == outcome(SAMPLE / "done")


def test_a_cut_run_resumes_and_a_finished_one_branches(stored):
    assert [run["status"] for run in stored.runs()] == ["finished", "interrupted"]
    assert stored.resume("cut").rounds == 2
    assert rows(stored.branch("done", 1, mock=True).run_dir)[:1] == rows(SAMPLE / "done")


def test_the_poet_file_holds_the_databases_poet(stored):
    cli_json("poets", "import", "old/poet.json")
    assert cli_json("poets", "show", "易安") == cli_json("poets", "show", "易安", "--out-dir", "old")
