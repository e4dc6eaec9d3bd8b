import json
import os
from pathlib import Path

import pytest

from poet_evolve.state.config import Config, ModelSettings, Provider
from poet_evolve.tools.settings import config_path, load_config, load_env, merged, parse_config, read_mapping

ROOT = Path(__file__).parents[2]
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "gb18030"]


def save(text, name="config.yaml", encoding="utf-8"):
    path = Path(name)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


def test_each_layer_beats_the_one_before():
    base = {"run": {"k": 2, "seed": 1, "rounds": 4}, "llm": {"judges": [{"model": "a"}, {"model": "b"}]}}
    path = save("run: {k: 5, seed: 2}\nllm:\n", "mine.yaml")
    config = load_config(path, ["run.seed=3", "llm.judges.1.model=c"], base=base)
    assert (config.run.rounds, config.run.k, config.run.seed) == (4, 5, 3)
    assert [judge.model for judge in config.llm.judges] == ["a", "c"]
    assert base["llm"]["judges"][1] == {"model": "b"}
    for mock, expected in ((False, "m"), (True, None)):
        roles = load_config(path, ["llm.poet.model=x"], "m", mock, base).llm.roles()
        assert [role.model for role in roles.values()] == [expected] * 7


def test_which_file_is_read():
    assert config_path(None) is None
    save("run: {k: 4}")
    assert load_config(None).run.k == 4
    save("run: {k: 5}", "other.yaml")
    save("POET_EVOLVE_CONFIG=other.yaml", ".env")
    assert load_config(None).run.k == 5
    assert load_config("config.yaml").run.k == 4
    assert load_config(None, base={}).run.k == 3


def test_another_model_does_not_keep_the_price():
    save("llm:\n  poet: {model: a, price: {input: 1, output: 2}}\n  judge: {price: {input: 3, output: 4}}")
    llm = load_config(None, model="b").llm
    assert (llm.poet.price, llm.judge.price.input) == (None, 3)


def test_a_file_replaces_a_stored_provider_whole():
    base = {"providers": {"a": {"api_key_env": "OLD_KEY", "base_url": "https://old.example/v1"}}}
    path = save("providers: {a: {base_url: 'https://new.example/v1'}}")
    assert load_config(path, base=base).providers["a"].api_key_env is None


@pytest.mark.parametrize("title", ["雪夜: 访友", "#1", "no", "1.10", "007", "a=b", "12:30", "*"])
def test_an_override_keeps_text_as_typed(title):
    assert load_config(None, [f"run.title={title}"]).run.title == title


def test_overrides_take_lists_sections_and_null():
    save("run: {rounds: 3}\nllm:\n  poet: &same {model: a}\n  judge: *same")
    overrides = [
        "run.rounds=null",
        "llm.poet.model=b",
        "llm.judges=[{model: x}]",
        "llm.judges[1].model=y",
        "llm.poet.extra_body.top_p=0.9",
        "kg.enabled = off",
    ]
    config = load_config(None, overrides)
    assert (config.run.rounds, config.llm.judge.model, config.kg.enabled) == (None, "a", False)
    assert [judge.model for judge in config.llm.judges] == ["x", "y"]
    assert config.llm.poet.extra_body == {"top_p": 0.9}


def test_paths_are_relative_to_where_they_were_written(tmp_path):
    path = save("prompts: {dir: mine}\nkg: {files: a.json}", "conf/c.yaml")
    config = load_config(path, ["judge_cache.path=j.db"])
    assert config.prompts.dir == str(tmp_path / "conf/mine")
    assert config.kg.files == [str(tmp_path / "conf/a.json")]
    assert config.judge_cache.path == str(tmp_path / "j.db")


@pytest.mark.parametrize(
    "text", ["", "# nothing", "llm:\nproviders:\nrun:\n  k:\n", "llm:\n  judges:\n  poet:"]
)
def test_blanks_set_nothing(text):
    assert load_config(save(text)) == Config()


@pytest.mark.parametrize("title", ["no", "12:30", "010", "2024-01-01", "love：雪"])
def test_plain_text_stays_text(title):
    assert load_config(save(f"run:\n  title: {title}\n")).run.title == title


def test_merge_keys_block_text_and_tabbed_json():
    text = "llm:\n  poet: &p {model: a, max_tokens: 9}\n  judge: {<<: *p, model: b}\n"
    config = load_config(save(text + "prompts:\n  intention:\n    seed: |\n      mood：冷\n"))
    assert (config.llm.judge.model, config.llm.judge.max_tokens) == ("b", 9)
    assert config.prompts.intention.seed == "mood：冷\n"
    data = {"run": {"title": "雪🌙", "rhyme_weight": 1e-7}}
    assert read_mapping(save(json.dumps(data, indent="\t"), "c.json")) == data


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_the_example_shows_every_key_with_its_default(encoding):
    text = (ROOT / "config.example.yaml").read_text(encoding="utf-8").replace("\n", "\r\n")
    path = save(text, encoding=encoding)
    chosen = {"run": {"cipai": "鹧鸪天", "title": "雪夜访友"}, "providers": {"default": {}}}
    assert load_config(None) == parse_config(chosen)
    shown = read_mapping(path)
    assert {name: set(keys) for name, keys in shown.items() if name != "providers"} == {
        name: set(keys) for name, keys in Config().to_json().items() if name != "providers"
    }
    assert set(shown["providers"]["default"]) == set(Provider.model_fields)
    assert set(shown["llm"]["poet"]) == set(ModelSettings.model_fields)


def test_the_env_example_sets_nothing():
    save((ROOT / ".env.example").read_text(encoding="utf-8"), ".env")
    before = dict(os.environ)
    load_env()
    assert dict(os.environ) == before


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_env_as_people_save_it(encoding):
    os.environ["OPENAI_API_KEY"] = "shell"
    rows = [
        'CHATANY_API_KEY="k#1"',
        "# 我的密钥",
        "export CHATANY_BASE_URL = u # 地址",
        "OPENAI_API_KEY=file",
    ]
    save("\r\n".join(rows), ".env", encoding)
    load_env()
    names = ("CHATANY_API_KEY", "CHATANY_BASE_URL", "OPENAI_API_KEY")
    assert [os.environ[name] for name in names] == ["k#1", "u", "shell"]


def test_a_virtualenv_named_dot_env_is_passed_over():
    Path(".env").mkdir()
    assert load_config(None) == Config()


def test_a_typed_key_survives_layering_in_memory_only():
    config = parse_config({"providers": {"a": {"api_key": "sk-secret"}}})
    again = load_config(None, base=merged(config.to_json_with_keys(), {"run": {"k": 2}}))
    assert again.providers["a"].api_key.get_secret_value() == "sk-secret"
    assert "sk-secret" not in f"{again!r}{again.to_json()}{again.to_json_with_keys()}"
