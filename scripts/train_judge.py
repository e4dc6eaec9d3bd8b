"""Builds data/embedded/judge.npz. A tenth of the ci and a fiftieth of the 诗 are held out for measuring."""

import re
import zlib
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import corpus
import numpy as np
from contrastive import Encoder, fit
from numpy.typing import NDArray
from scipy.sparse import csr_array

from poet_evolve.tools.embedded.judge_tables import (
    BOND_STEP,
    BOND_ZERO,
    EDGE,
    PATH,
    JudgeTables,
    Vocabulary,
    clauses,
)
from poet_evolve.tools.prosody.characters import fold, hanzi

CHARACTERS, WORDS = 4_500, 9_000
CI_WEIGHT = 4
"""The 诗 outnumber the ci twelve to one, and it is ci that the judge reads."""
LISTED_FROM = 4
DISCOUNT = 0.75
BATCH, STEPS = 384, 8_000

Batches = Iterator[tuple[csr_array, csr_array]]


@dataclass(frozen=True)
class Text:
    title: str
    clauses: list[str]


def split(poems: Iterable[corpus.Poem], one_in: int) -> tuple[list[Text], list[Text]]:
    """Training and held-out poems. The opening decides, so that two editions of a poem stay together."""
    parts: tuple[list[Text], list[Text]] = ([], [])
    for poem in poems:
        lines = clauses(fold(re.sub("（[^）]*）", "", poem.text)))
        if 4 <= len(lines) <= 48 and "□" not in poem.text:
            held_out = zlib.crc32("".join(lines)[:8].encode()) % one_in == 0
            parts[held_out].append(Text(fold(poem.name), lines))
    return parts


def splits() -> tuple[tuple[list[Text], list[Text]], tuple[list[Text], list[Text]]]:
    return split(corpus.ci(), 10), split(corpus.shi(), 50)


def choose_entries(ci: Sequence[Text], shi: Sequence[Text]) -> list[str]:
    sample = [line for text in [*ci, *shi[::CI_WEIGHT]] for line in text.clauses]
    sample += [hanzi(text.title) for text in shi[::CI_WEIGHT]]
    characters = Counter("".join(sample))
    words = Counter(a + b for line in sample for a, b in pairwise(line))
    return ["^", "?", *dict(characters.most_common(CHARACTERS - 2)), *dict(words.most_common(WORDS))]


def bags(rows: Iterable[Iterable[int]]) -> csr_array:
    tokens, ends = array("i"), array("i", [0])
    for row in rows:
        tokens.extend(row)
        ends.append(len(tokens))
    return csr_array((np.ones(len(tokens), np.float32), tokens, ends), (len(ends) - 1, CHARACTERS + WORDS))


class Genre:
    """Poems as bags of tokens. An EDGE clause stands before and after each."""

    def __init__(self, texts: Sequence[Text], vocabulary: Vocabulary) -> None:
        lines = [line for text in texts for line in ("", *text.clauses)] + [""]
        self.clauses = bags(vocabulary.tokens(line) or [EDGE] for line in lines)
        self.owner = np.repeat(np.arange(len(texts)), [len(text.clauses) + 1 for text in texts])
        self.spoken = np.flatnonzero([bool(line) for line in lines])
        ones = np.ones(len(self.spoken), np.float32)
        owned = csr_array((ones, (self.owner[self.spoken], self.spoken)), (len(texts), len(lines)))
        self.poems = owned @ self.clauses
        self.titles = bags(vocabulary.tokens(hanzi(text.title)) for text in texts)
        stream = np.array(vocabulary.characters("^".join(["", *filter(None, lines), ""])))
        pairs = np.bincount(stream[:-1] * CHARACTERS + stream[1:], minlength=CHARACTERS**2)
        self.pairs = pairs.reshape(CHARACTERS, CHARACTERS)


def bonds(counts: NDArray[np.int64]) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
    """Absolute discounting, backing off to how common the second character is."""
    listed = counts >= LISTED_FROM
    after = counts.sum(axis=1, keepdims=True) + 1
    common = (counts.sum(axis=0) + 1) / counts.sum()
    kept = np.where(listed, counts - DISCOUNT, 0) / after
    unlisted = 1 - kept.sum(axis=1, keepdims=True)
    steps = np.round(np.log(kept / common + unlisted) / BOND_STEP) + BOND_ZERO
    return np.where(listed, steps.clip(1), 0).astype(np.uint8), np.log(unlisted[:, 0]).astype(np.float32)


def genres(ci: Genre, shi: Genre) -> Iterator[Genre]:
    """A batch keeps to one genre, or telling ci from 诗 would be most of what is learned."""
    return (shi if step % CI_WEIGHT else ci for step in range(1, STEPS + 1))


def clause_and_rest(ci: Genre, shi: Genre, rng: np.random.Generator) -> Batches:
    for genre in genres(ci, shi):
        rows = rng.choice(genre.spoken, BATCH)
        yield genre.clauses[rows], genre.poems[genre.owner[rows]] - genre.clauses[rows]


def clause_and_next(ci: Genre, shi: Genre, rng: np.random.Generator) -> Batches:
    for genre in genres(ci, shi):
        rows = rng.integers(len(genre.owner), size=BATCH)
        yield genre.clauses[rows], genre.clauses[rows + 1]


def title_and_poem(shi: Genre, rng: np.random.Generator) -> Batches:
    for _ in range(STEPS):
        rows = rng.integers(shi.titles.shape[0], size=BATCH)
        yield shi.titles[rows], shi.poems[rows]


def train(entries: list[str], ci: Genre, shi: Genre) -> JudgeTables:
    rng = np.random.default_rng(0)
    topic, title, body, earlier, later = (Encoder(len(entries), width, rng) for width in (64, 64, 64, 32, 32))
    fit(topic, topic, clause_and_rest(ci, shi, rng))
    fit(title, body, title_and_poem(shi, rng))
    fit(earlier, later, clause_and_next(ci, shi, rng))
    used_in = np.bincount(ci.poems.indices, minlength=len(entries))
    return JudgeTables(
        np.array(entries),
        *bonds(CI_WEIGHT // 2 * ci.pairs + shi.pairs),
        np.log(ci.poems.shape[0] / (used_in + 1)).round(1).astype(np.float16),
        *(encoder.stored() for encoder in (topic, title, body, earlier, later)),
    )


def main() -> None:
    (ci, _), (shi, _) = splits()
    entries = choose_entries(ci, shi)
    vocabulary = Vocabulary(entries)
    train(entries, Genre(ci, vocabulary), Genre(shi, vocabulary)).save(PATH)
    print(f"{PATH.name}: {len(ci):,} ci and {len(shi):,} 诗, {PATH.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
