"""The corpus as the embedded poet learns from it: clauses, an alphabet, words and classes of rhyme."""

import json
import math
import re
from collections import Counter
from dataclasses import asdict, dataclass
from itertools import pairwise

import corpus
import numpy as np
import opencc
from scipy.cluster.vq import kmeans2

from poet_evolve.tools.embedded.cues import CI, LYRIC, RHYME_CLASSES, SHI, STOP

ALPHABET_SIZE = 3583
SHI_KEPT = 130_000
CLAUSE = re.compile("([^、，。]+)([、，。])")
WHOLE = re.compile("(?:[一-鿿]{1,10}[、，。])+")
REGULAR = re.compile("(?:.{5}，.{5}。){2,6}|(?:.{7}，.{7}。){2,6}")
LYRICISTS = """
温庭筠 韦庄 李煜 李璟 冯延巳 孙光宪 李珣 晏殊 晏几道 欧阳修 张先 柳永 苏轼
秦观 贺铸 周邦彦 晁补之 毛滂 谢逸 叶梦得 朱敦儒 李清照 周紫芝 陈与义 陈克 张元干
张孝祥 陆游 范成大 辛弃疾 程垓 姜夔 史达祖 高观国 卢祖皋 吴文英 周密 王沂孙 蒋捷
张炎 陈允平 仇远 朱淑真 张辑 黄升 汪元量 赵令畤 舒亶 蔡伸 袁去华 黄机
""".split()  # noqa: SIM905
# Birthday odes, hymns and alchemical verse are a large part of the corpus, and no model for a lyric.
OCCASIONAL = re.compile("寿|千岁|蟠桃|诞|初度|椿|铅|汞|丹田|圣主|吾皇|佛|偈|颂")


@dataclass
class Lessons:
    alphabet: str
    """Commonest first. The first is a blank, which stands for no character or an unknown one."""
    poems: list[tuple[int, str, str]]
    """Style, title and punctuated text."""
    words: dict[str, int]
    rhyme_classes: list[int]


def lessons() -> Lessons:
    cache = corpus.corpus_dir().parent / "poet-lessons.json"
    if not cache.exists():
        cache.write_text(json.dumps(asdict(_prepare()), ensure_ascii=False), encoding="utf-8")
    return Lessons(**json.loads(cache.read_bytes()))


def _prepare() -> Lessons:
    ci = [
        (LYRIC if poem.author in LYRICISTS and not OCCASIONAL.search(poem.text) else CI, "", poem.text)
        for poem in corpus.ci()
        if WHOLE.fullmatch(poem.text)
    ]
    regular = {
        poem.text: poem.name
        for poem in corpus.shi()
        if REGULAR.fullmatch(poem.text) and WHOLE.fullmatch(poem.text)
    }
    simplify = opencc.OpenCC("t2s").convert
    shi = [(SHI, simplify(title), simplify(text)) for text, title in regular.items()]
    poems = ci + _most_like(ci, [poem for poem in shi if not OCCASIONAL.search(poem[1])])
    counts = Counter("".join(text * (1 if style == SHI else 4) for style, _, text in poems))
    alphabet = " " + "".join(
        [char for char, _ in counts.most_common() if char > "㏿" and char != "，"][:ALPHABET_SIZE]
    )
    texts = [text for _, _, text in poems]
    return Lessons(alphabet, poems, _words(texts), _rhyme_classes(texts, alphabet))


def _most_like(ci: list[tuple[int, str, str]], shi: list[tuple[int, str, str]]) -> list[tuple[int, str, str]]:
    in_ci, in_shi = (Counter("".join(text for _, _, text in poems)) for poems in (ci, shi))
    lean = {char: math.log((in_ci[char] + 1) / (count + 10)) for char, count in in_shi.items()}
    return sorted(shi, key=lambda poem: -sum(map(lean.__getitem__, poem[2])) / len(poem[2]))[:SHI_KEPT]


def _words(texts: list[str]) -> dict[str, int]:
    """Pairs that fill a metrical foot far more often than they straddle two."""
    feet = {2: (0,), 4: (0, 2), 5: (0,), 6: (0, 2, 4), 7: (0, 2)}
    seams = {4: (1,), 5: (1,), 6: (1, 3), 7: (1, 3)}
    inside: Counter[str] = Counter()
    across: Counter[str] = Counter()
    for text in texts:
        for clause, _ in CLAUSE.findall(text):
            inside.update([clause[at : at + 2] for at in feet.get(len(clause), ())])
            across.update([clause[at : at + 2] for at in seams.get(len(clause), ())])
    return {word: count for word, count in inside.items() if count >= 5 and count > 3 * across[word]}


def _rhyme_classes(texts: list[str], alphabet: str) -> list[int]:
    """Characters clustered by what they rhyme with. Class 0 holds those that hardly ever rhyme."""
    index = {char: number for number, char in enumerate(alphabet)}
    together = np.zeros((len(alphabet), len(alphabet)), np.float32)
    for text in texts:
        for first, second in pairwise(index.get(line[-1], 0) for line in text.split(STOP) if line):
            together[first, second] += 1
    together += together.T
    rhyming = np.flatnonzero(together.sum(1) >= 20)[1:]
    together = together[np.ix_(rhyming, rhyming)]
    scale = together.sum(1) ** -0.5
    points = np.linalg.eigh(together * scale * scale[:, None])[1][:, -RHYME_CLASSES:].astype(float)
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    classes = np.zeros(len(alphabet), int)
    classes[rhyming] = kmeans2(points, RHYME_CLASSES, iter=30, minit="++", rng=0)[1] + 1
    return classes.tolist()
