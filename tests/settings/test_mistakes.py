import contextlib
import traceback
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from poet_evolve.state.errors import InputError
from poet_evolve.tools.settings import load_config
from poet_evolve.tools.settings.mapping import parse_yaml

BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
ZEROS = "{informativeness: 0, aesthetic: 0, structure: 0, tonal: 0, rhyme: 0}"


def refusal(text="", overrides=()):
    Path("config.yaml").write_text(text, encoding="utf-8")
    with pytest.raises(InputError) as caught:
        load_config(None, overrides)
    assert "\n" not in str(caught.value)
    return caught.value


MISTAKES = [
    ("run: {judge_mod: absolute}", "run.judge_mod is not a setting; did you mean judge_mode? Allowed: cipai"),
    ("rounds: 3", "did you mean run.rounds?"),
    ("llm: {judges: [{modle: a}]}", "llm.judges.0.modle is not a setting; did you mean model?"),
    ("providers: {a: {baseurl: x}}", "did you mean base_url?"),
    ("run: {k: 33}", "run.k should be less than or equal to 32"),
    ("run: {k: many}", "run.k should be a whole number"),
    ("run: {k: true}", "run.k should be"),
    ("run: {judge_mode: best}", "run.judge_mode should be 'relative' or 'absolute'"),
    ("run: {rhyme_weight: nan}", "run.rhyme_weight should be a finite number"),
    ("llm: {poet: gpt-5.1}", "llm.poet should be a section of `key: value` settings. Allowed: provider_ref"),
    ("llm: {poet: {extra_body: {stream: true}}}", "llm.poet.extra_body may not set stream"),
    ("providers: {vendor_a: }\nllm: {poet: {provider_ref: vendor_b}}", "did you mean vendor_a?"),
    ("providers: {a: {base_url: api.example.com}}", "providers.a.base_url should be an address"),
    (f"convergence: {{weights: {ZEROS}}}", "at least one dimension"),
    ("convergence: {weights: {tone: 2}}", "convergence.weights.tone should be 'informativeness'"),
    ("run:\n  k: 2\n  k: 3", "line 3: k is set twice"),
    ("run:\n\tk: 2", "line 2: a tab"),
    ("run:\n  k：2", "line 2: a full-width colon"),
    ("run：\n  k: 2", "line 1: a full-width colon"),
    ("run:\n  seed: 1\n  k：2\n  rounds: 2", "line 3: a full-width colon"),
    ("run:\n\u3000k: 2", "line 2: a full-width or no-break space"),
    ("run:\n  k:\xa02", "line 2: a full-width or no-break space after the colon"),
    ("```yaml\nrun: {k: 2}\n```", "line 1: a Markdown fence"),
    ("run:\n  k:2", "line 2: no space after the colon"),
    ("run: {k: 2\nllm:", "not valid YAML"),
    ("- run", "should hold `key: value` settings"),
    ("run: !!python/object/apply:os.getcwd []", "tags are not allowed"),
    ("run:\n  cipai: 鹧鸪天\n  title: 雪夜\x01访友\n  judge_mode: absolute\n", "control character"),
    (BOMB, "aliases expanded"),
    ("a: &a [*a]", "32 levels"),
    ("a: " + "[" * 200_000, "32 levels"),
    ("#" * (2 << 20), "over the limit of 1 MB"),
]


@pytest.mark.parametrize(("text", "message"), MISTAKES, ids=[message for _, message in MISTAKES])
def test_a_mistake_is_named(text, message):
    assert message in str(refusal(text))


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("run.k", "should look like run.k=4"),
        ("run..k=1", "should look like run.k=4"),
        ("k=4", "did you mean run.k?"),
        ("llm.judges.2.model=a", "an index from 0 to 0"),
        ("llm.judges=[a", "--set llm.judges: not valid YAML"),
        ("run.k.x=1", "run.k should be"),
        ("run.title=\udcff", "run.title"),
    ],
)
def test_a_bad_override_is_named(override, message):
    assert message in str(refusal(overrides=[override]))


@pytest.mark.parametrize(
    "key", ["sk-Zq81xT3mQ", "AIzaSyD4f_Zq81xT3mQ-b7Yw0pLk", "gsk_Zq81xT3mQb7Yw0pLkZq81xT"]
)
@pytest.mark.parametrize(
    "line",
    [
        "api_key: '{}",
        "api_key: {}: x",
        "api_key: *{}",
        "api_key: !{} x",
        "api_key: !!int {}",
        "api_key: [{}]",
        "api_key：{}",
        "{{api_key:{}}}",
        "{{api_key, {}}}",
        "apikey: {}",
        "api_key_env: {}",
        "base_url: {}",
        "base_url: https://me:{}@example.com",
        "base_url: https://example.com/v1?key={}",
        "timeout: {}",
    ],
)
def test_no_message_shows_a_key(line, key):
    error = refusal(f"providers:\n  a:\n    {line.format(key)}\n")
    assert "Zq81" not in "".join(traceback.format_exception(error, limit=0))


def test_no_message_shows_a_key_from_an_override():
    for override in ("providers.a.api_key:abc.Zq81", "sk-Zq81xT3mQ", "llm.poet.provider_ref=sk-Zq81xT3mQ"):
        assert "Zq81" not in str(refusal(overrides=[override]))


@given(st.text("ak1 \n\r\t:：-[]{},&*!#|>'\"?%<\u2028\ufeff", max_size=40))
def test_any_text_is_read_or_refused(text):
    with contextlib.suppress(InputError):
        parse_yaml(text, "file")


WORDS = st.text("abc雪夜 ", min_size=1)
LEAVES = st.none() | st.booleans() | st.integers(-99, 99) | WORDS


@given(st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(WORDS, inner), max_leaves=12))
def test_what_yaml_writes_is_read_back(data):
    assert parse_yaml(yaml.safe_dump(data, allow_unicode=True), "file") == data
