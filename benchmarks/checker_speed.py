"""Speed and memory of `poet-evolve check --jsonl` beside couyun, each a fresh process on the same poems.

python benchmarks/checker_speed.py COUYUN_CHECKOUT
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import click

sys.path.insert(0, str(Path(__file__).parents[1] / "scripts"))
import corpus

OURS = [str(Path(sys.executable).with_name("poet-evolve")), "check", "--jsonl"]
SAMPLE = 1_000
"""couyun is timed on this many poems. Its start-up is about 1% of that, so a longer run is no quicker."""
PEER = Path(__file__).with_name("couyun_peer.py")
# A child's peak memory starts from its parent's, so a small process stands between it and the corpus.
METER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:])
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024, file=sys.stderr)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def cost(command: list[str], rows: list[dict[str, str]], repeats: int = 1) -> Cost:
    """The least CPU time of several runs, start-up included."""
    runs = []
    with tempfile.TemporaryFile() as source:
        source.writelines(json.dumps(row, ensure_ascii=False).encode() + b"\n" for row in rows)
        for _ in range(repeats):
            source.seek(0)
            with tempfile.TemporaryFile() as answers:
                meter = [sys.executable, "-c", METER, *command]
                done = subprocess.run(meter, stdin=source, stdout=answers, stderr=subprocess.PIPE)
                answers.seek(0)
                if sum(1 for _ in answers) != len(rows):
                    raise SystemExit(f"{command} did not answer every row:\n{done.stderr.decode()}")
            runs.append(Cost(*map(float, done.stderr.split()[-2:])))
    return min(runs)


@click.command(help=__doc__)
@click.argument("checkout", type=click.Path(exists=True, file_okay=False))
@click.option(
    "--long-run", type=click.IntRange(0), default=200_000, help="Rows in the memory run; 0 skips it."
)
def main(checkout: str, long_run: int) -> None:
    poems = corpus.ci()
    random.Random(0).shuffle(poems)
    named = [{"text": poem.text, "cipai": poem.name.rpartition("・")[2]} for poem in poems]
    unnamed = [{"text": poem.text} for poem in poems]
    peer = [sys.executable, str(PEER), checkout]

    print("| | ours | couyun | ratio |\n| --- | --- | --- | --- |")
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
    as_checked_out = cost(peer, named[:1], repeats=5).seconds
    # From here on both keep their bytecode, as installed packages do, but outside their folders.
    del os.environ["PYTHONDONTWRITEBYTECODE"]
    os.environ["PYTHONPYCACHEPREFIX"] = click.get_current_context().with_resource(
        tempfile.TemporaryDirectory()
    )
    ours, compiled = (cost(command, named[:1], repeats=7).seconds for command in (OURS, peer))
    for title, theirs in (("as checked out", as_checked_out), ("with its bytecode cached", compiled)):
        print(
            f"| first answer in seconds, couyun {title} | {ours:.3f} | {theirs:.3f} | {ours / theirs:.2f} |"
        )
    for title, rows in (("named", named), ("not named", unnamed)):
        theirs = SAMPLE / cost(peer, rows[:SAMPLE]).seconds
        for size, repeats in ((SAMPLE, 3), (len(rows), 1)):
            ours = size / cost(OURS, rows[:size], repeats).seconds
            label = f"poems a second, {size:,} poems, tune {title}"
            print(f"| {label} | {ours:,.0f} | {theirs:,.0f} | {ours / theirs:.1f} |")
    for size in (2_000, long_run) if long_run else ():
        print(
            f"| peak MB, {size:,} rows | {cost(OURS, list(islice(cycle(named), size))).megabytes:.0f} | | |"
        )


if __name__ == "__main__":
    main()
