"""A real scheduler and two worker processes, on loopback."""

import os
import signal
import threading
from pathlib import Path

import pytest

from poet_evolve.graph import Workshop
from poet_evolve.lab.experiment import Experiment
from poet_evolve.state.errors import InputError
from support.experiments import grid, one_arm, poet, vendor
from support.runs import outcome
from support.vendor import KEY

VARIABLE = "WORKERS_OWN_KEY"


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    import dask.config
    from distributed import Client, LocalCluster

    folder = tmp_path_factory.mktemp("workers")
    environment = {VARIABLE: KEY, "XDG_STATE_HOME": str(folder)}
    with (
        # Dask's profiler calls sys._current_frames(), which can deadlock a worker on early Python 3.11.
        dask.config.set({"distributed.worker.profile.enabled": False}),
        LocalCluster(
            n_workers=2,
            threads_per_worker=2,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=str(folder),
            env=environment,
        ) as cluster,
        Client(cluster, set_as_default=False) as connected,
    ):
        yield connected


def keyless(server, variable=VARIABLE):
    return server.config(providers={"loopback": {"api_key": None, "api_key_env": variable}})


def killing(client, at):
    """Kills a worker while both have calls in flight."""
    once, pid = threading.Lock(), min(client.run(os.getpid).values())

    def respond(request):
        if request.number >= at and once.acquire(blocking=False):
            os.kill(pid, signal.SIGKILL)
        return poet(request)

    return respond


def test_no_worker_runs_the_profiler(client):
    assert not any(client.run(lambda dask_worker: "profile" in dask_worker.periodic_callbacks).values())


def test_the_cap_holds_over_workers_and_a_rerun_goes_on_from_it(client):
    data, address = one_arm(seeds=[1, 2]), client.scheduler.address
    with vendor() as server:
        for _ in range(2):
            summary = Experiment(data, "out", config=keyless(server), max_tokens=25_000).run(address)
            assert "cap" in summary.stopped
            assert 12_000 < server.tokens == summary.usage["folder"].tokens <= 25_000
        assert Experiment(data, "out", config=keyless(server), max_tokens=10**6).run(address).complete
        assert sum(request.role == "poet" for request in server.requests) == 4 * 2 * 2


@pytest.mark.parametrize("address", ["", "bad://", "127.0.0.1:port"])
def test_a_malformed_address_is_refused(address):
    with pytest.raises(InputError, match="should look like"):
        Experiment(one_arm(), "out").run(address)


def test_keys_come_from_the_workers_alone(client, monkeypatch):
    monkeypatch.setenv("CALLERS_OWN_KEY", KEY)
    with vendor() as server:
        with pytest.raises(InputError, match="never sent to workers"):
            Experiment(one_arm(), "out", config=server.config()).run(client.scheduler.address)
        with pytest.raises(InputError, match=r"on a worker: .* set CALLERS_OWN_KEY"):
            Experiment(one_arm(), "out", config=keyless(server, "CALLERS_OWN_KEY")).run(
                client.scheduler.address
            )
    assert not server.requests


def test_a_cluster_that_loses_a_worker_gives_the_results_of_a_local_run(client, monkeypatch):
    data = grid(judge="referee", max_tokens=10**7)
    with vendor(killing(client, at=20), latency=0.05) as server:
        remote = Experiment(data, "remote", config=keyless(server)).run(client.scheduler.address)
        assert server.tokens > remote.usage["folder"].tokens, "some work was lost with the worker"
        assert {request.key for request in server.requests} == {KEY}
        monkeypatch.setenv(VARIABLE, KEY)
        local = Experiment(data, "local", config=keyless(server)).run()

        [note] = remote.notes
        assert remote.complete and "never reported" in note
        assert remote.model_copy(update={"out_dir": local.out_dir, "notes": []}) == local
        with Workshop("remote") as workshop:
            for cell in remote.cells:
                assert outcome(Path("remote", cell.run_id)) == outcome(Path("local", cell.run_id))
                assert workshop.replay(cell.run_id).difference is None
            assert workshop.branch(remote.cells[0].run_id, 1, rounds=3).rounds == 3
    assert not any(KEY.encode() in file.read_bytes() for file in Path("remote").rglob("*") if file.is_file())
