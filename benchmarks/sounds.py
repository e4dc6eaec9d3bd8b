"""How well the tone tables and the paste reader do on real ci: python benchmarks/sounds.py

Needs the `tables` extra, since it builds the tables again without the poems that it measures them on.
"""

import re
import sys
import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "scripts"))

import build_sounds
import corpus
import learn_readings
from reading_evidence import EDGE, Places, ci_lines

from poet_evolve.tools.prosody.characters import hanzi
from poet_evolve.tools.prosody.paste import extract
from poet_evolve.tools.prosody.rhyme_books import BOOKS, UNKNOWN, RhymeBook, rhyme_book
from poet_evolve.tools.prosody.template import EITHER, LEVEL, OBLIQUE


def _lines(poem: corpus.Poem) -> list[str]:
    return re.findall("[^，。？！]+[，。？！]?", poem.text)


def _halves(poem: corpus.Poem) -> str:
    middle = len(poem.paragraphs) // 2
    return "".join(poem.paragraphs[:middle]) + "\n\n" + "".join(poem.paragraphs[middle:])


def _tune(poem: corpus.Poem) -> str:
    return poem.name.split("・")[0]


LAYOUTS: dict[str, Callable[[corpus.Poem], str]] = {
    "a sentence a row": lambda poem: "\r\n".join(poem.paragraphs),
    "two stanzas, half-width marks": lambda poem: _halves(poem).replace("，", ", ").replace("。", ". "),
    "a line a row, no marks": lambda poem: "\n".join(map(hanzi, _lines(poem))),
    "spaces for marks": lambda poem: re.sub("[，。、]", " ", _halves(poem)),
    "numbered lines": lambda poem: "\n".join(f"{n}. {line}" for n, line in enumerate(_lines(poem), 1)),
    "tune and author above": lambda poem: "\n".join([_tune(poem), poem.author, *poem.paragraphs]),
    "the same, no marks": lambda poem: "\n".join([_tune(poem), poem.author, *map(hanzi, _lines(poem))]),
    "a chat reply": lambda poem: (
        f"好的，请看：\n\n### {_tune(poem)}·秋思\n\n{_halves(poem)}\n\n**赏析：**\n上片写景，下片抒情。"
    ),
}


def coverage(poems: Sequence[corpus.Poem], later: Sequence[corpus.Poem]) -> None:
    for label, some in ("corpus", poems), ("纳兰性德", later):
        text = hanzi("".join(poem.text for poem in some))
        for name in BOOKS:
            tones = "".join(map(rhyme_book(name).tones, re.findall(".{1,1000}", text)))
            print(
                f"{label}, {name}: tone known for {1 - tones.count(UNKNOWN) / len(text):.4%} of {len(text):,}"
            )


def polyphones(poems: Sequence[corpus.Poem]) -> None:
    """How the dictionaries' two-toned characters are heard where the tone is all but settled."""
    held_out = {poem.text for poem in poems if zlib.crc32(poem.text.encode()) % 10 == 0}
    others = [poem for poem in poems if poem.text not in held_out]
    table = build_sounds.classical(*learn_readings.learn(others, corpus.shi()), others)
    book, dictionary = RhymeBook("cilin", table), learn_readings.dictionary_readings()
    measured = {line for poem in poems if poem.text in held_out for line in map(hanzi, _lines(poem))}
    places = Places(list(ci_lines(poems, dictionary)), dictionary)
    counts: Counter[tuple[bool, str]] = Counter()
    for index, chance in zip(places.index.tolist(), places.chance.tolist(), strict=True):
        start, stop = places.text.rfind(EDGE, 0, index) + 1, places.text.find(EDGE, index)
        if (line := places.text[start:stop]) in measured:
            heard, wanted = book.tones(line)[index - start], LEVEL if chance > 0.5 else OBLIQUE
            two_toned = len({sound.level for sound in dictionary.get(places.text[index], ())}) == 2
            counts[two_toned, "open" if heard == EITHER else "fits" if heard == wanted else "clashes"] += 1
    for two_toned, label in (True, "two-toned"), (False, "one-toned"):
        total = sum(count for (kind, _), count in counts.items() if kind == two_toned)
        shares = (
            f"{outcome} {counts[two_toned, outcome] / total:.1%}" for outcome in ("fits", "open", "clashes")
        )
        print(f"{label} characters, {total:,} held-out uses: {', '.join(shares)}")


def pasting(poems: Sequence[corpus.Poem]) -> None:
    whole = [poem for poem in poems if re.fullmatch("[\u3400-\u9fff，。、？！]{14,}", poem.text)]
    for label, layout in LAYOUTS.items():
        counts: Counter[str] = Counter()
        for poem in whole:
            pasted, wanted = extract(layout(poem)), hanzi(poem.text)
            counts["exact"] += hanzi(pasted.body) == wanted
            counts["offered"] += wanted in map(hanzi, (pasted.body, *pasted.alternatives))
            counts["cut"] += wanted not in hanzi(pasted.body)
        print(f"{label}, {len(whole):,} poems: {dict(counts)}")


if __name__ == "__main__":
    ci = corpus.ci()
    coverage(ci, corpus.later_ci())
    polyphones(ci)
    pasting(ci)
