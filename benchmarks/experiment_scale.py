"""Many runs at once against one, with a loopback vendor in another process that sets no limit.

python benchmarks/experiment_scale.py ratio --latency 5     48 runs against one
python benchmarks/experiment_scale.py memory --seeds 10     peak memory of 480 runs
python benchmarks/experiment_scale.py cpu                   where the CPU time of 16 runs goes
"""

import argparse
import cProfile
import re
import resource
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import poet_evolve
from poet_evolve.lab.experiment import Experiment
from poet_evolve.lab.experiment.grid import read_grid
from poet_evolve.state.base import Json
from support.vendor import config_for, vendor_process

SHIPPED = read_grid("8x6")
GRID = {"cipai": SHIPPED.cipai, "titles": SHIPPED.titles, "rounds": 3, "arms": ["evolve"], "transfer": False}
ONE_RUN = GRID | {"cipai": ["鹧鸪天"], "titles": SHIPPED.titles[:1]}
STOCK = 6


def timed(grid: Json, url: str) -> tuple[float, float, int]:
    """Seconds on the clock, seconds of CPU, and calls."""
    with tempfile.TemporaryDirectory() as folder:
        wall, cpu = time.perf_counter(), time.process_time()
        summary = Experiment(grid, folder, config=config_for(url)).run()
        if not summary.complete:
            raise SystemExit("\n".join(summary.notes))
        return time.perf_counter() - wall, time.process_time() - cpu, summary.usage["runs"].calls


def warm_up(url: str) -> None:
    """Loads the libraries and tables, and has the vendor write its stock, so that neither is timed."""
    timed(GRID | {"titles": SHIPPED.titles[:1], "rounds": 1, "config": {"run.k": STOCK}}, url)


def ratio(url: str) -> None:
    one, many = timed(ONE_RUN, url), timed(GRID, url)
    for name, (wall, cpu, calls) in (("1 run", one), ("48 runs", many)):
        print(f"{name}: {wall:.1f} s, {cpu:.1f} s of CPU, {calls} calls")
    print(f"ratio: {many[0] / one[0]:.2f}")


def memory(url: str, seeds: int) -> None:
    wall, cpu, calls = timed(GRID | {"seeds": list(range(seeds))}, url)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1 << (20 if sys.platform == "darwin" else 10)
    )
    print(f"{48 * seeds} runs: {peak:.0f} MB at most, {wall:.0f} s, {cpu:.0f} s of CPU, {calls} calls")


def cpu(url: str) -> None:
    """Each thread has its own profiler, on its own CPU clock. Needs Python 3.11, which allows several."""
    profiles: list[cProfile.Profile] = []

    def start(*_: object) -> None:
        profile = cProfile.Profile(time.thread_time)
        profiles.append(profile)
        profile.enable()

    threading.setprofile(start)
    warm_up(url)
    before = _nanoseconds_by_package(profiles)
    timed(GRID | {"titles": SHIPPED.titles[:2]}, url)
    shares = _nanoseconds_by_package(profiles) - before
    for package, spent in shares.most_common(15):
        print(f"{spent / shares.total():6.1%}  {package}")


def _nanoseconds_by_package(profiles: list[cProfile.Profile]) -> Counter[str]:
    spent: Counter[str] = Counter()
    for entry in (entry for profile in profiles for entry in profile.getstats()):
        place = entry.code if isinstance(entry.code, str) else entry.code.co_filename
        spent[_package(place)] += round(entry.inlinetime * 1e9)
    return spent


def _package(place: str) -> str:
    """`place` is a file, or the name of a built-in function."""
    if found := re.search(r"(?<=site-packages/)\w+|sqlite3|pydantic", place):
        return found[0]
    return "poet_evolve" if place.startswith(poet_evolve.__path__[0]) else "Python and its standard library"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=["ratio", "memory", "cpu"])
    parser.add_argument("--latency", type=float, default=1.0, help="seconds a call")
    parser.add_argument("--seeds", type=int, default=10)
    given = parser.parse_args()
    with vendor_process("--latency", given.latency, "--stock", STOCK) as url:
        if given.measure == "cpu":
            return cpu(url)
        warm_up(url)
        return ratio(url) if given.measure == "ratio" else memory(url, given.seeds)


if __name__ == "__main__":
    main()
