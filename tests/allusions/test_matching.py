import itertools
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from poet_evolve.tools.allusions.lexicon import shipped
from poet_evolve.tools.allusions.matching import find_allusions
from poet_evolve.tools.allusions.scanner import Scanner


def names(text):
    return [use["name"] for use in find_allusions(text)]


def test_lists_a_poems_allusions_in_order_with_their_sources():
    # 辛弃疾《水龙吟》
    text = "休说鲈鱼堪脍，尽西风、季鹰归未。求田问舍，怕应羞见，刘郎才气。可惜流年，忧愁风雨，树犹如此。"
    assert names(text) == ["莼羹鲈脍", "求田问舍", "使君与操", "树犹如此"]
    assert find_allusions(text)[-1] == {"name": "树犹如此", "form": "树犹如此", "source": "《世说新语·言语》"}


@pytest.mark.parametrize("form", ["鲈脍", "鱸膾", "鲈鲙", "鱸鱠"])
def test_traditional_and_variant_forms_match_and_are_shown_as_written(form):
    assert [(use["name"], use["form"]) for use in find_allusions(f"秋风{form}美")] == [("莼羹鲈脍", form)]


def test_characters_that_editions_interchange_match():
    assert names("神州陆沈") == names("神州陆沉") == ["神州陆沉"]


def test_two_forms_of_one_allusion_count_once():
    assert names("一曲阳关，渭城朝雨。") == ["阳关三叠"]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "明月东风，落花流水，芳草斜阳。",
        "古道西风，独上西楼。",
        "自古长安道",
        "走遍五湖四海",
        "夕阳，关山",
    ],
)
def test_ordinary_words_and_words_split_by_a_mark_are_not_allusions(text):
    assert find_allusions(text) == []


def test_every_form_finds_its_own_allusion_alone():
    assert [form for each in shipped() for form in each.forms if names(form) != [each.name]] == []


@given(st.sets(st.text("甲a𠀀", min_size=1, max_size=4), min_size=1), st.text("甲a𠀀é。", max_size=30))
def test_a_word_is_left_out_only_for_an_overlapping_word_that_is_no_shorter(words, text):
    hits = Scanner({word: word for word in words}).scan(text)
    assert all(text[start:end] == word for start, end, word in hits)
    assert all(first[1] <= second[0] for first, second in itertools.pairwise(hits))
    for word, at in itertools.product(words, range(len(text))):
        if text.startswith(word, at):
            assert any(
                start < at + len(word) and at < end and len(kept) >= len(word) for start, end, kept in hits
            )


def test_matching_and_searching_load_no_heavy_library():
    code = """
import sys
from poet_evolve.cli.main import main
from poet_evolve.tools.allusions.matching import find_allusions
assert find_allusions("阳关")
main(["allusions", "送别"], standalone_mode=False)
assert not {"pydantic", "neo4j", "numpy", "yaml"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)


@pytest.mark.parametrize(
    "line", ["小小红泥院宇", "去年今日杏墙西", "更向尊前席上", "惊秋远雁横斜字", "翠袖不胜寒", "人在玉壶中"]
)
def test_words_that_ci_mostly_mean_literally_are_not_counted(line):
    assert find_allusions(line) == []
