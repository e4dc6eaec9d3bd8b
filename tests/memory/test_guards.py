"""The leaks and honest lessons here are model-written."""

import pytest

from poet_evolve.state.brief import Brief, Intention, LastPoem, PoolAllusion
from poet_evolve.tools.memory import context_leak
from support.rounds import POEM

BRIEF = Brief(
    cipai="鹧鸪天",
    title="雪夜访友",
    intention=Intention(theme="踏雪寻故人而不遇的怅惘", mood="清冷", scene="溪桥积雪，柴门灯火"),
    allusions=[
        PoolAllusion(name="子猷访戴", forms=["剡溪", "访戴"]),
        PoolAllusion(name="袁安卧雪", forms=["袁安"]),
    ],
    last_poem=LastPoem(text=POEM, structure_ok=True, tonal_score=1, rhyme_score=1),
)


@pytest.mark.parametrize(
    ("text", "what"),
    [
        ("紧扣《雪夜访友》来写", "title"),
        ("緊扣雪夜訪友", "title"),
        ("雪 夜\u200b访·友要写出寒意", "title"),
        ("写雪夜里去拜访朋友的情景", "title"),
        ("访友于雪夜，宜写静", "title"),
        ("本题宜用冷色", "title"),
        ("写出踏雪寻故人却不遇时的怅惘", "intention"),
        ("以柴门灯火、溪桥积雪收束", "intention"),
        ("学“彩袖殷勤捧玉钟，当年拚却醉颜红”", "last poem"),
        ("多用子猷访戴", "pool"),
        ("可用剡溪、袁安等典", "pool"),
        ("上一轮的结句太直", "round"),
        ("第３轮起句更好", "round"),
        ("Keep the imagery of the last round", "round"),
        ("候选二的过片最自然", "candidate"),
        ("像第2首那样收尾", "candidate"),
        ("学r1c2的对仗", "candidate"),
        ("作品B的结句含蓄", "candidate"),
        ("入选之作胜在含蓄", "candidate"),
        ("白描得了八分", "score"),
        ("这样写艺术性只有6", "score"),
        ("白描可得 8.5", "score"),
        ("用典者排名第一", "score"),
        ("以景结情，rank=1", "score"),
        ("提高tonal_score", "score"),
    ],
)
def test_run_context_is_blocked_in_any_wording(text, what):
    assert what in (context_leak(text, BRIEF) or "")


@pytest.mark.parametrize(
    "text",
    [
        "起句就要扣题，结句不要点破题目",
        "写雪宜以声衬静",
        "清冷之境宜用白描",
        "第3句第2字须用平声",
        "第二句不可失粘",
        "天上一轮明月",
        "占得三分春色",
        "先勾出轮廓，再写细节",
        "同韵的候选字先列出来",
        "增加信息量：每句写一件实事",
        "用典以2到3个为宜",
        "舞低杨柳楼心月",
        "「舞低杨柳楼心月」与「歌尽桃花扇底风」对仗工整",
        "一棹剡溪寒",
        "下笔前先想清创作意图",
        "基本题材也要写出新意",
        "写完之后一首词要通读一遍",
        "把最有力的字排在句末",
    ],
)
def test_honest_lessons_pass(text):
    assert context_leak(text, BRIEF) is None


@pytest.mark.parametrize(
    ("title", "leak", "honest"),
    [
        ("春", "以春为题时多写花", "写春景忌堆砌"),
        ("秋思", "秋思宜淡", "写秋景宜寄思念"),
        ("水调歌头·中秋", "中秋宜写月", "水调歌头过片宜紧"),
        ("丙辰中秋，欢饮达旦，大醉，作此篇，兼怀子由", "结句兼怀子由", "大醉之态宜侧写"),
        ("Winter Night", "a winter night needs silence", "write with the right tone"),
        ("？！", "本题宜淡", "结句宜淡"),
    ],
)
def test_titles_of_every_length(title, leak, honest):
    brief = Brief(cipai="水调歌头", title=title)
    assert context_leak(leak, brief)
    assert context_leak(honest, brief) is None
