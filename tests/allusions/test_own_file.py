import json
import re
from pathlib import Path

import pytest

from poet_evolve.state.config import KgSettings
from poet_evolve.state.errors import InputError
from poet_evolve.tools.allusions.lexicon import check_files
from poet_evolve.tools.allusions.matching import find_allusions
from poet_evolve.tools.allusions.retrieval import retrieve_pool
from support.runs import cli_json

ROOT = Path(__file__).parents[2]


def save(text, encoding="utf-8"):
    Path("own.yaml").write_text(text, encoding)
    return ["own.yaml"]


def offered(title, files):
    return retrieve_pool(title, "", KgSettings(files=files)).allusions


def test_the_example_is_counted_and_offered_and_is_the_one_in_the_manual():
    example = ROOT / "examples" / "allusions.yaml"
    assert find_allusions("夜夜鑿壁", [example]) == [
        {"name": "凿壁偷光", "form": "鑿壁", "source": "《西京杂记》"}
    ]
    assert find_allusions("夜夜凿壁") == []
    for title in ("停电", "看书", "匡衡"):
        assert cli_json("allusions", title, "--file", example)[0]["name"] == "凿壁偷光"
    assert example.read_text("utf-8") in (ROOT / "docs" / "allusions.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("凿壁偷光:\n  forms: [凿壁，偷光]\n  source:\n  themes: 看书", "utf-8"),
        ("凿壁偷光:\r\n  forms: 凿壁、偷光\r\n  themes:\r\n  - 看书\r\n", "gbk"),
        (json.dumps({"凿壁偷光": {"forms": ["凿壁", "偷光"], "themes": ["看书"]}}, indent="\t"), "utf-16"),
    ],
)
def test_files_as_people_save_them(text, encoding):
    first = offered("看书", save(text, encoding))[0]
    assert (first.name, first.forms) == ("凿壁偷光", ["凿壁", "偷光"])


def test_an_entry_replaces_the_shipped_one_of_its_name():
    files = save("阳关三叠: {forms: 朝雨, themes: 雨}")
    assert [use["form"] for use in find_allusions("渭城朝雨", files)] == ["朝雨"]
    assert "阳关三叠" not in [each.name for each in offered("送别", files)]


def test_a_file_saved_again_is_read_again():
    assert find_allusions("甲乙", save("甲: {forms: 甲乙}"))
    assert not find_allusions("甲乙", save("甲: {forms: 甲乙丙}"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("甲: {source: 书}", "甲.forms is required"),
        ("# none yet", "holds no allusions"),
        ("甲: {forms: []}", "甲.forms is empty"),
        ("甲: {forms: 月}", "2 to 12 Chinese characters"),
        ("甲: {form: 甲乙}", "did you mean forms"),
        ("甲: {forms: 甲乙, mood: 高兴}", "should be one of 喜悦"),
        ("甲: {forms: 甲乙}\n甲: {forms: 丙丁}", "line 2: 甲 is set twice"),
        ("- {name: 甲, forms: 甲乙}", "key: value"),
    ],
)
def test_a_mistake_names_the_file_and_the_cause(text, message):
    with pytest.raises(InputError, match=f"own.yaml.*{re.escape(message)}"):
        check_files(save(text))


def test_a_missing_file_is_the_users_mistake():
    with pytest.raises(InputError, match=r"cannot read none\.yaml"):
        check_files(["none.yaml"])
