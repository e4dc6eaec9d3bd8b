"""The induction of tunes, on small made-up corpora."""

import importlib
import random
from pathlib import Path

import pytest

from poet_evolve.tools.prosody import check
from poet_evolve.tools.prosody.tunes import read_catalogue

WORDS = {"平": "春花山秋风江城楼波舟", "仄": "雪月水雨白色酒草梦客", "A": "天年烟前边", "B": "香光凉霜黄"}
FORM = "中仄平平仄，平平中仄A。中平平仄仄，中仄仄平A。" * 2


@pytest.fixture
def induce(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "scripts")
    build = importlib.import_module("build_tunes")
    poem = importlib.import_module("corpus").Poem

    def run(*groups):
        chance = random.Random(0)
        poems = [
            poem("", name, (written(form, chance),)) for name, form, count in groups for _ in range(count)
        ]
        build.write(*build.induce([(each.name, build.sample(each)) for each in poems]), tmp_path)
        return read_catalogue(tmp_path)

    return run


def written(form, chance):
    return "".join(chance.choice(WORDS.get(chance.choice("平仄") if c == "中" else c, c)) for c in form)


def forms(catalogue, name="试调"):
    return [catalogue.template(entry) for entry in catalogue.named(name)]


def test_tones_rhymes_and_like_halves_are_learned(induce):
    (form,) = forms(induce(("试调", FORM, 60)))
    assert [line.tones for line in form.lines] == ["中仄平平仄", "平平中仄平", "中平平仄仄", "中仄仄平平"] * 2
    assert [line.rhyme for line in form.lines] == [None, 1] * 4
    assert (form.poems, form.stanza_lines, form.lines[0].oblique_poems[1]) == (60, (4, 4), 60)


def test_a_change_of_rhyme_is_a_variant_of_its_own(induce):
    changing = FORM[:24] + FORM[24:].replace("A", "B")
    first, second = forms(induce(("试调", FORM, 40), ("试调", changing, 6)))
    assert (len(first.grid.rhyme_sets), len(second.grid.rhyme_sets), second.poems) == (1, 2, 6)


@pytest.mark.parametrize(("poems", "variants"), [(5, 2), (40, 1)])
def test_a_form_seen_once_counts_only_in_a_tune_of_few_poems(induce, poems, variants):
    assert len(forms(induce(("试调", FORM, poems), ("试调", FORM[1:], 1)))) == variants


def test_two_poems_fix_only_the_tones_of_the_rhymes(induce):
    catalogue = induce(("试调", FORM, 2))
    result = check(
        written(FORM.replace("中仄平平仄", "中平仄仄平", 1), random.Random(1)), "试调", cipu=catalogue
    )
    assert result.advice
    assert not [fault for fault in result.faults if fault.kind == "tone"]


def test_the_corpus_names_its_aliases(induce):
    catalogue = induce(("试调", FORM, 3), ("别名・试调", FORM, 2))
    assert [(form.cipai, form.poems) for form in forms(catalogue, "别名")] == [("试调", 5)]
