"""A round of clean drafts against a loopback vendor, with three judges.

Run: python benchmarks/round_time.py
"""

import asyncio
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from poet_evolve.graph import Context, Workshop, graph
from poet_evolve.state.base import Json
from poet_evolve.tools.settings import parse_config
from support.vendor import config_for, vendor_process

TUNE, TITLE = "鹧鸪天", "雪夜访友"
STOCK = 24


def settings(url: str, k: int, mode: str, in_flight: int | None = None, rounds: int = 4) -> Json:
    return config_for(
        url,
        run={"k": k, "judge_mode": mode, "rounds": rounds},
        llm={"judges": [{"model": name} for name in "abc"]},
        providers={"loopback": {"max_in_flight": in_flight}},
    )


def stored(config: Json) -> float:
    """Median seconds a round, checkpoints and export included."""
    ends: list[float] = []
    with (
        tempfile.TemporaryDirectory() as folder,
        Workshop(folder, on_event=lambda _: ends.append(time.perf_counter())) as workshop,
    ):
        workshop.run(TUNE, TITLE, config=config)
    return median(end - start for start, end in pairwise(ends[:-1]))


async def streamed(config: Json) -> float:
    context = Context(config=parse_config(config))
    stream = graph.astream({"cipai": TUNE, "title": TITLE}, context=context, stream_mode="custom")
    ends = [time.perf_counter() async for _ in stream]
    return median(end - start for start, end in pairwise(ends[:-1]))


def main() -> None:
    with vendor_process("--latency", 1, "--stock", STOCK) as url:
        stored(settings(url, STOCK, "relative", rounds=1))  # The vendor writes its stock of poems.
        for mode in ("relative", "absolute"):
            usual, wide = stored(settings(url, 3, mode)), stored(settings(url, 16, mode))
            in_turn = stored(settings(url, 3, mode, in_flight=1, rounds=1))
            bare = asyncio.run(streamed(settings(url, 3, mode)))
            print(f"{mode}, 1 s a call: k=3 takes {usual:.2f} s, and {bare:.2f} s through astream")
            print(
                f"  {in_turn / usual:.1f} times as fast as in turn; k=16 takes {wide / usual:.2f} times k=3"
            )
    with vendor_process("--stock", STOCK) as url:
        stored(settings(url, STOCK, "relative", rounds=1))
        for mode in ("relative", "absolute"):
            seconds = stored(settings(url, 3, mode, rounds=20))
            print(f"{mode}, a vendor that answers at once: {1000 * seconds:.0f} ms")


if __name__ == "__main__":
    main()
