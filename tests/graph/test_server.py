"""A real `langgraph dev`, driven by the SDK."""

import os
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from langgraph_sdk import get_sync_client
from tenacity import Retrying, stop_after_delay, wait_fixed

from poet_evolve.graph import Workshop
from support.needs import require
from support.runs import TITLE, TUNE, outcome, rows

ASKED = {"cipai": TUNE, "title": TITLE, "rounds": 2}
patiently = Retrying(stop=stop_after_delay(120), wait=wait_fixed(0.3), reraise=True)


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    program = shutil.which("langgraph", path=Path(sys.executable).parent)
    require(program, "the `studio` extra is not installed")
    home = tmp_path_factory.mktemp("studio")
    shutil.copy(Path(__file__).parents[2] / "langgraph.json", home)
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    environment = {
        **{name: value for name, value in os.environ.items() if name in ("PATH", "HOME", "LANG")},
        "LANGGRAPH_CLI_NO_ANALYTICS": "1",
        "LANGGRAPH_NO_VERSION_CHECK": "true",
        "LANGSMITH_TRACING": "false",
    }
    command = [program, "dev", "--no-browser", "--no-reload", "--host", "127.0.0.1", "--port", str(port)]
    with Workshop(home / "results/poet_role_evolve") as workshop, open(home / "server.log", "w") as log:
        workshop.run(TUNE, TITLE, rounds=2, run_id="earlier", config={})
        server = subprocess.Popen(
            command, cwd=home, env=environment, stdout=log, stderr=log, start_new_session=True
        )
        try:
            client = get_sync_client(url=f"http://127.0.0.1:{port}", api_key=None)
            patiently(lambda: client.assistants.search()[0])
            yield client, workshop
        finally:
            os.killpg(server.pid, signal.SIGKILL)
            server.wait()


def checkpoint_before(client, thread, node, finished):
    history = client.threads.get_history(thread, limit=100)
    return next(
        s["checkpoint"] for s in history if s["next"][:1] == [node] and s["values"]["round"] == finished
    )


def test_the_form_asks_only_for_a_tune_and_title(studio):
    client, _ = studio
    schemas = client.assistants.get_schemas(client.assistants.search()[0]["assistant_id"])
    assert schemas["input_schema"]["required"] == ["cipai", "title"]
    assert all(field["description"] for field in schemas["input_schema"]["properties"].values())
    assert list(schemas["context_schema"]["properties"]) == ["settings"]


def test_a_fork_is_its_own_run_and_leaves_the_first_whole(studio):
    client, workshop = studio
    thread = client.threads.create()["thread_id"]
    first = client.runs.wait(thread, "poet", input=ASKED, context={"settings": {"run": {"k": 2}}})
    folder = workshop.show(first["run_id"])["run_dir"]
    before, last = outcome(folder), rows(folder)[1]
    assert first["best"]["conforms"] and len(last["candidates"]) == 2

    loser = next(poem["id"] for poem in last["candidates"] if poem["id"] != last["selected"]["id"])
    checkpoint = checkpoint_before(client, thread, "select", 1)
    edited = client.threads.update_state(thread, {"choice": loser}, checkpoint=checkpoint)["checkpoint"]
    fork = workshop.show(client.runs.wait(thread, "poet", input=None, checkpoint=edited)["run_id"])
    assert (fork["kind"], fork["parent"], fork["parent_round"]) == ("fork", first["run_id"], 1)
    assert rows(fork["run_dir"])[0] == rows(folder)[0]
    assert rows(fork["run_dir"])[1]["selected"]["id"] == loser
    assert outcome(workshop.resume(first["run_id"]).run_dir) == before


def test_a_run_made_outside_opens_and_forks(studio):
    client, workshop = studio
    thread = workshop.show("earlier")["thread_id"]
    listed = patiently(lambda: client.threads.search(metadata={"run": "earlier"})[0])
    assert listed["thread_id"] == thread
    assert (
        client.threads.get_state(thread)["values"]["best"]["text"] == workshop.show("earlier")["best"]["text"]
    )
    fork = client.runs.wait(
        thread, "poet", input=None, checkpoint=checkpoint_before(client, thread, "write", 1)
    )
    assert workshop.show(fork["run_id"])["parent"] == "earlier"


def test_a_request_cannot_name_a_provider(studio, vendor):
    client, _ = studio
    with pytest.raises(Exception, match="only in the config"):
        client.runs.wait(None, "poet", input=ASKED, context={"settings": vendor.config()})
    result = client.runs.wait(
        None, "poet", input=ASKED | vendor.config(), context={"config": vendor.config()}
    )
    assert result["models"]["poet"] == "embedded" and not vendor.requests
