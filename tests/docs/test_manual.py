"""The manual runs as written. Only blocks fenced as `bash` and `python` are run here."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "data/SOURCES.md"])


def blocks(page, *languages):
    found = re.findall(r"(?ms)^```(\w*)\n(.*?)^```$", page.read_text("utf-8"))
    return [(language, code) for language, code in found if language in languages]


@pytest.fixture(autouse=True)
def as_in_the_checkout(clean_machine):
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for name in ("data", "examples", "config.example.yaml", ".env.example"):
        Path(name).symlink_to(ROOT / name)


# These pages are run beside the tests of their own area, which also check what they print.
RUN_ELSEWHERE = ("prosody.md", "report.md")
RUNNABLE = [page for page in PAGES if blocks(page, "bash", "python") and page.name not in RUN_ELSEWHERE]


@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.name)
def test_commands_and_snippets(page):
    names = {"__name__": "__main__"}
    for language, code in blocks(page, "bash", "python"):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
            continue
        # `check` exits with 1 for the faults that it is there to show.
        script = re.sub(r"(?m)^poet-evolve check [^#\n]*", r"\g<0> || [ $? = 1 ] ", code)
        done = subprocess.run(["bash", "-ec", script], capture_output=True, encoding="utf-8")
        assert done.returncode == 0 and "Traceback" not in done.stderr, f"{code}\n{done.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]


def test_the_graphs_picture_is_current():
    script = runpy.run_path(str(ROOT / "scripts/draw_graph.py"))
    page = script["PAGE"].read_text("utf-8")
    assert "patch_memory --> converge" in page and script["redrawn"](page) == page


def test_the_notebook_streams_and_branches(tmp_path):
    notebook = nbformat.read(ROOT / "examples/stream_and_branch.ipynb", as_version=4)
    os.environ["IPYTHONDIR"] = os.environ["JUPYTER_RUNTIME_DIR"] = str(tmp_path / ".jupyter")
    NotebookClient(notebook, timeout=600, startup_timeout=300).execute()
    assert notebook.cells[-1].outputs[0].text == "They part at round 2\n"
