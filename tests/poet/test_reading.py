import random

import pytest

from poet_evolve.state.brief import Brief
from poet_evolve.state.memory import Entry, Memory
from poet_evolve.tools.embedded.advice import advice_from
from poet_evolve.tools.embedded.planner import EmbeddedPlanner, default_intention
from poet_evolve.tools.embedded.subjects import subjects
from poet_evolve.tools.embedded.theme import theme_of
from poet_evolve.tools.prosody.rhyme_books import UNKNOWN, rhyme_book
from poet_evolve.tools.roles import Call


def advice(name, text):
    return advice_from(Memory(**{name: [Entry(id="1", text=text)]}))


@pytest.mark.parametrize(
    ("text", "banned"),
    [
        ("少用「东风」，它曾使句子生硬", ["东风"]),
        ("避免使用东风", ["东风"]),
        ("避免使用東風", ["东风"]),
        ("东风", ["东风"]),
        ("avoid 东风", ["东风"]),
        ('不要写"东风"', ["东风"]),
        ("不要再用东风这个词了", ["东风"]),
        ("东风用得太多", ["东风"]),
        ("避免东风、杨柳和明月等套语", ["东风", "杨柳", "明月"]),
        ("避免东风，杨柳", ["东风", "杨柳"]),
        ("别写离别", ["离别"]),
        ("少用愁字", ["愁"]),
        ("少用「东风」，改用「西风」", ["东风"]),
        ("用「西风」代替「东风」", ["东风"]),
        ("不要把一层意思说两遍", []),
        ("不要照搬前人成句，化用须改换字面", []),
    ],
)
def test_what_an_avoided_pattern_bans(text, banned):
    assert advice("avoid_patterns", text).banned == banned


def test_an_entry_is_read_by_its_wording_as_well_as_its_list():
    assert advice("revision_checks", "避免使用东风").banned == ["东风"]
    assert advice("avoid_patterns", "少用「东风」，改用「西风」").favoured == ["西风"]
    assert advice("inspirations", "多写芭蕉、梧桐").favoured == ["芭蕉", "梧桐"]
    assert advice("inspirations", "小令只写一时一境，结句留有余味").favoured == []
    assert advice("rhyme_lessons", "不要用「杯」作韵脚，改用「楼」").no_rhymes == "杯"


@pytest.mark.parametrize(
    ("title", "season", "mood"),
    [
        ("雪夜访友", "冬", "喜"),
        ("春雪", "春", ""),
        ("秋日送别", "秋", "愁"),
        ("荷塘", "夏", ""),
        ("中秋想家", "秋", "愁"),
    ],
)
def test_a_title_sets_the_season_and_mood(title, season, mood):
    theme = theme_of(title, random.Random(0))
    assert (theme.season, theme.mood) == (season, mood)


def test_every_word_of_the_subjects_has_known_tones():
    words = {word for subject in subjects().values() for word in (*subject.images, *subject.feelings)}
    assert sorted(word for word in words if UNKNOWN in rhyme_book().tones(word)) == []


def test_the_planner_follows_the_users_wish():
    plan = EmbeddedPlanner().plan(Brief(cipai="浣溪沙", title="江上"), "写冬天的孤独，不要用大江", Call())
    assert (plan.source, plan.season, plan.mood) == ("embedded", "冬", "惆怅")
    assert "大江" not in plan.scene


def test_the_fallback_plan_says_why_it_was_needed():
    plan = default_intention("中秋", "望月", "no reply")
    assert (plan.source, plan.error, plan.seed, plan.season) == ("fallback", "no reply", "望月", "秋")
