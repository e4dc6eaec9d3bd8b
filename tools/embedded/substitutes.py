"""Characters that could stand in for one of the wrong tone."""

from itertools import islice

import numpy as np

from ..prosody import CheckResult, Fault
from ..prosody.characters import fold
from ..prosody.tones import ear_for
from .language import language
from .network import network

OFFERED = 6
LIKENESS = 8.0
"""What likeness to the character replaced is worth, beside the levels of the pairs that it would make."""


def substitutes(result: CheckResult, fault: Fault, rhyme_book: str) -> list[str]:
    """Best first: each has the tone and any rhyme of the place, and goes with its neighbours in verse."""
    index, column = fault.line - 1, fault.column - 1
    text, line = result.lines[index], result.template.lines[index]
    tables, ear, tone = language(), ear_for(rhyme_book), line.tones[column]
    before, own, after = [0, *tables.ids(text), 0][column : column + 3]
    joins = [tables.pairs[before] * bool(before), tables.pairs[:, after] * bool(after)]
    odds = np.sqrt(joins, dtype=np.float32).sum(axis=0) + LIKENESS * network().likeness(own) * bool(own)

    sets = result.rhyme_diagnostics["sets"] if column == len(text) - 1 else ()
    group = next((row["group"] for row in sets if fault.line in row["lines"]), None)
    whole = "".join(result.lines)
    is_traditional = len(whole) < 20 * sum(map(str.__ne__, whole, fold(whole)))
    alphabet = tables.traditional if is_traditional else tables.alphabet

    def fits(char: str) -> bool:
        changed = text[:column] + char + text[column + 1 :]
        return (
            char not in whole
            and ear.book.tones(changed)[column] == tone
            and (group is None or group in ear.rhymes(changed, tone).groups)
        )

    ranked = (alphabet[number] for number in np.argsort(-odds, kind="stable").tolist() if number)
    return list(islice(filter(fits, ranked), OFFERED))
