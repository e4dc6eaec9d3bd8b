"""Copies that the index catches, and its false alarms. Needs the corpus.

A false alarm is a reported run that no poem of the corpus holds, so a later poet's true borrowing is none.
"""

import json
import random
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

sys.path.insert(0, str(Path(__file__).parents[1] / "scripts"))

import corpus
from build_copy_index import Lines, anthology_poems, lines_of, tiers

from poet_evolve.tools.originality import copied_runs
from poet_evolve.tools.originality.hashes import RUN

SAMPLE = 2_000
STAND_INS = "花月风云山水春秋人心天地红青玉金烟雨楼梦"

Disguise = Callable[[Lines, random.Random], str]


def changed(line: str, place: int, rng: random.Random) -> str:
    return line[:place] + rng.choice(STAND_INS.replace(line[place], "")) + line[place + 1 :]


def any_run(poem: Lines, rng: random.Random, size: int = RUN) -> str:
    text = "".join(poem)
    return text[rng.randint(0, len(text) - size) :][:size]


def whole_line(poem: Lines, rng: random.Random) -> str:
    """One line, or two where one is too short to count."""
    place = rng.randrange(len(poem) - 1)
    return poem[place] if len(poem[place]) >= RUN else "".join(poem[place:])[:10].ljust(RUN)


DISGUISES: dict[str, Disguise] = {
    "as it is": lambda poem, _: "，".join(poem),
    "one character of each line changed": lambda poem, rng: "，".join(
        changed(line, rng.randrange(len(line)), rng) for line in poem
    ),
    "the middle one of each line changed": lambda poem, rng: "，".join(
        changed(line, len(line) // 2, rng) for line in poem
    ),
    "one line or couplet": whole_line,
    "any 7 characters": any_run,
    "any 13 characters": lambda poem, rng: any_run(poem, rng, 13),
}


def report_caught(name: str, poems: Sequence[Lines]) -> None:
    rng = random.Random(0)
    poems = [poem for poem in poems if len(poem) >= 4 and len("".join(poem[-2:])) >= RUN]
    poems = rng.sample([poem for poem in poems if len("".join(poem)) >= 16], min(SAMPLE, len(poems) - 10))
    print(f"{name} ({len(poems):,} poems)")
    for kind, disguise in DISGUISES.items():
        print(f"  {kind}: {fmean(bool(copied_runs(disguise(poem, rng))) for poem in poems):.2%}")


def report_alarms(name: str, poems: Sequence[Lines], everything: str) -> None:
    """A run counts as a true borrowing if the corpus holds it, or half of it if it was found disguised."""

    def borrowed(run: str) -> bool:
        size = RUN if len(run) == RUN else len(run) // 2
        return any(run[start : start + size] in everything for start in range(len(run) - size + 1))

    found = [copied_runs("".join(poem)) for poem in poems]
    false = [[run for run in runs if not borrowed(run)] for runs in found]
    lines = sum(map(len, poems))
    print(f"{name} ({len(poems):,} poems, {lines:,} lines)")
    print(f"  flagged: {fmean(map(bool, found)):.2%} of poems, {sum(map(len, found)) / lines:.2%} of lines")
    print(f"  falsely: {fmean(map(bool, false)):.2%} of poems, {sum(map(len, false)) / lines:.3%} of lines")


def main() -> None:
    famous, sketched, others = tiers()
    report_caught("the anthologies", list(dict.fromkeys(anthology_poems())))
    report_caught("all ci and the best-known 诗", famous)
    report_caught("other sketched 诗", sketched)
    report_caught("the remaining Song 诗", others)
    everything = " ".join("".join(poem) for poem in [*famous, *sketched, *others])
    report_alarms(
        "纳兰性德's ci", [lines_of("，".join(poem.paragraphs)) for poem in corpus.later_ci()], everything
    )
    songs = json.loads((corpus.corpus_dir() / "yuanqu" / "yuanqu.json").read_bytes())
    yuan = [
        poem for song in songs if 30 <= len("".join(poem := lines_of("，".join(song["paragraphs"])))) <= 120
    ]
    report_alarms("Yuan 曲", random.Random(0).sample(yuan, SAMPLE), everything)


if __name__ == "__main__":
    main()
