import os
import re
import subprocess
import sys
from pathlib import Path

from poet_evolve.tools.prosody import check
from support.poems import RUMENGLING

MANUAL = (Path(__file__).parents[2] / "docs/prosody.md").read_text(encoding="utf-8")


def snippets(language):
    return "\n".join(re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL))


def test_the_commands_work_as_written():
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-ec", snippets("bash")], env=os.environ | {"PATH": path}, capture_output=True
    )
    assert (done.returncode, done.stdout.count(b"Conforms")) == (0, 2), done.stderr


def test_the_python_runs():
    names = {}
    exec(snippets("python"), names)
    assert names["result"].faults[0].message in snippets("text")


def test_each_field_of_the_result_is_described():
    assert [field for field in check(RUMENGLING).to_dict() if f"`{field}`" not in MANUAL] == []
