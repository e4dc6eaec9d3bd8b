"""Doing jobs on Dask. Each writes a database of its own on its worker's disk, which comes back with it."""

import uuid
from concurrent.futures import CancelledError
from tempfile import TemporaryDirectory
from typing import NamedTuple

from distributed import Client, KilledWorker, get_client, get_worker
from distributed.client import ClosedClientError
from distributed.comm.addressing import get_address_host_port

from ...graph import Workshop
from ...nodes.start import ready_roles
from ...state.base import Json
from ...state.errors import InputError
from ...tools.models.budget import Budget
from ...tools.storage.gather import unwrap, wrap
from .estimate import estimate_job
from .fingerprint import materials
from .jobs import Job, Outcome
from .notebook import Notebook, Spending
from .plan import Plan
from .purse import Allowance, Purse

CONNECT_SECONDS = 10
WORKER_SECONDS = 120
MAX_LOSSES = 3
BEGUN = "poet_evolve_begun"
# A cap holds each call's worst case while it is in flight, so a job needs more room than it will use.
HEADROOM = 2


class Report(NamedTuple):
    outcome: Json
    used: Json
    parcel: bytes


class ClusterSite:
    def __init__(self, address: str, notebook: Notebook, plan: Plan, budget: Budget) -> None:
        for name, provider in plan.panel.config.providers.items():
            if provider.api_key and not provider.api_key_env and plan.calls_vendors:
                raise InputError(
                    f"providers.{name}.api_key is never sent to workers: name a variable in "
                    f"providers.{name}.api_key_env, and set it on each worker"
                )
        self._notebook = notebook
        self._purse = Purse(notebook, budget)
        self._client = _connect(address)
        self.concurrency = sum(self._client.nthreads().values())  # pyright: ignore

    def perform(self, job: Job) -> Outcome:
        estimate, losses, room = estimate_job(job), 0, HEADROOM
        while losses < MAX_LOSSES:
            allowance = self._purse.take(Spending.total([estimate] * room))
            outcome = self._attempt(job, allowance)
            if outcome is None and self._client.status != "running":
                return Outcome(status="cut_off", error="the connection to the Dask scheduler was lost")
            if outcome is None:
                losses += 1
            elif outcome.status != "capped":
                return outcome
            elif allowance.is_last:
                return Outcome(status="capped", error="the next call could pass the cap")
            else:
                room *= 2
        return Outcome(status="failed", error=f"its worker was lost {MAX_LOSSES} times")

    def stop(self) -> None:
        self._client.close()

    def _attempt(self, job: Job, allowance: Allowance) -> Outcome | None:
        """None if the worker was lost. A job that was begun earlier goes with all that it has so far."""
        archive, key = self._notebook.archive, f"poet_evolve-{uuid.uuid4().hex}"
        used: Spending | None = Spending()
        try:
            parcel, stamp = wrap(archive.database, job.id), materials(job.config)
            task = (key, job.model_dump_json(), stamp, parcel, allowance.max_tokens, allowance.max_cost)
            future = self._client.submit(_on_worker, *task, key=key)
            used = None
            if not isinstance(report := future.result(), Report):
                return None
            unwrap(report.parcel, archive.database, job.id)
            used = Spending.model_validate(report.used)
        except InputError as error:
            used = Spending()
            raise InputError(f"on a worker: {error}") from None
        except (KilledWorker, CancelledError, ClosedClientError):
            return None
        except Exception as error:  # Anything that a worker raises, such as for a missing package.
            return Outcome(status="refused", error=f"on a worker: {error!r}")
        finally:
            self._purse.settle(allowance, used)
        if archive.runs.exists(job.id):
            archive.folder(job.id).refresh()
        return Outcome.model_validate(report.outcome)


def _connect(address: str) -> Client:
    try:
        # A client made with a malformed address would hold up the exit.
        get_address_host_port(address)
    except (ValueError, NotImplementedError):
        raise InputError(f"--scheduler should look like tcp://HOST:8786, not {address!r}") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    try:
        client.wait_for_workers(1, timeout=WORKER_SECONDS)
    except TimeoutError:
        client.close()
        raise InputError(f"no worker joined the Dask scheduler at {address} in {WORKER_SECONDS} s") from None
    return client


def _on_worker(
    key: str, job_json: str, stamp: str, parcel: bytes, max_tokens: int | None, max_cost: float | None
) -> Report | None:
    # Dask runs a dead worker's task again by itself, which would spend one allowance twice.
    client = get_client()
    if client.get_metadata([BEGUN, key], False):
        return None
    client.set_metadata([BEGUN, key], True)
    job = Job.model_validate_json(job_json)
    ready_roles(job.config)
    if materials(job.config) != stamp:
        raise InputError("its release of poet-evolve, its prompts or its allusion files differ from yours")
    budget = Budget(max_tokens, max_cost)
    with (
        TemporaryDirectory(dir=get_worker().local_directory) as folder,
        Workshop(folder, budget=budget) as shop,
    ):
        unwrap(parcel, shop.archive.database, job.id)
        outcome = job.perform(shop)
        used = Spending(tokens=budget.spent_tokens, cost=budget.spent_cost)
        return Report(outcome.to_json(), used.to_json(), wrap(shop.archive.database, job.id))
