import random
import re

import pytest

from poet_evolve.tools.prosody import Line, Template, check, check_against
from poet_evolve.tools.prosody.rhyme_books import rhyme_book
from support.classics import LI_BAI, LI_QINGZHAO, LU_YOU, SU_SHI, WANG_JIAN, XIN_QIJI, YAN_JIDAO, YAN_SHU


def places(result, kind):
    return [(fault.line, fault.column) for fault in result.faults if fault.kind == kind]


def with_char(lines, index, column, char):
    changed = lines[index][:column] + char + lines[index][column + 1 :]
    return "，".join([*lines[:index], changed, *lines[index + 1 :]])


def couplet(first, second):
    return Template("试", 1, (first, second), (2,))


@pytest.mark.parametrize(("tune", "text"), [("浣溪沙", YAN_SHU), ("水调歌头", SU_SHI), ("西江月", XIN_QIJI)])
def test_every_fixed_position_refuses_the_other_tone_and_no_other_does(tune, text):
    sound = check(text, tune)
    for index, line in enumerate(sound.template.lines):
        for column, tone in enumerate(line.tones):
            result = check(with_char(sound.lines, index, column, "雪" if tone == "平" else "霜"), tune)
            fixed = tone != "中" and column not in line.advisory
            if not line.other_tones:
                assert places(result, "tone") == ([(index + 1, column + 1)] if fixed else [])


def test_an_entering_tone_is_level_only_in_the_modern_books():
    text = YAN_SHU.replace("新词", "新白")
    for book, faulty in {"cilin": True, "pingshui": True, "xinyun": False, "tongyun": False}.items():
        assert ((1, 4) in places(check(text, "浣溪沙", book), "tone")) == faulty


def test_a_thinly_attested_tone_gives_advice_and_no_fault():
    form = couplet(Line("平平仄", rhyme=1, advisory=(0,)), Line("仄平仄", rhyme=1))
    result = check_against("白云雨，小桥路", form)
    assert (result.conforms, result.tonal_score) == (True, 1)
    assert [(advice.line, advice.column) for advice in result.advice] == [(1, 1)]


def test_another_attested_pattern_counts_only_as_a_whole():
    form = couplet(Line("平平平仄仄", other_tones=("平平仄平仄",)), Line("仄仄仄平平"))
    assert check_against("芙蓉带秋雨，一叶下寒江", form).conforms
    assert places(check_against("芙蓉带夜雨，一叶下寒江", form), "tone") == [(1, 3)]


def test_a_polyphone_is_settled_by_its_word_or_reported():
    form = couplet(Line("仄平仄"), Line("仄平平"))
    result = check_against("重阳雨，看青山", form)
    assert places(result, "tone") == [(1, 1)]
    assert result.ambiguous == [{"line": 2, "column": 1, "char": "看"}]


def test_an_unknown_character_is_reported_and_is_a_fault_only_when_strict():
    text = YAN_SHU.replace("新词", "新□")
    result = check(text, "浣溪沙")
    assert (result.conforms, result.unknown) == (True, [{"line": 1, "column": 4, "char": "□"}])
    assert places(check(text, "浣溪沙", strict=True), "tone") == [(1, 4)]


@pytest.mark.parametrize(("tune", "text"), [("浣溪沙", YAN_SHU), ("鹧鸪天", YAN_JIDAO), ("西江月", XIN_QIJI)])
def test_one_wrong_rhyme_is_blamed_alone_and_its_suggestions_mend_it(tune, text):
    sound = check(text, tune)
    for index, line in enumerate(sound.template.lines):
        if line.rhyme is not None and not line.rhyme_optional:
            column = len(line.tones) - 1
            result = check(
                with_char(sound.lines, index, column, "楼" if line.tones[-1] == "平" else "酒"), tune
            )
            assert places(result, "rhyme") == [(index + 1, column + 1)]
            assert result.rhyme_diagnostics["sets"][0]["off_lines"] == [index + 1]
            assert f"第{index + 1}句" in result.rhyme_feedback
            for word in result.faults[0].suggestions:
                assert check(with_char(sound.lines, index, column, word), tune).rhyme_score == 1


def test_a_split_pingshui_rhyme_agrees_with_a_note_but_not_when_strict():
    result = check(YAN_SHU, "浣溪沙")
    assert result.conforms
    assert "十灰" in result.rhyme_diagnostics["notes"][0]
    assert places(check(YAN_SHU, "浣溪沙", strict=True), "rhyme")


