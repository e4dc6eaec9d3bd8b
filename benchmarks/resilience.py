"""Runs that are killed, runs whose calls fail, and many runs on one database.

Run: python benchmarks/resilience.py [kills|faults|crowd] [COUNT]
"""

import multiprocessing
import random
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import httpx2

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from poet_evolve.graph import Workshop
from poet_evolve.state.base import Json
from poet_evolve.state.errors import RunError
from support.runs import TITLE, TUNE, outcome, rows
from support.vendor import config_for, vendor_process

ROUNDS = 3
# Forked, so that a kill lands in the run and not in its imports.
FORK = multiprocessing.get_context("fork")


def stats(url: str) -> Json:
    return httpx2.get(f"{url}/stats", trust_env=False).json()


def run_into(out_dir: str, run_id: str, config: Json, seed: int = 1) -> str:
    with Workshop(out_dir) as workshop:
        known = workshop.archive.runs.exists(run_id)
        if known:
            return workshop.resume(run_id, config=config).run_dir
        return workshop.run(TUNE, TITLE, rounds=ROUNDS, seed=seed, run_id=run_id, config=config).run_dir


def kills(out_dir: str, count: int = 200) -> None:
    """The embedded poet with a loopback judge and editor, whose replies depend on the prompt alone."""
    with vendor_process("--latency", 0.02) as url:
        embedded = {"model": "embedded"}
        config = config_for(url, llm={"poet": embedded, "reviser": embedded})
        run_into(out_dir, "warm", config)
        asked, started = stats(url)["requests"], time.perf_counter()
        unbroken = outcome(run_into(out_dir, "unbroken", config))
        seconds, needed = time.perf_counter() - started, stats(url)["requests"] - asked

        rng, killed, equal, repeated, paid_twice = random.Random(0), 0, 0, Counter[int](), 0
        for trial in range(10 * count):
            asked = stats(url)["requests"]
            process = FORK.Process(target=run_into, args=(out_dir, f"cut{trial}", config))
            process.start()
            process.join(rng.uniform(0, seconds))
            process.kill()
            process.join()
            if process.exitcode == 0:
                continue
            killed += 1
            equal += outcome(run_into(out_dir, f"cut{trial}", config)) == unbroken
            repeated[stats(url)["requests"] - asked - needed] += 1
            with Workshop(out_dir) as workshop:
                paid_twice += workshop.show(f"cut{trial}")["calls"] - needed
            if killed == count:
                break
    print(
        f"{killed} kills: {equal} equal the unbroken run; {paid_twice} recorded replies were asked for again"
    )
    print(f"calls in flight that were repeated, by kill: {dict(sorted(repeated.items()))}")


def faults(out_dir: str, count: int = 50) -> None:
    with vendor_process("--fault-rate", 0.3, "--stock", 12) as url, Workshop(out_dir) as workshop:
        config = config_for(url, providers={"loopback": {"timeout": 8}})

        def finish(number: int) -> int:
            """How often the run had to be resumed."""
            run_id = f"r{number}"
            for resumes in range(10):
                try:
                    if resumes:
                        workshop.resume(run_id, config=config)
                    else:
                        workshop.run(TUNE, TITLE, rounds=ROUNDS, run_id=run_id, config=config)
                except RunError:
                    continue
                return resumes
            raise SystemExit(f"{run_id} never finished")

        with ThreadPoolExecutor(count) as pool:
            resumes = Counter(pool.map(finish, range(count)))
        every = [row for number in range(count) for row in rows(Path(out_dir, f"r{number}"))]
        invented = sum(
            poem["aesthetic"] is not None
            and not any(poem["id"] in ballot["verdicts"] for ballot in row["ballots"])
            for row in every
            for poem in row["candidates"]
        )
        replayed = sum(workshop.replay(f"r{number}").difference is None for number in range(count))
        seen = stats(url)
    print(f"{count} runs, {seen['faults']} of {seen['requests']} requests faulty; resumes: {dict(resumes)}")
    print(f"{invented} scores without a verdict behind them; {replayed} runs replay exactly")


def crowd_in_process(out_dir: str, prefix: str, count: int) -> list[str]:
    with Workshop(out_dir) as workshop, ThreadPoolExecutor(count) as pool:
        runs = [
            pool.submit(
                workshop.run, TUNE, TITLE, rounds=ROUNDS, seed=1, run_id=f"{prefix}{number}", config={}
            )
            for number in range(count)
        ]
        return [run.result().run_dir for run in runs]


def crowd(out_dir: str, count: int = 48) -> None:
    with ProcessPoolExecutor(4, FORK) as pool:
        parts = list(pool.map(crowd_in_process, [out_dir] * 4, "abcd", [count // 4] * 4))
    alone = outcome(run_into(out_dir, "alone", {}))
    for name, folders in (
        ("in 4 processes", [folder for part in parts for folder in part]),
        ("in 1 process", crowd_in_process(out_dir, "e", count)),
    ):
        print(f"{len(folders)} at once {name}: {sum(outcome(f) == alone for f in folders)} equal a run alone")


if __name__ == "__main__":
    trials = {"kills": kills, "faults": faults, "crowd": crowd}
    for name in sys.argv[1:2] or trials:
        with tempfile.TemporaryDirectory() as folder:
            trials[name](folder, *map(int, sys.argv[2:3]))
