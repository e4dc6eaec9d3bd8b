"""Each character's classical readings."""

from collections.abc import Sequence

import corpus
from character_forms import folding, traditional_forms, unihan
from classical_sounds import Sound, by_analogy, listed


def learn(poems: Sequence[corpus.Poem]) -> tuple[dict[str, dict[Sound, float]], dict[tuple[str, int], set[Sound]]]:
    table = {}
    for char in sorted({*unihan("Readings", "kMandarin"), *folding()}):
        found = dict.fromkeys(s for form in traditional_forms(char) for s in listed(form)) or by_analogy(char)
        if found:
            table[char] = {sound: 1 / len(found) for sound in found}
    return table, {}
