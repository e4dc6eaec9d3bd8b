import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from poet_evolve.state.errors import InputError
from poet_evolve.tools.prosody import check, check_against, tune_names, writing_template
from support.classics import LI_QINGZHAO, LU_YOU, QIN_GUAN, SU_SHI, XIN_QIJI, YAN_JIDAO, YAN_SHU

COMMON = [("浣溪沙", YAN_SHU), ("如梦令", LI_QINGZHAO), ("鹧鸪天", YAN_JIDAO), ("西江月", XIN_QIJI)]


def length_lines(result):
    return [fault.line for fault in result.faults if fault.kind == "length"]


def lines_of(text):
    return re.findall(r"\w+", text)


@pytest.mark.parametrize(("tune", "text"), COMMON)
def test_any_dropped_or_added_character_is_placed_on_its_line(tune, text):
    lines = lines_of(text)
    for index, line in enumerate(lines):
        for column in range(len(line)):
            for changed in (line[:column] + line[column + 1 :], line[:column] + "山" + line[column:]):
                damaged = [*lines[:index], changed, *lines[index + 1 :]]
                result = check("，".join(damaged), tune)
                assert (length_lines(result), result.lines) == ([index + 1], damaged)


def test_the_other_lines_are_still_checked():
    result = check(YAN_SHU.replace("新词", "新").replace("相识", "相逢"), "浣溪沙")
    assert [(f.kind, f.line, f.column) for f in result.faults] == [("length", 1, 6), ("tone", 5, 4)]
    assert result.rhyme_score == 1
    assert result.similar_cipai == []


def test_faults_that_cancel_in_the_total_are_both_found():
    assert length_lines(check(YAN_SHU.replace("新词", "新").replace("小园", "小小园"), "浣溪沙")) == [1, 6]


def test_a_dropped_character_is_placed_by_sound_in_text_with_no_marks():
    assert length_lines(check("".join(lines_of(YAN_SHU)).replace("西下", "西"), "浣溪沙")) == [3]


def test_a_missing_line_among_equal_ones_is_placed_by_sound():
    result = check(YAN_SHU.replace("无可奈何花落去，", ""), "浣溪沙")
    assert [(fault.kind, fault.line) for fault in result.faults] == [("length", 4)]
    assert result.lines[3] == ""


def test_half_a_poem_lacks_its_second_stanza():
    result = check(YAN_SHU[:24], "浣溪沙")
    assert length_lines(result) == [4, 5, 6]
    assert result.tonal_score < 0.6


@pytest.mark.parametrize("pause", ["、", "，", "", " "])
def test_a_pause_may_be_typed_any_way(pause):
    assert check(QIN_GUAN.replace("、", pause), "鹊桥仙").to_dict() == check(QIN_GUAN, "鹊桥仙").to_dict()


@pytest.mark.parametrize("mark", ["、", "，", "！", ""])
def test_a_character_said_thrice_may_be_typed_any_way(mark):
    assert check(LU_YOU.replace("、", mark), "钗头凤").conforms


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(lines_of(YAN_SHU)),
        " ".join(lines_of(YAN_SHU)),
        " ".join("".join(lines_of(YAN_SHU))),
        "".join(lines_of(YAN_SHU)[:3]) + "\n" + "".join(lines_of(YAN_SHU)[3:]),
        "\n".join(re.findall(".{1,18}", YAN_SHU)),
        YAN_SHU.replace("花落去，", "花落去"),
    ],
)
def test_layout_does_not_change_the_result(text):
    assert check(text, "浣溪沙").to_dict() == check(YAN_SHU, "浣溪沙").to_dict()


def test_a_line_may_move_to_where_song_poems_put_it():
    moved = check(SU_SHI.replace("不知天上宫阙，今夕", "不知天上，宫阙今夕"), "水调歌头")
    assert moved.structure_ok
    assert moved.lines[2:4] == ["不知天上", "宫阙今夕是何年"]
    assert [len(line.tones) for line in moved.template.lines] == list(map(len, moved.lines))


@pytest.mark.parametrize(
    ("old", "new", "lines"),
    [("花落去，似", "花落，去似", [4, 5]), ("一曲新词", "一曲新，词", [1]), ("旧亭台。", "旧亭台", [2])],
)
def test_a_mark_out_of_place_breaks_the_structure(old, new, lines):
    assert length_lines(check(YAN_SHU.replace(old, new), "浣溪沙")) == lines


def test_a_title_line_names_the_tune_unless_the_caller_does():
    assert check(f"《鹧鸪天·春》\n{YAN_SHU}").cipai == "鹧鸪天"
    assert check(f"《鹧鸪天·春》\n{YAN_SHU}", "浣溪沙").conforms


def test_one_form_is_checked_as_it_is_given():
    assert check_against(YAN_SHU, writing_template("浣溪沙")).conforms
    assert not check_against(YAN_SHU, writing_template("鹧鸪天")).structure_ok


@pytest.mark.parametrize(
    ("text", "cause"), [("", "no Chinese"), ("hello", "no Chinese"), ("山" * 2001, "2,000")]
)
def test_what_cannot_be_checked_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        check(text)


@given(
    st.text("山水月明不看□𠀀，。、 \n", max_size=150).map("春".__add__),
    st.sampled_from([None, *tune_names()[:40]]),
    st.booleans(),
)
def test_any_text_gets_a_consistent_result(text, tune, strict):
    result = check(text, tune, strict=strict)
    assert len(result.lines) == len(result.template.lines)
    assert 0 <= result.tonal_score <= 1
    assert 0 <= result.rhyme_score <= 1
    assert result.structure_ok == (not length_lines(result))
    if result.structure_ok:
        assert list(map(len, result.lines)) == [len(line.tones) for line in result.template.lines]
    assert all(1 <= fault.line <= len(result.lines) and fault.column >= 1 for fault in result.faults)


def test_a_damaged_poem_is_held_to_the_variant_that_rhymes_in_its_tone():
    text = (
        "水悠悠。长江望断夜归舟。夜归舟。欲携斗酒，怕上楼。"
        "当出塞拥貂裘。更听马上弹箜篌。弹箜篌。万般哀怨，一种离愁。"
    )
    result = check(text, "忆秦娥")
    assert (length_lines(result), result.rhyme_score) == ([5, 6], 1)
