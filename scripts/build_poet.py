"""Build the embedded poet's counted tables. train_poet.py builds its language model."""

import json
import re
from collections import Counter, defaultdict
from itertools import pairwise

import corpus
import numpy as np
import opencc
from numpy.typing import NDArray
from poet_corpus import CLAUSE, Lessons, lessons
from scipy import sparse
from scipy.sparse.linalg import eigsh

from poet_evolve.tools.embedded.cues import LYRIC, SHI, STOP
from poet_evolve.tools.embedded.language import (
    CI_WORD,
    COUNTS_PATH,
    PAIR_LEVELS,
    TRIPLE_BITS,
    WORD,
    WORDS_PATH,
    triple_slots,
)

# A poem has a facet if it names it and none of its rivals.
AXES = (
    {
        "春": "春|东风|清明|寒食",
        "夏": "夏|暑|炎|薰风|熏风|端午|榴花",
        "秋": "秋|西风|重阳|金风",
        "冬": "冬|腊|朔风|岁暮|风雪|雪夜|飞雪|雪意",
    },
    {"愁": "愁|泪|恨|断肠|凄凉|憔悴", "喜": "喜|欢声|欢笑|笑语|乐事|同乐|太平|丰年"},
    {
        "夜": "夜|宵|三更|灯",
        "晓": "晓|晨|曙",
        "昼": "昼|日长|日暖|晴日|午",
        "暮": "斜阳|夕阳|黄昏|日暮|落日|晚",
    },
)
TYPICAL, CLASH = 0.45, 1.0
ASSOCIATIONS = 10
COUNTERPART_SIZE, COUPLET = 48, 0.6
CRY = re.compile(r"(?<=[，。])(\w)(?:[，。、]?\1){2}[，。]")
TITLE_NOISE = re.compile(
    "其[一二三四五六七八九十]+|[一二三四五六七八九十百两]+(?:首|绝句?|韵|咏)|次韵|[\\W\\d]+"
)


def counted(source: Lessons) -> dict[str, NDArray[np.generic]]:
    size = len(source.alphabet)
    index = np.zeros(0x110000, np.int64)
    index[list(map(ord, source.alphabet))] = range(size)

    def numbered(texts: list[str]) -> NDArray[np.int64]:
        return index[np.frombuffer("".join(texts).encode("utf-32-le"), "<u4")]

    ci = numbered([text for style, _, text in source.poems if style != SHI])
    # Marks are numbered 0, like unknown characters, so nothing is counted across them.
    stream = np.concatenate([ci, ci, numbered([text for style, _, text in source.poems if style == SHI])])
    together = np.bincount(stream[:-1] * size + stream[1:], minlength=size * size).reshape(size, size)
    pairs = np.digitize(together, PAIR_LEVELS).astype(np.uint8)
    words = numbered(list(source.words))
    in_ci = np.bincount(ci[:-1] * size + ci[1:], minlength=size * size).reshape(size, size)
    pairs[words[::2], words[1::2]] = np.where(in_ci[words[::2], words[1::2]] >= PAIR_LEVELS[1], CI_WORD, WORD)
    pairs[0] = pairs[:, 0] = 0

    keys, counts = np.unique(stream[:-2] << 24 | stream[1:-1] << 12 | stream[2:], return_counts=True)
    triples = np.stack([keys >> 24, keys >> 12 & 4095, keys & 4095])
    bloom = np.zeros(1 << TRIPLE_BITS, bool)
    for slots in triple_slots(*triples[:, (counts >= 2) & triples.all(axis=0)]):
        bloom[slots] = True
    uses = np.bincount(ci[ci > 0], minlength=size) + 1
    rhymes = numbered(
        re.findall(f"(.){STOP}", "".join(text for style, _, text in source.poems if style != SHI))
    )
    lyrics = numbered([text for style, _, text in source.poems if style == LYRIC])
    in_lyrics = np.bincount(lyrics, minlength=size)
    expected = np.bincount(stream, minlength=size) * len(lyrics) / len(stream)
    return {
        "pairs": pairs,
        "triples": np.packbits(bloom, bitorder="little"),
        "rarity": -np.log(uses / uses.sum()).astype(np.float32),
        "lyricism": np.log((in_lyrics + 3) / (expected + 3)).astype(np.float32),
        "rhyme_uses": np.bincount(rhymes[rhymes > 0], minlength=size).astype(np.float32),
        "rhyme_classes": np.array(source.rhyme_classes, np.uint8),
    }


def incidence(texts: list[str], tokens: list[str]) -> sparse.csr_array:
    """Which texts use which characters and pairs."""
    index = {token: number for number, token in enumerate(tokens)}
    columns, ends = [], [0]
    for text in texts:
        columns += sorted(map(index.__getitem__, index.keys() & {*text, *map(str.__add__, text, text[1:])}))
        ends.append(len(columns))
    return sparse.csr_array((np.ones(len(columns), np.float32), columns, ends), (len(texts), len(tokens)))


def clashes(texts: list[str], tokens: list[str], uses: sparse.csr_array) -> dict[str, dict[str, float]]:
    found, overall = {}, uses.sum(axis=0)
    for axis in AXES:
        named = np.array(
            [
                [bool(search(text)) for text in texts]
                for search in (re.compile(p).search for p in axis.values())
            ]
        )
        counts = (named & (named.sum(axis=0) == 1)) @ uses
        expected = counts.sum(axis=1, keepdims=True) * overall / overall.sum()
        lifts = np.log((counts + 1) / (expected + 1))
        typical = np.where((counts >= 8) & (np.log((counts + 4) / (expected + 4)) >= TYPICAL), lifts, -np.inf)
        for number, facet in enumerate(axis):
            gaps = np.delete(typical, number, axis=0).max(axis=0) - lifts[number]
            clashing = np.flatnonzero((gaps >= CLASH) & (lifts[number] < 0.2))
            found[facet] = {tokens[token]: round(min(float(gaps[token]), 4), 1) for token in clashing}
    return found


