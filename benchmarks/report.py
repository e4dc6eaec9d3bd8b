"""How the time to write a report, and to open it in Chromium, grows with the run.

Run: python benchmarks/report.py
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from poet_evolve.graph import Workshop
from poet_evolve.lab.report import run_page
from support.reports import chromium, lengthen

LENGTHS = (5, 50, 500, 1000)
TRIALS = 5
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now() / 1000))))"


def opening(browser: Any, path: Path) -> tuple[float, float]:
    """Seconds from navigation to the first frame after loading, and the CPU seconds of the page's thread."""
    page = browser.new_page()
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})
    page.goto(path.as_uri())
    seconds = page.evaluate(PAINTED)
    metrics = {
        metric["name"]: metric["value"] for metric in session.send("Performance.getMetrics")["metrics"]
    }
    page.close()
    return seconds, metrics["ThreadTime"]


def main() -> None:
    print("| rounds | MB | write, CPU s | open, s | open, CPU s | against 5 rounds |\n" + "| --- " * 6 + "|")
    with tempfile.TemporaryDirectory() as folder, Workshop(folder) as workshop:
        workshop.run("鹧鸪天", "雪夜访友", run_id="short", rounds=5, seed=1, mock=True)
        run_page(workshop.archive, "short")
        with chromium() as browser:
            shortest = 0.0
            for rounds in LENGTHS:
                lengthen(workshop.archive, "short", f"r{rounds}", rounds)
                path, started = Path(folder, f"{rounds}.html"), time.process_time()
                path.write_text(run_page(workshop.archive, f"r{rounds}"), "utf-8")
                writing = time.process_time() - started
                trials = [opening(browser, path) for _ in range(TRIALS)]
                wall, cpu = map(statistics.median, zip(*trials, strict=True))
                shortest = shortest or cpu
                figures = (path.stat().st_size / 1e6, writing, wall, cpu, cpu / shortest)
                print(f"| {rounds} |", *(f"{figure:.2f} |" for figure in figures), flush=True)


if __name__ == "__main__":
    main()
