"""Whole commands, start-up included, beside `check`.

Run: python benchmarks/commands.py
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from poet_evolve.tools.storage.archive import Archive
from poet_evolve.tools.storage.runs import Origin

PROGRAM = Path(sys.executable).with_name("poet-evolve")
YAN_SHU = "一曲新词酒一杯，去年天气旧亭台。夕阳西下几时回？无可奈何花落去，似曾相识燕归来。小园香径独徘徊。"
STORED_RUNS = 5_000


def measure(command: str, repeats: int) -> tuple[float, float]:
    """Median seconds, and peak MB."""
    times, peak = [], 0.0
    for _ in range(repeats):
        started = time.perf_counter()
        process = subprocess.Popen(
            [PROGRAM, *command.split()], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
        times.append(time.perf_counter() - started)
        peak = max(peak, usage.ru_maxrss / 1e3)
        if status:
            raise SystemExit(f"`{command}` failed")
    return median(times), peak


def fill(source: Archive, crowded: Archive) -> None:
    entry, config = source.runs.state(1) | {"record": None}, source.runs.config("first")
    with crowded.database.transaction():
        for number in range(STORED_RUNS):
            crowded.runs.create(entry | {"run_id": f"r{number}"}, config, Origin())
            crowded.runs.update(f"r{number}", status="finished")


def main() -> None:
    Path("poem.txt").write_text(YAN_SHU, encoding="utf-8")
    measure("run --cipai 鹧鸪天 --title 雪夜访友 --run-id first --out-dir out", 1)
    fill(Archive("out"), Archive("crowded"))
    check, _ = measure("check poem.txt --cipai 浣溪沙", 9)
    print(f"check: {check:.3f} s")
    for command, repeats in (
        ("--help", 9),
        ("cipai 鹧鸪天", 9),
        ("allusions 搬家", 9),
        ("runs --out-dir out", 9),
        ("show first --out-dir out", 9),
        ("runs --out-dir crowded", 3),
        ("revise poem.txt --cipai 浣溪沙", 3),
        ("report first --out-dir out", 3),
        ("run --cipai 鹧鸪天 --title 雪夜访友 --set convergence.target_score=10 --out-dir out", 3),
        ("run --cipai 莺啼序 --title 暮春怀旧 --rounds 5 --out-dir out", 1),
    ):
        seconds, peak = measure(command, repeats)
        print(f"{command}: {seconds:.2f} s, {seconds / check:.1f} times check, {peak:.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
