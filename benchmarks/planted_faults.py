"""Real ci with 1 to 5 planted faults, through `revise` with no model. Needs the corpus."""

import argparse
import random
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import fmean, median

sys.path.insert(0, str(Path(__file__).parents[1] / "scripts"))

import corpus

from poet_evolve.state.errors import InputError
from poet_evolve.tools.prosody import CheckResult, check, render
from poet_evolve.tools.prosody.rhyme_books import rhyme_book
from poet_evolve.tools.prosody.template import LEVEL, OBLIQUE
from poet_evolve.tools.repair import revise

WORDS = {LEVEL: "花风云山春秋人心天红青金烟楼", OBLIQUE: "月水雨梦玉酒柳草落夜碧小旧日"}
KINDS = ("tone", "tone", "rhyme", "dropped", "added")


def spoiled(poem: CheckResult, count: int, rng: random.Random) -> str:
    """Each fault is a wrong tone, a wrong rhyme, or a character dropped or added. Two may share a line."""
    lines, forms, book = [list(line) for line in poem.lines], poem.template.lines, rhyme_book()
    places = [
        (row, at) for row, form in enumerate(forms) for at, tone in enumerate(form.tones) if tone in WORDS
    ]
    rhymes = [(row, at) for row, at in places if forms[row].rhyme is not None and at == len(lines[row]) - 1]
    for kind in rng.choices(KINDS, k=count):
        row, at = rng.choice([p for p in rhymes if p in places and kind == "rhyme"] or places)
        places.remove((row, at))
        tone, character = forms[row].tones[at], lines[row][at]
        groups = {reading.group for reading in book.readings(character)}
        lines[row][at] = {
            "tone": rng.choice(WORDS[OBLIQUE if tone == LEVEL else LEVEL]),
            "rhyme": rng.choice([word for word in WORDS[tone] if book.readings(word)[0].group not in groups]),
            "dropped": "",
            "added": rng.choice(WORDS[tone]) + character,
        }[kind]
    return render(poem.template, ["".join(line) for line in lines])


def sound_poems(count: int, rng: random.Random) -> list[CheckResult]:
    poems, found = corpus.ci(), []
    for poem in rng.sample(poems, len(poems)):
        try:
            result = check(poem.text, poem.name)
        except InputError:
            continue
        if result.conforms and "□" not in result.text:
            found.append(result)
        if len(found) == count:
            break
    return found


def main(count: int) -> None:
    rng = random.Random(0)
    poems = sound_poems(count, rng)
    print(f"sound poems left unchanged: {fmean(not revise(p.text, p.cipai).edits for p in poems):.1%}")
    rows, seconds = defaultdict(list), []
    for number, poem in enumerate(poems):
        faults = 1 + number % 5
        while check(draft := spoiled(poem, faults, rng), poem.cipai).conforms:
            pass
        start = time.process_time()
        revision = revise(draft, poem.cipai)
        if faults == 1 and 50 <= len("".join(poem.lines)) <= 70:
            seconds.append(time.process_time() - start)
        conforms = check(revision.text, poem.cipai).conforms
        if not conforms:
            print(f"not mended: {poem.cipai} {draft!r}", file=sys.stderr)
        for name in (f"{faults} planted", "all"):
            rows[name].append((conforms, revision.kept))
    for name, row in sorted(rows.items()):
        conforming, kept = map(fmean, zip(*row, strict=True))
        print(f"{name}: {conforming:.1%} of {len(row)} conform, keeping {kept:.1%}")
    print(f"one fault in 50 to 70 characters, warm: median {1000 * median(seconds):.0f} ms of CPU")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--poems", type=int, default=1_000)
    main(parser.parse_args().poems)
