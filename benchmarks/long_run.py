"""Whether time, disk and memory stay flat over a long embedded run, and how soon a branch of it starts.

Run: python benchmarks/long_run.py [ROUNDS]
"""

import resource
import sys
import tempfile
import time
from statistics import median

from poet_evolve.graph import Workshop
from poet_evolve.state.base import Json


def main(rounds: int = 1_000) -> None:
    marks: list[tuple[float, float, float]] = []

    def mark(event: Json) -> None:
        [size] = workshop.archive.database.rows(
            "SELECT page_count * page_size / 1e3 AS kb FROM pragma_page_count(), pragma_page_size()"
        )
        marks.append(
            (time.perf_counter(), size["kb"], resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3)
        )

    with tempfile.TemporaryDirectory() as folder, Workshop(folder, on_event=mark) as workshop:
        workshop.run("如梦令", "雪夜访友", rounds=rounds, seed=1, run_id="long", config={})
        tenth = rounds // 10
        print("rounds  ms a round  KB a round  peak MB")
        for first in (tenth, 5 * tenth, 9 * tenth):
            last = first + tenth
            seconds = median(marks[n + 1][0] - marks[n][0] for n in range(first, last))
            growth = (marks[last][1] - marks[first][1]) / tenth
            print(f"{first + 1}-{last}  {1000 * seconds:.0f}  {growth:.0f}  {marks[last][2]:.0f}")
        marks.clear()
        started = time.perf_counter()
        workshop.branch("long", rounds // 2, rounds=rounds // 2 + 1)
        print(f"a branch at round {rounds // 2} starts its next round after {marks[0][0] - started:.2f} s")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
