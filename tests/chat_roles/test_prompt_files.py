import shutil
from pathlib import Path

import pytest

from poet_evolve.data import DATA_DIR
from poet_evolve.state.brief import Brief
from poet_evolve.state.config import Config
from poet_evolve.state.errors import InputError
from poet_evolve.tools.chat_roles import ChatPoet, check_prompts
from poet_evolve.tools.roles import Call
from support.rounds import POEM
from support.scripted import Scripted

CONFIG = Config.model_validate({"prompts": {"dir": "mine"}})


def save(name, source, encoding="utf-8"):
    Path("mine").mkdir(exist_ok=True)
    Path("mine", name).write_bytes(source.encode(encoding))


def prompt():
    check_prompts(CONFIG)
    model = Scripted(POEM)
    ChatPoet(model, CONFIG).write(Brief(cipai="鹧鸪天", title="雪夜访友"), Call())
    return model.prompt


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_a_file_replaces_the_shipped_one_however_it_was_saved(encoding):
    save("poet.v2.jinja", "请你依照词谱填写一首新词，\r\n题目是{{ title }}。\r\n", encoding)
    save(".DS_Store", "")
    assert prompt() == "请你依照词谱填写一首新词，\n题目是雪夜访友。"


def test_a_file_may_change_only_the_guidance_and_an_edit_takes_effect():
    for style in ("豪放", "婉约"):
        save(
            "poet.v2.jinja",
            f'{{% extends "shipped/poet.v2.jinja" %}}{{% block guidance %}}{style}{{% endblock %}}',
        )
        assert style in prompt()
    assert "硬约束" in prompt()
    assert "深谙声律" not in prompt()


def test_a_copy_of_the_shipped_folder_changes_nothing():
    shutil.copytree(DATA_DIR / "prompts", "mine")
    model = Scripted(POEM)
    ChatPoet(model, Config()).write(Brief(cipai="鹧鸪天", title="雪夜访友"), Call())
    assert prompt() == model.prompt


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        ("poet.v2.jinja.txt", "词", "use one of poet.v2.jinja"),
        ("poet.v2.jinja", "词\n{% if title %}", "poet.v2.jinja, line 2"),
        ("poet.v1.jinja", "{{ titel }}", "'titel' is undefined"),
        ("poet.v2.jinja", "词{% if last_poem %}{{ last_poem.txt }}{% endif %}", "txt"),
        ("poet.v2.jinja", "{{ last_poem.text }}", "'None' has no attribute"),
        ("poet.v2.jinja", " \n", "empty prompt"),
        ("poet.v2.jinja", '{% extends "poet.v2.jinja" %}', "use shipped/poet.v2.jinja"),
        ("judge.rubric.jinja", "{{ scale }}", "judge.rubric.jinja"),
        ("memory.v2.jinja", "{{ title.__class__.__mro__ }}", "SecurityError"),
        ("reviser.jinja", '{% include "../notes.txt" %}', "TemplateNotFound"),
    ],
)
def test_a_broken_file_is_named_before_any_call(name, source, message):
    save(name, source)
    with pytest.raises(InputError, match=message):
        check_prompts(CONFIG)


def test_a_missing_or_empty_folder_is_a_mistake():
    with pytest.raises(InputError, match="cannot read the folder mine"):
        check_prompts(CONFIG)
    Path("mine").mkdir()
    with pytest.raises(InputError, match="holds no prompt file"):
        check_prompts(CONFIG)


def test_the_manuals_example_adds_to_the_guidance():
    manual = (Path(__file__).parents[2] / "docs" / "prompts-and-optimisation.md").read_text("utf-8")
    save("poet.v2.jinja", manual.partition("```jinja\n")[2].partition("```")[0])
    assert prompt().index("深谙声律") < prompt().index("稼轩") < prompt().index("硬约束")
