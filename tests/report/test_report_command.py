import json
import re
import shlex
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from poet_evolve.data import DATA_DIR
from poet_evolve.tools.storage.archive import Archive
from support.runs import cli, cli_json, read
from support.vendor import KEY

MANUAL = DATA_DIR.parent / "docs" / "report.md"


def page_of(*arguments):
    return Path(cli_json("report", *arguments)["path"]).read_text("utf-8")


def test_a_run_is_found_by_id_or_folder_and_holds_no_key(samples):
    found = cli_json("report", "chat", "--out-dir", samples.out_dir)
    assert found == {"kind": "run", "run_id": "chat", "path": str(samples.out_dir / "chat" / "report.html")}
    assert cli_json("report", f"{samples.out_dir}/chat/") == found
    assert KEY not in Path(found["path"]).read_text("utf-8")
    assert not Path("results").exists()


def test_an_experiment_is_found_three_ways(samples):
    folder = samples.experiment
    for arguments in ([folder], [folder / "summary.json"], ["--out-dir", folder]):
        found = cli_json("report", *arguments)
        assert found == {"kind": "experiment", "run_id": None, "path": str(folder / "report.html")}


def test_output_may_be_a_new_file_or_a_folder(samples):
    for output, written in (("new/page.html", "new/page.html"), ("new", "new/report.html")):
        result = cli("report", samples.out_dir / "chat", "--output", output)
        assert result.stdout.strip() == str(Path(written).absolute())
    assert Path("new/page.html").read_bytes() == Path("new/report.html").read_bytes()
    result = cli("report", samples.out_dir / "chat", "--output", "new/page.html/under")
    assert result.exit_code == 2
    assert "cannot write" in result.stderr


@pytest.mark.parametrize(
    ("subject", "message"),
    [
        ([], "name a run"),
        (["nobody"], "there is no run nobody"),
        (["x" * 5000], "there is no run"),
        ([""], "there is no run"),
    ],
)
def test_a_missing_subject_is_one_line(samples, subject, message):
    result = cli("report", *subject, "--out-dir", samples.out_dir)
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
    assert message in result.stderr


@pytest.mark.parametrize(
    "content", ["", "[]", "{}", '{"format_version": 1, "comparisons": [], "transfer": [], "cells": []}']
)
def test_another_file_is_not_taken_for_a_summary(content):
    Path("summary.json").write_text(content)
    result = cli("report", ".")
    assert result.exit_code == 2
    assert "is not an experiment's summary" in result.stderr
    assert not Path("report.html").exists()


def test_a_summary_saved_again_reads_the_same_and_a_newer_one_is_refused(samples):
    summary, path = read(samples.experiment, "summary.json"), Path("summary.json")
    pages = set()
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "gb18030"):
        path.write_text(json.dumps(summary, ensure_ascii=False, indent=1), encoding, newline="\r\n")
        pages.add(page_of(path))
    assert len(pages) == 1
    path.write_text(json.dumps(summary | {"format_version": 2}))
    assert "upgrade poet-evolve" in cli("report", path).stderr


def test_a_live_run_differs_from_a_cut_one(own_copy):
    with closing(Archive(own_copy)) as archive:
        archive.runs.update("no-round", status="running", error="\x1b[2J\u202e" + "长" * 100_000)
        with archive.driving("no-round"):
            live = page_of(own_copy / "no-round")
    cut = page_of(own_copy / "no-round")
    assert "is still running" in live and "poet-evolve resume" not in live
    assert "was interrupted" in cut and "poet-evolve resume" in cut
    assert len(cut) < 50_000 and not re.search("[\x1b\u202e]", cut)


def test_it_imports_no_langgraph(samples):
    script = (
        "import sys; from poet_evolve.cli.main import main\n"
        "for subject in sys.argv[1:]: main(['report', subject], standalone_mode=False)\n"
        "assert not [name for name in sys.modules if name.startswith(('langgraph', 'langchain'))]"
    )
    subprocess.run([sys.executable, "-c", script, samples.out_dir / "chat", samples.experiment], check=True)


def test_the_manual_works_as_written(samples):
    Path("results").mkdir()
    Path("results/acl_exp").symlink_to(samples.experiment)
    manual = MANUAL.read_text("utf-8")
    commands = re.findall(r"^poet-evolve (.*)", manual, re.MULTILINE)
    assert commands
    for command in commands:
        assert cli(*shlex.split(command, comments=True)).exit_code == 0
    exec(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)[0], {})
    assert Path("snow.html").read_bytes() == Path("results/poet_role_evolve/snow/report.html").read_bytes()
