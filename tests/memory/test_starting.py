import json

import pytest

from poet_evolve.state.config import Config
from poet_evolve.state.errors import InputError
from poet_evolve.state.memory import LIST_NAMES, Memory
from poet_evolve.tools.memory import cold_start, parse_memory, read_memory, rhyme_guidance


def config(**sections):
    return Config.model_validate(sections)


@pytest.mark.parametrize(
    ("cipai", "length", "rhyme"),
    [
        ("鹧鸪天", "小令", "平韵"),
        ("菩萨蛮", "小令", "换韵"),
        ("西江月", "小令", "同部平仄通叶"),
        ("蝶恋花", "中调", "仄韵"),
        ("沁园春", "长调", "平韵"),
    ],
)
def test_the_first_memory_suits_the_kind_of_tune(cipai, length, rhyme):
    on_length, on_rhyme = cold_start(cipai, Config()).inspirations
    assert on_length.text.startswith(length) and on_rhyme.text.startswith(rhyme)
    assert on_length.scope == cipai


def test_v1_starts_empty_unless_rhyme_memory_is_on():
    assert cold_start("鹧鸪天", config(prompts={"profile": "v1"})) == Memory()
    memory = cold_start("鹧鸪天", config(prompts={"profile": "v1"}, rhyme_memory={"enabled": True}))
    assert [entry.text for entry in memory.rhyme_lessons] == rhyme_guidance("鹧鸪天", "cilin")


def test_rhyme_guidance_names_the_sets_and_the_book():
    *sets, change, book = rhyme_guidance("菩萨蛮", "xinyun")
    assert sets == [
        "第1、2句同押一部仄韵",
        "第3、4句同押一部平韵",
        "第5、6句同押一部仄韵",
        "第7、8句同押一部平韵",
    ]
    assert "另选" in change and "中华新韵" in book


def test_a_lasting_poets_own_lessons_come_before_the_first_ones():
    poet = parse_memory(
        {"version": 7, "inspirations": ["以动衬静", {"text": "过片宜对仗", "scope": "浣溪沙"}]}
    )
    memory = cold_start(
        "鹧鸪天", config(memory_settings={"max_inspirations": 2, "max_avoid_patterns": 0}), poet
    )
    assert [entry.text[:4] for entry in memory.inspirations] == ["小令只写", "以动衬静"]
    assert (memory.version, memory.avoid_patterns) == (7, [])


@pytest.mark.parametrize("cipai", ["鹧鸪天", "菩萨蛮", "沁园春"])
def test_starting_twice_adds_nothing(cipai):
    settings = config(rhyme_memory={"enabled": True})
    memory = cold_start(cipai, settings)
    assert cold_start(cipai, settings, memory) == memory


def saved(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "memory.yaml"
    path.write_text(text, encoding)
    return path


@pytest.mark.parametrize("wrapper", [None, {"round": 2, "patch": {}, "patch_raw": ""}, {"name": "易安"}])
def test_what_a_run_wrote_reads_back_the_same(tmp_path, wrapper):
    memory = cold_start("鹧鸪天", Config())
    data = wrapper | {"memory": memory.to_json()} if wrapper else memory.to_json()
    assert read_memory(saved(tmp_path, json.dumps(data))) == memory


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_lists_of_plain_strings(tmp_path, encoding):
    text = "inspirations:\n  - 结句宜含蓄，以景结情\n  -\n  - 结句宜含蓄，以景结情。\nbad_cases:\n"
    memory = read_memory(saved(tmp_path, text, encoding))
    assert [entry.text for name in LIST_NAMES for entry in memory.entries(name)] == ["结句宜含蓄，以景结情"]


def test_an_entry_copied_with_its_id_and_edited_is_a_new_entry():
    memory = parse_memory({"inspirations": [{"id": "x", "text": text} for text in ("以动衬静", "虚实相生")]})
    assert len({entry.id for entry in memory.inspirations}) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("inspiration: [以动衬静]", "unknown key 'inspiration'.*inspirations"),
        ("inspirations: [{text: 以动衬静, scop: general}]", "unknown key 'scop' in entry 1"),
        ("inspirations: 以动衬静", "must be a list"),
        ("inspirations: [{结句: 含蓄}]", "quote a string"),
        ("inspirations: [{text: 以动衬静, round: soon}]", "entry 1 of inspirations: round"),
        ("inspirations: [{text: 以动衬静, scope: 鹧古天}]", "scope.*鹧鸪天"),
        ('good_phrases: ["从别后\\n忆相逢"]', "single line"),
        ("version: new", "whole number"),
        ("memory: {version: 1}\nbad_cases: []", "inside memory"),
        ("memory: []", "expected a memory"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=f"memory.yaml.*{message}"):
        read_memory(saved(tmp_path, text))
