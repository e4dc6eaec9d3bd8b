import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from poet_evolve.state.brief import Brief, Intention, LastPoem, PoolAllusion
from poet_evolve.state.memory import Entry, Memory
from poet_evolve.tools.embedded.poet import EmbeddedPoet
from poet_evolve.tools.originality import copied_runs, variety
from poet_evolve.tools.prosody import check, check_against, writing_template
from poet_evolve.tools.prosody.characters import hanzi
from poet_evolve.tools.prosody.rhyme_books import BOOKS
from poet_evolve.tools.roles import Call

# A liking is a tendency, and one poem can turn on the last bit of a float: count over seeds.
SEEDS = range(6)


def write(cipai="浣溪沙", title="春日游园", seed=0, **brief):
    return EmbeddedPoet().write(Brief(cipai=cipai, title=title, **brief), Call(run_seed=seed))


def memory(**lists):
    return Memory(**{name: [Entry(id=text, text=text) for text in texts] for name, texts in lists.items()})


def poems_with(pattern, *form, **brief):
    return sum(bool(re.search(pattern, write(*form, seed=seed, **brief))) for seed in SEEDS)


def clauses(poem):
    return re.findall(r"\w+", poem)


@pytest.mark.parametrize("book", BOOKS)
@pytest.mark.parametrize("cipai", ["如梦令", "调笑令", "忆秦娥", "菩萨蛮", "西江月", "满江红"])
def test_refrains_changed_rhymes_and_pauses_conform_in_every_book(cipai, book):
    poem = write(cipai, rhyme_book=book)
    assert check_against(poem, writing_template(cipai), book, strict=True).faults == []
    assert copied_runs(poem) == []


@pytest.mark.parametrize("title", ["Monday", "🙂", "龘靐", "雪夜訪友", "_ 「」 (", "春夏秋冬" * 50])
def test_any_title_gets_a_poem(title):
    assert check(write("忆江南", title), "忆江南", strict=True).conforms


def test_seeds_give_different_poems_and_threads_the_same_ones():
    alone = [write(seed=seed) for seed in SEEDS]
    assert len(set(alone)) == len(SEEDS) and variety(alone) > 0.75
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda seed: write(seed=seed), SEEDS)) == alone


def test_another_process_writes_the_same_poem():
    code = (
        "from poet_evolve.tools.embedded.poet import Brief, Call, EmbeddedPoet;"
        "print(EmbeddedPoet().write(Brief(cipai='浣溪沙', title='春日游园'), Call()))"
    )
    environ = os.environ | {"PYTHONHASHSEED": "7", "PYTHONUTF8": "1"}
    other = subprocess.run([sys.executable, "-c", code], env=environ, capture_output=True, encoding="utf-8")
    assert other.stdout.strip() == write()


@pytest.mark.parametrize(
    ("title", "telling"),
    [("咏梅", "梅|暗香|疏影"), ("给妈妈的信", "慈母|针线|萱草"), ("火箭升空", "星河|九天|乘槎")],
)
def test_the_poem_is_on_its_title(title, telling):
    assert poems_with(telling, "鹧鸪天", title) >= 5


def test_it_keeps_to_the_planned_season_and_hardly_repeats_a_character():
    for seed in range(3):
        poem = hanzi(write("蝶恋花", "江上", seed, intention=Intention(theme="江上", season="深秋")))
        assert not re.search("春|东风|莺|桃花", poem)
        assert len(set(poem)) >= 0.9 * len(poem)


def test_it_uses_the_pool_of_allusions():
    pool = [PoolAllusion(name=forms[0], forms=forms) for forms in (["访戴", "剡溪"], ["剪烛", "西窗烛"])]
    both = "(?s)(?=.*(访戴|剡溪))(?=.*(剪烛|西窗烛))"
    assert poems_with(both, "鹧鸪天", "雪夜", allusions=pool) >= 5
    assert poems_with(both, "鹧鸪天", "雪夜") == 0


def test_avoided_words_and_bad_lines_go_away():
    before = clauses(write())
    words = [clause[:2] for clause in before[:3]]
    avoided = [f"少用「{words[0]}」", f"避免使用{words[1]}", words[2], "不要用“风”字"]
    after = hanzi(write(memory=memory(avoid_patterns=avoided, bad_cases=before[3:])))
    assert [word for word in (*words, "风", *before[3:]) if word in after] == []


def test_a_rhyme_lesson_changes_the_rhymes():
    rhymes = re.findall("(.)。", write())
    after = write(memory=memory(rhyme_lessons=[f"「{char}」曾作韵脚而不协" for char in rhymes]))
    assert set(re.findall("(.)。", after)).isdisjoint(rhymes)


def test_an_inspiration_and_a_good_phrase_bring_their_words_but_not_the_line():
    assert poems_with("画桥|罗幕|轻烟") <= 1
    assert poems_with("画桥", memory=memory(inspirations=["「画桥」入句有味"])) >= 5
    assert poems_with("罗幕|轻烟", memory=memory(good_phrases=["罗幕轻烟"])) >= 5
    assert poems_with("罗幕轻烟", memory=memory(good_phrases=["罗幕轻烟"])) == 0


def test_last_rounds_lines_are_not_written_again():
    last = LastPoem(text=write(), structure_ok=True, tonal_score=1, rhyme_score=1)
    assert set(clauses(write(last_poem=last))).isdisjoint(clauses(last.text))
