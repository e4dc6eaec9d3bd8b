import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from poet_evolve.lab.report import charts, verse
from poet_evolve.lab.report.lessons import Lessons
from poet_evolve.state.memory import Entry, Memory
from poet_evolve.tools.repair import form_of
from support.drafts import OFF_TONE, SOUND

# 李白
PUSA_MAN = (
    "平林漠漠烟如织。寒山一带伤心碧。暝色入高楼。有人楼上愁。玉阶空伫立。宿鸟归飞急。何处是归程。长亭更短亭。"
)


def form(text, cipai="鹧鸪天"):
    return form_of(text, cipai).to_json()


def spans(stanzas):
    return [span for stanza in stanzas for line in stanza for span in line]


def test_each_rhyme_set_has_its_sign_and_a_colour_unlike_the_last():
    rhymes = [
        span
        for span in spans(verse.scanned(form(PUSA_MAN, "菩萨蛮"), "菩萨蛮", "cilin"))
        if "rhyme" in span.marks
    ]
    assert "".join(span.text + span.sign for span in rhymes) == "织▲碧▲楼△愁△立▲急▲程△亭△"
    assert "".join(span.marks[-1] for span in rhymes) == "00112200"


def test_the_sign_is_the_characters_own_tone_and_an_off_rhyme_is_no_rhyme():
    text = OFF_TONE.replace("竹门虚", "竹门开")
    found = {span.text: span[1:] for span in spans(verse.scanned(form(text), "鹧鸪天", "cilin"))}
    assert (found["破"], found["开"]) == (("fault", "●"), ("fault", "○"))


def test_a_line_of_the_wrong_length_is_marked_whole():
    marked = spans(verse.marked(form(SOUND.replace("披衣一笑", "披衣笑"))))
    assert [span.text for span in marked if span.marks] == ["披衣笑问何如"]


def test_every_use_of_an_allusion_is_marked_and_so_is_the_users_own():
    uses = [{"name": "雪夜访戴", "form": "访戴"}, {"name": "自家典故", "form": "地炉"}]
    poem = form(SOUND.replace("冻笔", "访戴").replace("篷压", "剡棹")) | {"allusions": uses}
    assert [span.text for span in spans(verse.marked(poem)) if "allusion" in span.marks] == [
        "访戴",
        "剡棹",
        "地炉",
    ]


@given(st.integers(0, len(SOUND)), st.integers(0, len(SOUND)), st.text("雪□𠮷，。、\n<a ", max_size=12))
def test_marks_never_change_a_poem(start, length, inserted):
    damaged = form(SOUND[:start] + inserted + SOUND[start + length :])
    for stanzas in (verse.scanned(damaged, "鹧鸪天", "cilin"), verse.marked(damaged, form(SOUND))):
        assert "".join(span.text for span in spans(stanzas)) == damaged["text"].replace("\n", "")


def memory(*texts):
    return Memory(revision_checks=[Entry(id=text[0], text=text, round=7) for text in texts]).to_json()


def test_a_lesson_is_dated_by_this_run_whatever_its_entry_says():
    poems = [
        form(SOUND) | {"id": f"r1c{n}", "draft": form(text)} for n, text in enumerate((SOUND, OFF_TONE), 1)
    ]
    lessons = Lessons()
    [brought] = lessons.follow(memory("旧的"), 0).added
    [learned] = lessons.follow(memory("旧的", "第3句须合平仄"), 1, poems).added
    change = lessons.follow(memory("旧话新说", "第3句须合平仄"), 1)
    assert (brought.learned, brought.since, brought.until) == (False, 0, 1)
    assert (learned.learned, learned.since, learned.witnesses) == (True, 1, ["r1c2"])
    assert change.removed == lessons.dropped == [brought]
    assert [lesson.entry["text"] for lesson in change.added] == ["旧话新说"]


@pytest.mark.parametrize(
    "values", [{1: None}, {1: 0}, {1: None, 2: 0.0}, {1: 3, 2: None, 3: -9}, dict.fromkeys(range(1, 1001), 1)]
)
def test_any_series_can_be_drawn(values):
    svg = charts.by_round(values, charts.around_zero(values.values()))
    assert svg.startswith("<svg") and "<script" not in svg and "nan" not in svg
    if len(values) <= charts.MOST_DOTS:
        assert svg.count("<circle") == sum(value is not None for value in values.values())


def test_the_chart_library_leaves_the_import_system_sound():
    assert all(hasattr(finder, "find_spec") for finder in sys.meta_path)