def test_the_two_kinds_of_agreement_never_chain():
    # 杯 shares a 词林 group with 归 and a 平水 rhyme with 开, but 归 and 开 share nothing.
    assert places(check(YAN_SHU.replace("台", "开").replace("徘徊", "思归"), "浣溪沙"), "rhyme") == [(6, 7)]


def test_each_change_of_rhyme_is_a_set_of_its_own():
    text = (
        "平林漠漠烟如织，寒山一带伤心碧。暝色入高楼，有人楼上愁。"
        "玉阶空伫立，宿鸟归飞急。何处是归程？长亭更短亭。"
    )
    sets = check(text, "菩萨蛮").rhyme_diagnostics["sets"]
    assert ["".join(found["words"]) for found in sets] == ["织碧", "楼愁", "立急", "程亭"]
    assert places(check(text.replace("上愁", "上看"), "菩萨蛮"), "rhyme") == [(4, 5)]


def test_level_and_oblique_rhymes_of_one_group_agree():
    assert check(XIN_QIJI, "西江月", strict=True).rhyme_score == 1


def test_an_optional_rhyme_may_be_left():
    text = "红藕香残玉簟秋。轻解罗裳，独上兰舟。云中谁寄锦书来？雁字回时，月满西楼。"
    text += "花自飘零水自流。一种相思，两处闲愁。此情无计可消除，才下眉头，却上心头。"
    assert check(text, "一剪梅").rhyme_score == 1


@pytest.mark.parametrize(
    ("tune", "text", "old", "new", "place"),
    [
        ("如梦令", LI_QINGZHAO, "知否？", "红袖？", (6, 1)),
        ("忆秦娥", LI_BAI, "。秦楼月", "。关山月", (3, 1)),
        ("钗头凤", LU_YOU, "莫、莫、莫", "莫、落、莫", (16, 2)),
        ("调笑令", WANG_JIAN, "弦管，弦管", "肠断，肠断", (6, 1)),
    ],
)
def test_a_refrain_that_the_tune_asks_for_must_repeat(tune, text, old, new, place):
    assert not {"refrain", "repetition"} & {fault.kind for fault in check(text, tune, strict=True).faults}
    assert place in places(check(text.replace(old, new), tune), "refrain")


def test_a_refrain_may_repeat_in_the_other_script():
    assert check(LI_BAI.replace("。秦楼月", "。秦樓月"), "忆秦娥").conforms


@pytest.mark.parametrize(
    "text",
    [
        "看" * 42,
        "□" * 42,
        "一曲新词酒一杯。" * 6,
        "仄仄平平仄仄平，平平仄仄仄平平。平平仄仄仄平平。仄仄平平平仄仄，平平仄仄仄平平。平平仄仄仄平平。",
        "看过望忘听醒凭，漫重长相思教凭。为胜从中论令凭。骑降分王衣冠叹，应将兴称乘调凭。观难禁任占燕凭。",
    ],
)
def test_degenerate_text_fails_and_scores_low(text):
    result = check(text, "浣溪沙")
    assert places(result, "repetition")
    assert max(result.tonal_score, result.rhyme_score) < 0.3


def test_a_stanza_said_twice_and_a_stutter_fail():
    twice = check(XIN_QIJI[:29] * 2, "西江月")
    assert [line for line, _ in places(twice, "repetition")] == [5, 6, 7, 8]
    assert places(check(YAN_SHU.replace("无可奈何", "看看看看"), "浣溪沙"), "repetition") == [(4, 1)]


def test_one_rhyme_word_throughout_fails_when_strict():
    text = re.sub("[杯台回徊]", "来", YAN_SHU)
    assert check(text, "浣溪沙").conforms
    assert [line for line, _ in places(check(text, "浣溪沙", strict=True), "repetition")] == [3, 5, 6]


def test_shuffled_characters_never_conform():
    chars, chance = list(re.sub(r"\W", "", YAN_SHU)), random.Random(0)
    assert not any(check("".join(chance.sample(chars, len(chars))), "浣溪沙").conforms for _ in range(100))


def test_suggestions_come_from_the_book_in_use():
    fault = next(
        f for f in check(YAN_JIDAO.replace("颜红", "颜开"), "鹧鸪天", "xinyun").faults if f.kind == "rhyme"
    )
    book = rhyme_book("xinyun")
    assert fault.suggestions
    assert all(book.readings("风")[0].group in {r.group for r in book.readings(w)} for w in fault.suggestions)


def test_allusions_are_listed():
    result = check(YAN_SHU.replace("小园香径", "庄生蝴蝶"), "浣溪沙")
    assert [set(found) for found in result.allusions][:1] == [{"name", "form", "source"}]
