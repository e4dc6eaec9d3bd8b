import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from poet_evolve.tools.originality import copied_runs
from poet_evolve.tools.originality.index import PATH, CopyIndex, Tables
from poet_evolve.tools.prosody.characters import hanzi
from support.poems import HUANXISHA, NALAN, QIXI, RUMENGLING, YONGMEI, own

FAMOUS = [
    RUMENGLING,
    HUANXISHA,
    YONGMEI,
    QIXI,
    "床前明月光，疑是地上霜。举头望明月，低头思故乡。",  # 李白, as schoolbooks print it
    "横看成岭侧成峰，远近高低各不同。不识庐山真面目，只缘身在此山中。",  # 苏轼
    "春欲尽，日迟迟，牡丹时。罗幌卷，翠帘垂。彩笺书，红粉泪，两心知。",  # 欧阳炯
]


@pytest.mark.parametrize("poem", FAMOUS)
def test_a_famous_poem_is_copied(poem):
    assert len("".join(copied_runs(poem))) >= 0.9 * len(hanzi(poem))


@pytest.mark.parametrize("poem", FAMOUS)
@pytest.mark.parametrize("place", [0, 0.5, 0.99])
def test_a_change_in_every_line_does_not_hide_it(poem, place):
    lines = re.findall(r"\w+", poem.replace("、", ""))
    disguised = [f"{line[:at]}砚{line[at + 1 :]}" for line in lines for at in [int(place * len(line))]]
    assert copied_runs("，".join(disguised))


@pytest.mark.parametrize(
    ("text", "runs"),
    [
        (own(line4="无可奈何花落去"), ["无可奈何花落去"]),
        (own(line4="無可奈何花落去"), ["無可奈何花落去"]),
        ("雪压溪桥几时有，把酒问青砚", ["几时有把酒问青"]),
        ("雪压溪桥几时有，把酒问瓦砚", []),
        ("庄生晓梦，杨柳岸，二十四桥，人生如梦，大江东去", []),
        (own(), []),
        (NALAN, []),
        ("", []),
        ("To be, or not to be \ud800", []),
        ("𠀀" * 30, []),
    ],
)
def test_seven_in_a_row_count_and_fewer_do_not(text, runs):
    assert copied_runs(text) == runs


def test_the_index_keeps_to_its_size():
    assert PATH.stat().st_size <= 10_000_000


def invented(seed):
    rng = random.Random(seed)
    return ["".join(chr(rng.randrange(0x4E00, 0x9000)) for _ in range(size)) for size in (7, 5, 5, 7, 7, 5)]


POEMS = [invented(seed) for seed in range(30)]
TEXTS = ["".join(poem) for poem in POEMS]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    path = tmp_path_factory.mktemp("index") / "index.npz"
    Tables.of(POEMS[:10], POEMS[10:20], POEMS[20:]).save(path)
    return CopyIndex(Tables.load(path))


def test_every_run_of_a_sketched_poem_is_found_and_none_shorter(index):
    for text in TEXTS[:20]:
        for start in range(len(text) - 6):
            assert index.spans(text[start : start + 7]) == [(0, 7)]
            assert index.spans(text[start : start + 6]) == []


def test_any_thirteen_characters_of_the_other_poems_are_found(index):
    assert all(
        index.spans(text[start : start + 13]) for text in TEXTS[20:] for start in range(len(text) - 12)
    )


def test_a_run_does_not_pass_from_one_poem_into_the_next(index):
    assert index.spans(TEXTS[0][-5:] + TEXTS[1][:5]) == []
    assert index.spans(TEXTS[0][-5:] + "一" + TEXTS[1][:5]) == []


@given(st.lists(st.tuples(st.sampled_from(TEXTS), st.integers(0, 30), st.integers(0, 36)), max_size=6))
def test_spans_are_in_order_apart_and_inside_the_text(index, pieces):
    text = "".join(source[start : start + size] for source, start, size in pieces)
    spans = index.spans(text)
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    assert edges == sorted(edges)
    assert all(end - start >= 7 for start, end in spans)
