import json
import signal
import subprocess
import sys
import threading
from pathlib import Path

from support.experiments import one_arm, poet, vendor
from support.runs import cli, cli_json, read, rows


def test_a_minimal_grid_runs_on_the_embedded_models():
    Path("grid.yaml").write_text("cipai: [如梦令]\ntitles: [春归]\nrounds: 2\n", encoding="gbk")
    arguments = ("experiment", "grid.yaml", "--set", "run.k=1")
    assert cli_json(*arguments, "--dry-run")["missing_cells"] == 5
    summary = cli_json(*arguments)
    assert summary == read("results/acl_exp", "summary.json") and summary["format_version"] == 1
    first_drafts = {
        rows(Path("results/acl_exp", cell["run_id"]))[0]["candidates"][0]["text"]
        for cell in summary["cells"][:3]
    }
    assert len(first_drafts) == 1, "paired seeds"
    assert len(cli_json("runs", "--out-dir", "results/acl_exp")) == 5

    result = cli(*arguments)
    assert "evolve - best_of_n" in result.stdout and "Too few tasks (1)" in result.stdout
    assert "says nothing about a chat model" in result.stderr
    assert "To do: 0 of 5 runs" in cli(*arguments, "--dry-run").stdout


def test_a_bad_grid_is_one_line_and_writes_nothing():
    Path("grid.json").write_text('{"cipai": ["浣溪沙"], "titels": ["春归"]}', encoding="utf-8")
    result = cli("experiment", "grid.json")
    assert result.exit_code == 2 and result.stderr.count("\n") == 1 and "did you mean titles" in result.stderr
    assert not Path("results").exists()


def test_ctrl_c_leaves_at_once_and_no_reply_is_paid_for_twice():
    judging = threading.Event()

    def latency(request):
        if request.role != "rank":
            return 0
        judging.set()
        return 600

    with vendor(poet, latency=latency) as server:
        Path("config.yaml").write_text(json.dumps(server.config()))
        Path("grid.json").write_text(json.dumps(one_arm(titles=["春归"], rounds=1)))
        command = [sys.executable, "-m", "poet_evolve", "experiment", "grid.json"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            assert judging.wait(120)
            process.send_signal(signal.SIGINT)
            assert "Interrupted" in process.communicate(timeout=30)[1] and process.returncode == 130
        server.latency = 0
        [cell] = cli_json("experiment", "grid.json")["cells"]
        assert sum(request.role == "poet" for request in server.requests) == 2
        assert cli_json("branch", cell["run_id"], "--round", 1, "--out-dir", "results/acl_exp")["rounds"] == 2
