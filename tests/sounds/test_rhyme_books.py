import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from poet_evolve.state.errors import InputError
from poet_evolve.tools.prosody.characters import fold, hanzi
from poet_evolve.tools.prosody.rhyme_books import BOOKS, rhyme_book, tone_of


def groups(char, book="cilin"):
    return {reading.group for reading in rhyme_book(book).readings(char)}


@pytest.mark.parametrize(
    ("chars", "group"),
    [
        ("东红浓梦", "第一部"),
        ("杯回梅会贝", "第三部"),
        ("来开海带", "第五部"),
        ("魂门村恨", "第六部"),
        ("园言原愿", "第七部"),
        ("花家马话", "第十部"),
        ("白碧急日", "第十七部"),
    ],
)
def test_cilin_groups_and_the_rhymes_that_it_splits(chars, group):
    found = [rhyme_book().readings(char)[0].group for char in chars]
    assert found == [group] * len(chars)


def test_characters_that_the_source_lists_under_another_form():
    assert rhyme_book().tones("啼遍炉懒迹沉") == "平仄平仄仄平"


def test_both_halves_of_a_split_rhyme_keep_its_pingshui_name():
    assert {rhyme_book().readings(char)[0].rhyme for char in "杯来"} == {"上平十灰"}


def test_pingshui_parts_what_cilin_joins_but_joins_the_tones_of_one_series():
    assert groups("红") == groups("浓") and groups("红", "pingshui") != groups("浓", "pingshui")
    assert groups("酒", "pingshui") == groups("瘦", "pingshui") == groups("秋", "pingshui")


def test_the_modern_books_group_finals_differently():
    assert groups("东", "xinyun") == groups("星", "xinyun") and groups("东", "tongyun") != groups(
        "星", "tongyun"
    )
    assert groups("诗", "xinyun") != groups("衣", "xinyun") and groups("诗", "tongyun") == groups(
        "衣", "tongyun"
    )
    assert groups("鱼", "xinyun") == groups("衣", "xinyun") != groups("书", "xinyun")


@pytest.mark.parametrize(
    ("book", "line", "tones"),
    [
        ("cilin", "白竹独国", "仄仄仄仄"),
        ("xinyun", "白竹独国", "平平平平"),
        ("cilin", "重阳", "平平"),
        ("cilin", "珍重", "平仄"),
        ("cilin", "丞相", "平仄"),
        ("cilin", "長安", "平平"),
        ("cilin", "看花", "中平"),
        ("cilin", "不知", "仄平"),
        ("cilin", "知不", "平中"),
        ("cilin", "难逢", "平平"),
        ("cilin", "灾难", "平中"),
        ("cilin", "这她烫啥", "仄平仄仄"),
        ("cilin", "春□a", "平？？"),
        ("xinyun", "长辈", "仄仄"),
        ("xinyun", "长相思", "平平平"),
        ("tongyun", "长江", "平平"),
        ("xinyun", "一个不是", "平仄仄仄"),
    ],
)
def test_tones_in_context(book, line, tones):
    assert rhyme_book(book).tones(line) == tones


@pytest.mark.parametrize("char", "风中空三王衣不雨")
def test_a_rare_reading_makes_no_wildcard(char):
    assert tone_of(rhyme_book().readings(char)) in "平仄"


def test_traditional_forms_keep_what_simplifying_loses():
    assert groups("隻") == {"第十七部"} < groups("只")
    assert groups("臺") == {"第五部"} < groups("台")
    assert [tone_of(rhyme_book().readings(char)) for char in "乾幹干"] == ["平", "仄", "中"]
    assert [r.rhyme for r in rhyme_book().readings("鬥")] == ["去声二十六宥"]


def test_song_usage_adds_readings():
    assert {"第四部", "第十二部"} <= groups("否")


@pytest.mark.parametrize("name", BOOKS)
def test_offered_rhymes_are_usual_in_that_group_and_tone(name):
    book = rhyme_book(name)
    offers = [(g, tone, char) for g in book.groups for tone in "平仄" for char in book.common_words(g, tone)]
    assert len(offers) > 2000
    for group, tone, char in offers:
        assert sum(r.share for r in book.readings(char) if (r.group, r.tone) == (group, tone)) > 0.25


@given(st.sampled_from(list(BOOKS)), st.text("重长相思看中不酒阳行乐几幾難灾春□", min_size=1, max_size=9))
def test_the_quick_tones_agree_with_the_readings(name, line):
    book = rhyme_book(name)
    readings = [book.readings_in(line, index) for index in range(len(line))]
    assert book.tones(line) == "".join(map(tone_of, readings))
    for found in filter(None, readings):
        shares = [reading.share for reading in found]
        assert sum(shares) == pytest.approx(1) and shares == sorted(shares, reverse=True)


def test_an_unknown_book_is_refused():
    with pytest.raises(InputError, match="cilin"):
        rhyme_book("guangyun")


def test_fold_and_hanzi():
    assert fold("雲髮牕粧，乾坤 a") == "云发窗妆，乾坤 a"
    assert hanzi("1. 春𠮷，□ a〇") == "春𠮷〇"
    every = "".join(map(chr, range(0x2E80, 0xFB00)))
    assert len(fold(every)) == len(every) and fold(fold(every)) == fold(every)


def test_agreement_with_an_independent_cilin(shared_dir):
    listed = json.loads((shared_dir / "data/chinese_word_rhyme/Cilin_Rhyme.json").read_bytes())
    expected = {}
    for group, by_tone in listed.items():
        for tone, chars in by_tone.items():
            for char in hanzi("".join(chars)):
                expected.setdefault(char, set()).add((group, "平" if tone == "平声" else "仄"))
    agree = [
        c for c, pairs in expected.items() if pairs & {(r.group, r.tone) for r in rhyme_book().readings(c)}
    ]
    assert len(agree) / len(expected) > 0.98


@pytest.mark.parametrize("name", ["cilin", "pingshui"])
@pytest.mark.parametrize(
    ("line", "index", "tone"),
    [
        ("人不见", 1, "仄"),
        ("不尽长江", 0, "仄"),
        ("只应天上", 0, "仄"),
        ("只应天上", 1, "平"),
        ("为谁开", 0, "仄"),
        ("長相思", 0, "平"),
        ("长相思", 1, "平"),
        ("更上层楼", 0, "仄"),
        ("燕子来时", 0, "仄"),
        ("便归来", 0, "仄"),
        ("分外香", 0, "仄"),
    ],
)
def test_common_characters_in_their_ordinary_use_are_no_wildcards(name, line, index, tone):
    assert rhyme_book(name).tones(line)[index] == tone


@pytest.mark.parametrize(
    ("line", "index", "tone"),
    [
        ("三更雨", 1, "平"),
        ("草长莺飞", 1, "仄"),
        ("将相", 1, "仄"),
        ("燕然未勒", 0, "平"),
        ("君知不", 2, "平"),
    ],
)
def test_their_other_tone_stays_in_its_own_words(line, index, tone):
    assert rhyme_book().tones(line)[index] in (tone, "中")
