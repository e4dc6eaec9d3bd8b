"""Builds data/originality/index.npz. Run it again whenever the folding of characters changes."""

import json
import re
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

import corpus

from poet_evolve.tools.originality.index import PATH, Tables
from poet_evolve.tools.prosody.characters import HANZI, fold

ANTHOLOGIES = [
    "songci/宋词三百首.json",
    "quantangshi/唐诗三百首.json",
    "mengxue/tangshisanbaishou.json",
    "mengxue/qianjiashi.json",
    "shuimotangshi/shuimotangshi.json",
]
FAMOUS_OF_EACH_DYNASTY = 5_000
SKETCHED_SONG_CHARS = 2_600_000
"""As many as the 10 MB allow."""

Lines = tuple[str, ...]


def lines_of(text: str) -> Lines:
    """Editors' notes stand in brackets, and would cut a run in two."""
    return tuple(re.findall(f"[{HANZI}]+", fold(re.sub("（[^）]*）", "", text))))


def texts_in(node: Any) -> Iterator[str]:
    """The anthologies nest their poems in different ways."""
    if isinstance(node, list) and all(isinstance(item, str) for item in node):
        yield "".join(node)
    elif isinstance(node, list):
        for item in node:
            yield from texts_in(item)
    elif isinstance(node, dict):
        yield from texts_in(node.get("paragraphs", node.get("content")))


def anthology_poems() -> list[Lines]:
    """People quote these editions (床前明月光), which are not always the collected works' (床前看月光)."""
    books = [json.loads((corpus.corpus_dir() / name).read_bytes()) for name in ANTHOLOGIES]
    return [lines_of(text) for book in books for text in texts_in(book)]


def by_fame(dynasty: str) -> list[Lines]:
    """A dynasty's 诗, by the number of search results that the corpus records for each, most first."""
    poems = []
    for path in sorted(corpus.corpus_dir().glob(f"quantangshi/poet.{dynasty}.*.json")):
        ranks = corpus.corpus_dir() / "rank" / "poet" / path.name.replace(dynasty, f"{dynasty}.rank")
        rows = json.loads(ranks.read_bytes()) if ranks.exists() else []
        for number, poem in enumerate(json.loads(path.read_bytes())):
            # Of the five search engines, this one's counts put the schoolbook poems highest.
            results = rows[number]["so360"] if number < len(rows) else 0
            poems.append((-results, lines_of("".join(poem["paragraphs"]))))
    return [lines for _, lines in sorted(poems)]


def tiers() -> tuple[list[Lines], list[Lines], list[Lines]]:
    """The famous poems, the other sketched ones, and the rest. No poem is in two."""
    tang, song = by_fame("tang"), by_fame("song")
    top = FAMOUS_OF_EACH_DYNASTY
    cut = top + sum(size <= SKETCHED_SONG_CHARS for size in accumulate(len("".join(p)) for p in song[top:]))
    famous = [*(lines_of(poem.text) for poem in corpus.ci()), *anthology_poems(), *tang[:top], *song[:top]]
    tier_of: dict[Lines, int] = {}
    for tier, poems in enumerate([famous, tang[top:] + song[top:cut], song[cut:]]):
        for poem in poems:
            tier_of.setdefault(poem, tier)
    first, second, third = ([poem for poem, at in tier_of.items() if at == tier] for tier in range(3))
    return first, second, third


def main() -> None:
    poems = tiers()
    Tables.of(*poems).save(PATH)
    for name, tier in zip(["famous", "sketched", "others"], poems, strict=True):
        print(f"{name}: {len(tier):,} poems, {sum(len(line) for poem in tier for line in poem):,} characters")
    print(f"{PATH.name}: {PATH.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
