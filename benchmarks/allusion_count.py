"""Precision and recall of the allusion count, on Song poems labelled before the lexicon was written.

python benchmarks/allusion_count.py

A label is a stretch of a poem. An allusion that is counted is right if one of its forms overlaps a
label, and a label is found if any form overlaps it.
"""

import sys
from pathlib import Path

import orjson

sys.path.insert(0, str(Path(__file__).parents[1] / "scripts"))
import corpus

from poet_evolve.tools.allusions.matching import matcher

LABELS = Path(__file__).with_name("allusions") / "poems.jsonl"


def main() -> None:
    texts = {(poem.author, poem.name, poem.text[:8]): poem.text for poem in corpus.ci()}
    counted: dict[tuple[int, str], bool] = {}
    found: dict[tuple[int, str], bool] = {}
    for number, row in enumerate(map(orjson.loads, LABELS.read_bytes().splitlines())):
        text = texts[row["author"], row["tune"], row["opening"]]
        labels = {label["words"]: text.index(label["words"]) for label in row["labels"]}
        found |= {(number, words): False for words in labels}
        for start, end, allusion in matcher().uses(text):
            met = [words for words, at in labels.items() if start < at + len(words) and at < end]
            counted[number, allusion.name] = counted.get((number, allusion.name)) or bool(met)
            found |= {(number, words): True for words in met}
    for measure, outcomes, failure in (("precision", counted, "unlabelled"), ("recall", found, "missed")):
        right = sum(outcomes.values())
        print(f"{measure} {right}/{len(outcomes)} = {right / len(outcomes):.1%}")
        print(f"  {failure}:", *(words for (_, words), good in outcomes.items() if not good))


if __name__ == "__main__":
    main()