def associations(source: Lessons, tokens: list[str], uses: sparse.csr_array) -> dict[str, list[str]]:
    titles = [TITLE_NOISE.sub(" ", title) for _, title, _ in source.poems]
    # A long title tells of an occasion and its people, not of a subject.
    titled = incidence([title if len(title.strip()) <= 6 else "" for title in titles], tokens)
    in_ci = uses[[number for number, poem in enumerate(source.poems) if poem[0] != SHI]].sum(axis=0)
    usable = (in_ci >= 5) & np.array([len(token) == 2 for token in tokens])
    together, rate, poems = (titled.T @ uses).tocsr(), uses.mean(axis=0), titled.sum(axis=0)
    found = {}
    for subject in np.flatnonzero(poems >= 12):
        row = together[[subject]]
        lift = np.log(row.data / (poems[subject] * rate[row.indices]))
        weight = (row.data - 1) * lift * usable[row.indices] * (row.data >= 3) * (lift > 1.5)
        best = np.argsort(-weight, kind="stable")[:ASSOCIATIONS]
        if words := [tokens[row.indices[place]] for place in best if weight[place] > 0]:
            found[tokens[subject]] = words
    return found


def counterparts(source: Lessons) -> NDArray[np.float16]:
    """Vectors whose product is high for characters that answer each other in the couplets of 律诗."""
    index, size = {char: number for number, char in enumerate(source.alphabet)}, len(source.alphabet)
    together = np.zeros((size, size), np.float32)
    for style, _, text in source.poems:
        inner = [[index.get(char, 0) for char in line] for line, _ in CLAUSE.findall(text)[2:-2]]
        for first, second in zip(inner[::2], inner[1::2], strict=False):
            if style == SHI and len(first) == len(second):
                together[first, second] += 1
    together[0] = together[:, 0] = 0
    together += together.T
    totals = together.sum(axis=1)
    lift = sparse.csr_array(np.log1p(together / (np.outer(totals, totals) / totals.sum() + 2)))
    values, vectors = eigsh(lift, COUNTERPART_SIZE, which="LA", v0=np.ones(size))
    return (vectors * values**0.5).astype(np.float16)


def by_place() -> dict[tuple[str, int], list[tuple[str, str]]]:
    """For each form of a tune and each place where a clause starts: the clause before it, and itself."""
    seen = defaultdict(list)
    for poem in corpus.ci():
        clauses, start = [clause for clause, _ in CLAUSE.findall(poem.text)], 0
        for before, clause in pairwise(["", *clauses]):
            for name in poem.name.split("・"):
                seen[f"{name}{sum(map(len, clauses))}", start].append((before, clause))
            start += len(clause)
    return dict(sorted(seen.items()))


def habits(source: Lessons, vectors: NDArray[np.float16]) -> dict[str, object]:
    """Where each tune's five-character clauses fall 1 + 4, on which 领字, and where its couplets are."""
    index, words = {char: number for number, char in enumerate(source.alphabet)}, source.words
    answers = vectors.astype(np.float32) @ vectors.astype(np.float32).T
    lead_lines, couplets = defaultdict(list), defaultdict(list)
    openers: Counter[str] = Counter()
    for (form, start), seen in by_place().items():
        fives = [clause for _, clause in seen if len(clause) == 5]
        led = [clause[0] for clause in fives if clause[1:3] in words and clause[:2] not in words]
        if len(led) > sum(clause[:2] in words for clause in fives):
            lead_lines[form].append(start)
            openers.update(led)
        scores = [
            answers[index.get(first, 0), index.get(second, 0)]
            for before, clause in seen
            if len(clause) >= 3 and len(before) - len(clause) in (0, 1)
            for first, second in zip(before[-len(clause) :], clause, strict=True)
        ]
        if len(scores) >= 12 and np.mean(scores) >= COUPLET:
            couplets[form].append(start)
    lead_words = "".join(char for char, _ in openers.most_common(32))
    return {"lead_words": lead_words, "lead_lines": lead_lines, "couplets": couplets}


def traditional(alphabet: str) -> str:
    """Each character's commonest spelling in the 诗."""
    simplify, spell = opencc.OpenCC("t2s").convert, opencc.OpenCC("s2t").convert
    spellings = {char: spell(char) for char in alphabet}
    for char, _ in reversed(Counter("".join(poem.text for poem in corpus.shi()[::5])).most_common(3000)):
        spellings[simplify(char)] = char
    return "".join(spellings[char] for char in alphabet)


def main() -> None:
    source = lessons()
    vectors = counterparts(source)
    np.savez_compressed(COUNTS_PATH, allow_pickle=False, counterparts=vectors, **counted(source))
    known = set(source.alphabet)
    tokens = [*source.alphabet[1:], *(word for word in source.words if known.issuperset(word))]
    texts = [text for _, _, text in source.poems]
    uses = incidence(texts, tokens)
    tables = {
        "alphabet": source.alphabet,
        "traditional": traditional(source.alphabet),
        "cries": "".join(sorted({char for text in texts for char in CRY.findall(text)})),
        **habits(source, vectors),
        "clashes": clashes(texts, tokens, uses),
        "associations": associations(source, tokens, uses),
    }
    WORDS_PATH.write_text(json.dumps(tables, ensure_ascii=False, separators=(",", ":")), encoding="utf-8")


if __name__ == "__main__":
    main()
