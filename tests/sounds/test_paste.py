import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from poet_evolve.state.errors import InputError
from poet_evolve.tools.prosody import check
from poet_evolve.tools.prosody.characters import hanzi
from poet_evolve.tools.prosody.paste import extract
from support.poems import HUANXISHA, QIXI
from support.poems import RUMENGLING as POEM

LINES = re.findall(".+?[，。？]", POEM)
BARE = [hanzi(line) for line in LINES]
rows = "\n".join
UPPER, LOWER = HUANXISHA.splitlines()


@pytest.mark.parametrize(
    "text",
    [
        POEM,
        "\ufeff" + "\r\n".join(LINES),
        rows(BARE),
        " ".join(BARE),
        " / ".join(BARE),
        " ".join(POEM),
        "\u200b".join(POEM),
        POEM.replace("，", ", ").replace("。", "."),
        POEM.replace("疏", "疏[1]").replace("棠", "棠②").replace("卷", "卷(juǎn)"),
        POEM.replace("风", "⻛").replace("雨", "⾬"),
        f"“{POEM}”",
        rows(f"（{n}）{line}" for n, line in zip("１２３４５６７", LINES, strict=True)),
        rows(f"第{n}句：{line}" for n, line in zip("一二三四五六七", LINES, strict=True)),
        rows(f"{n}、{line}" for n, line in zip("一二三四五六七", LINES, strict=True)),
        rows(f"- {line}（仄韵）" for line in LINES),
        rows(f"{line}\n中仄中平平仄" for line in LINES),
        f"<p>{'<br/>'.join(LINES)}</p>",
        f"<think>昨夜风大雨大。\n先写一句。</think>\n{POEM}",
        f"好的，这是我填的词。{POEM}",
        f"好的，这是我填的词：{POEM}",
        f"{POEM}这首词表达了惜春之情。",
        f"{POEM}\n—— 李清照",
        f"{POEM}\n\n### 创作说明\n起句写风雨，次句写残醉。\n结句点题。",
        f"{POEM}\n（注：依《词林正韵》第十二部。）",
        f"原词：\n{POEM.replace('昨夜', '今天晚上')}\n\n修改后：\n{POEM}",
    ],
)
def test_the_poem_alone_is_left(text):
    assert hanzi(extract(text).body) == hanzi(POEM)


@pytest.mark.parametrize(
    "above",
    [
        "如梦令\n",
        "如夢令\n",
        "调寄如梦令\n",
        "如梦令 李清照 ",
        "如梦令：",
        "【如梦令】",
        "如梦令（李清照）\n",
        "李清照《如梦令》\n",
        "如梦令二首·其一\n",
        "如梦令·春晚　[宋] 李清照\n",
        "如梦令\n宋代：李清照\n\n",
        "词牌：如梦令\n题目：春晚\n作者：张三\n正文：\n",
        "如梦令\n小序：春日病起，见海棠零落。\n",
        "如梦令\n丙辰中秋，欢饮达旦，大醉，作此篇，兼怀子由。\n",
        "当然可以！\n\n---\n\n### **如梦令·春晚**\n\n",
        "以下是为您填的一首《如梦令》：\n```\n",
    ],
)
def test_a_title_is_dropped_and_names_the_tune(above):
    pasted = extract(above + POEM)
    assert (pasted.body, hanzi(pasted.cipai_hint).replace("夢", "梦")) == (POEM, "如梦令")


@pytest.mark.parametrize(
    "text",
    [
        f"如梦令\n春晚\n张三\n{rows(BARE)}",
        f"如梦令\n春日病起，见海棠零落，有感。\n{POEM}",
        f"遵命。\n\n{POEM}",
        f"{POEM}\n\n请指正。",
        f"{POEM}\n甲辰春于杭州",
        rows(LINES).replace("骤，", "骤"),
        rows([*LINES[:4], "---", *LINES[4:]]),
    ],
)
def test_the_tune_settles_a_doubtful_row(text):
    assert check(text, "如梦令").lines == check(text).lines == BARE


def test_a_first_line_that_is_a_tunes_name_is_kept():
    lines = ["江南好", "风景旧曾谙", "日出江花红胜火", "春来江水绿如蓝", "能不忆江南"]  # 白居易
    assert extract(rows(lines)).body == extract(rows(["江南好", *lines])).body == rows(lines)


def test_a_stanza_is_never_set_aside():
    pasted = extract(f"浣溪沙·春恨\n\n上阕：{UPPER[1:]}\n\n下阕：{LOWER}")
    assert (pasted.body, pasted.alternatives) == (f"{UPPER[1:]}\n{LOWER}", ())


def test_verse_that_sounds_like_talk_is_kept():
    lines = [LINES[0], "希望的花如酒。", *LINES[2:]]
    assert extract(rows(lines)).body == rows(lines)


def test_a_line_that_is_a_dynasty_is_no_byline():
    text = "非干病酒 不是悲秋\n明朝 这回去也 千万遍阳关"  # 李清照
    assert extract(text).body == text


def test_a_number_before_a_pause_is_no_numbering():
    assert extract("尾犯\n二十五、声声秋点。\n梦不认、屏山路窄。").body.startswith("二十五、")  # 吴文英


def test_pauses_and_lost_characters_stay():
    assert extract("## 鹊桥仙\n" + QIXI.replace("巧", "□")).body == QIXI.replace("巧", "□")


def test_a_huge_paste_is_refused():
    with pytest.raises(InputError, match="2,000"):
        extract("春。\n" * 100_000)


@given(
    st.sampled_from([LINES, BARE]),
    st.sampled_from(["", "《如梦令》\n", "# 如梦令·春晚\n李清照\n", "这是我填的词：\n"]),
    st.sampled_from(["{line}", "{n}. {line}", "> **{line}**  ", "\u3000\u3000{line}"]),
    st.sampled_from(["\n", "\r\n", "\n\n", "\r"]),
    st.sampled_from(["", "\n注：押仄韵。", "\n\n**赏析**\n语浅情深，耐人寻味。"]),
)
def test_layouts_combine(lines, above, row, newline, below):
    text = above + newline.join(row.format(n=n, line=line) for n, line in enumerate(lines, 1)) + below
    assert extract(text).body == rows(lines)


@given(st.text("如梦令春上阕注序：，。《》（）·\n #*`-1a", max_size=60))
def test_any_text_gives_only_its_own_characters_in_order(text):
    pasted = extract(text)
    for body in (pasted.body, *pasted.alternatives):
        remaining = iter(text)
        assert all(char in remaining for char in hanzi(body))
