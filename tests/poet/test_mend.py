import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from poet_evolve.state.brief import Brief
from poet_evolve.tools.embedded.mend import mend
from poet_evolve.tools.embedded.reviser import EmbeddedReviser
from poet_evolve.tools.prosody import check_against, render, writing_template
from poet_evolve.tools.prosody.characters import fold
from poet_evolve.tools.prosody.rhyme_books import BOOKS
from poet_evolve.tools.roles import Call

# 秦观《浣溪沙》 and 李清照《如梦令》.
SOUND = [
    "漠漠轻寒上小楼",
    "晓阴无赖似穷秋",
    "淡烟流水画屏幽",
    "自在飞花轻似梦",
    "无边丝雨细如愁",
    "宝帘闲挂小银钩",
]
TRADITIONAL = [
    "漠漠輕寒上小樓",
    "曉陰無賴似窮秋",
    "淡煙流水畫屏幽",
    "自在飛花輕似夢",
    "無邊絲雨細如愁",
    "寶簾閒掛小銀鉤",
]
REFRAIN = ["昨夜雨疏风骤", "浓睡不消残酒", "试问卷帘人", "却道海棠依旧", "知否", "知否", "应是绿肥红瘦"]


def mended(cipai, lines, book="cilin", **options):
    template = writing_template(cipai)
    result = mend(template, lines, book, 0, **options)
    assert result is not None
    assert check_against(render(template, result), template, book, strict=True).faults == []
    return result


def with_line(lines, index, text):
    return [*lines[:index], text, *lines[index + 1 :]]


def test_a_sound_poem_is_left_alone():
    assert mended("浣溪沙", SOUND) == SOUND


@pytest.mark.parametrize(
    ("spoiled", "kept"),
    [("无边丝花细如愁", 5), ("无边丝雨细如山", 5), ("无边雨细如愁", 6), ("无边的丝雨细如愁", 7), ("", 0)],
)
def test_only_the_faulty_line_changes_and_it_changes_little(spoiled, kept):
    result = mended("浣溪沙", with_line(SOUND, 4, spoiled))
    assert with_line(result, 4, SOUND[4]) == SOUND
    assert sum(char in spoiled for char in result[4]) >= kept


def test_a_traditional_poem_stays_traditional():
    result = mended("浣溪沙", with_line(TRADITIONAL, 4, "無邊絲雨細"))
    assert result[:4] == TRADITIONAL[:4]
    assert set("無邊絲細") <= set(result[4])
    rewritten = "".join(mended("浣溪沙", [*TRADITIONAL[:3], "", "", ""])[3:])
    assert fold(rewritten) != rewritten


@pytest.mark.parametrize("pair", [("知否", "可有"), ("知否", ""), ("知心", "知心"), ("知", "知否")])
def test_a_refrain_and_its_source_are_mended_together(pair):
    result = mended("如梦令", [*REFRAIN[:4], *pair, REFRAIN[6]])
    assert result[4] == result[5]
    assert result[:4] == REFRAIN[:4]


@pytest.mark.parametrize("lines", [["看" * 7] * 6, [SOUND[0]] * 6, [""] * 6, ["春" * 300] * 6])
def test_degenerate_text_becomes_a_poem(lines):
    assert len(set(mended("浣溪沙", lines))) == 6


def test_a_banned_wording_is_not_chosen():
    spoiled = with_line(SOUND, 4, "无边丝雨细如山")
    first = mended("浣溪沙", spoiled)[4]
    assert mended("浣溪沙", spoiled, banned=[first])[4] != first


@settings(max_examples=20)
@given(st.sampled_from(["如梦令", "调笑令", "西江月", "菩萨蛮"]), st.sampled_from(list(BOOKS)), st.data())
def test_any_lines_are_made_to_conform(cipai, book, data):
    line = st.text("春风花月夜长重看相思愁酒樓龘□一不", max_size=9)
    mended(cipai, [data.draw(line) for _ in writing_template(cipai).lines], book)


def test_the_reviser_names_only_the_lines_that_it_changed():
    lines = with_line(SOUND, 1, "晓阴无赖似秋")
    edits = EmbeddedReviser().revise(Brief(cipai="浣溪沙", title="春"), lines, [], Call())
    assert [(edit.line, len(edit.text)) for edit in edits] == [(2, 7)]
