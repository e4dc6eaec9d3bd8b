import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from poet_evolve.state.brief import Brief
from poet_evolve.state.config import RepairSettings
from poet_evolve.state.errors import BudgetError, InputError, ModelError, ReplyError, VendorError
from poet_evolve.state.poem import LineEdit
from poet_evolve.tools.originality import copied_runs
from poet_evolve.tools.prosody.characters import hanzi
from poet_evolve.tools.repair import compose, form_of
from poet_evolve.tools.roles import Call
from support.poems import HUANXISHA, OWN_LINES, own

WRONG_TONE = own(line2="孤棹载酒趁微明")
WRONG_RHYME = own(line3="隔林犬吠两三家")
SHORT_LINE = own(line5="瓦炉茶熟客迎")
HALF = "。".join(line[:3] for line in OWN_LINES)


class Scripted:
    """A poet or reviser that gives, or raises, each answer in turn and then repeats the last."""

    name = "scripted"

    def __init__(self, *answers):
        self.answers, self.asked, self.keys = answers, [], []

    def answer(self, question, call):
        answer = self.answers[min(len(self.asked), len(self.answers) - 1)]
        self.asked.append(question)
        self.keys.append(call.key)
        if isinstance(answer, Exception):
            raise answer
        return answer

    def write(self, brief, call, feedback=""):
        return self.answer(feedback, call)

    def revise(self, brief, lines, suggestions, call):
        return [LineEdit(line=line, text=text) for line, text in self.answer(suggestions, call).items()]


def composed(poet, reviser=None, cipai="浣溪沙", **options):
    brief = Brief(cipai=cipai, title="雪夜访友")
    return compose(brief, poet, reviser or Scripted({}), RepairSettings(**options), Call())


def record(poem):
    return [(edit.line, edit.by, edit.accepted) for edit in poem.edits]


def test_a_clean_draft_costs_one_call():
    poet, reviser = Scripted(f"好的：\n\n**浣溪沙·雪夜访友**\n\n{own()}\n\n注：押第十一部。"), Scripted({})
    poem = composed(poet, reviser)
    assert (len(poet.asked), reviser.asked) == (1, [])
    assert (poem.form.text, poem.form.conforms, poem.edits, poem.rewrites) == (own(), True, [], 0)


@pytest.mark.parametrize(("draft", "line"), [(WRONG_TONE, 2), (WRONG_RHYME, 3), (SHORT_LINE, 5)])
def test_a_good_edit_is_applied_and_the_draft_is_kept(draft, line):
    reviser = Scripted({line: OWN_LINES[line - 1] + "。"})
    poem = composed(Scripted(draft), reviser)
    assert (poem.form.text, record(poem), len(reviser.asked)) == (own(), [(line, "scripted", True)], 1)
    assert (poem.draft.text, poem.draft.conforms) == (draft, False)


def test_the_reviser_is_told_the_pattern_the_rhyme_words_and_what_to_keep():
    reviser = Scripted({})
    composed(Scripted(WRONG_RHYME), reviser)
    (suggestion,) = reviser.asked[0]
    assert (suggestion.dimension, suggestion.target) == ("rhyme", "第3句")
    for help_ in ("7字", "仄平平」", "第十一部", "情", "隔林犬吠两三□"):
        assert help_ in suggestion.edit


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        ({2: "孤舟载酒趁微光"}, "押韵反而更差"),
        ({2: "孤舟载酒微明"}, "句式"),
        ({2: "孤艇载酒趁微明"}, "毛病仍在"),
        ({2: "寒山一带见秋晴" * 9}, "更差"),
        ({2: "多情却似总无情"}, "前人的成句"),
        ({4: "竹屋灯残人未睡"}, "原本合律"),
    ],
)
def test_a_bad_edit_is_rejected_and_the_search_takes_over(edit, reason):
    poem = composed(Scripted(WRONG_TONE), Scripted(edit), model_tries=1)
    assert record(poem) == [(*edit, "scripted", False), (2, "search", True)]
    assert reason in poem.edits[0].reason
    assert poem.form.conforms
    assert poem.form.text == own(line2=poem.edits[1].after)


def test_one_bad_edit_does_not_lose_a_good_one_and_the_next_try_hears_why():
    reviser = Scripted({2: "孤舟载酒趁微光", 5: OWN_LINES[4], 99: "多余"}, {2: OWN_LINES[1]})
    poet = Scripted(own(line2="孤棹载酒趁微明", line5="瓦炉茶熟客迎"))
    poem = composed(poet, reviser)
    assert record(poem) == [(2, "scripted", False), (5, "scripted", True), (2, "scripted", True)]
    assert "「孤舟载酒趁微光」不行" in reviser.asked[1][0].edit
    assert len({*poet.keys, *reviser.keys}) == 3


def test_a_refrain_is_reworded_together_with_its_source():
    draft = "雪夜小舟轻放，岸上疏灯相望。叩户故人惊，笑指瓮头新酿。{0}，{0}，月在老梅枝上。"
    poem = composed(Scripted(draft.format("高歌")), Scripted({5: "低唱", 6: "低唱"}), "如梦令")
    assert record(poem) == [(5, "scripted", True), (6, "scripted", True)]
    assert poem.form.conforms


@pytest.mark.parametrize(
    ("answer", "tries", "calls"),
    [
        ({}, 0, 0),
        ({}, 3, 3),
        (ReplyError("no JSON"), 3, 3),
        (ModelError("down"), 3, 1),
        (BudgetError("cap"), 3, 1),
    ],
)
def test_tries_are_bounded_and_a_failing_reviser_does_not_lose_the_draft(answer, tries, calls):
    reviser = Scripted(answer)
    poem = composed(Scripted(WRONG_TONE), reviser, model_tries=tries)
    assert (len(reviser.asked), poem.form.conforms, poem.rewrites) == (calls, True, 0)
    assert [edit.by for edit in poem.edits if edit.accepted] == ["search"]


def test_a_wrong_key_stops_the_work():
    with pytest.raises(VendorError):
        composed(Scripted(WRONG_TONE), Scripted(VendorError("wrong key")))


@pytest.mark.parametrize(
    ("draft", "told"),
    [(HUANXISHA, "一曲新词酒一杯"), (HALF, "少4字"), ("看" * 42, "不成词"), ("I cannot.", "不是一首词")],
)
def test_a_draft_past_mending_is_written_again_with_no_call_to_the_reviser(draft, told):
    poet, reviser = Scripted(draft, own()), Scripted({})
    poem = composed(poet, reviser)
    assert (poem.form.text, poem.rewrites, poem.copied, reviser.asked) == (own(), 1, [], [])
    assert told in poet.asked[1]
    assert len(set(poet.keys)) == 2


@pytest.mark.parametrize(
    "draft",
    [
        HALF,
        "。".join(line[:4] for line in OWN_LINES),
        "风清月冷山深雪。玉碎花飞水断梦。古寺钟声塞外草。孤村野店江南春。落叶寒蝉旧日酒。小院梧桐昨夜雨。",
    ],
    ids=["three sevenths", "four sevenths", "every tone wrong"],
)
def test_the_search_never_writes_over_a_third_of_a_poem(draft):
    poet = Scripted(draft)
    poem = composed(poet)
    assert (hanzi(poem.form.text), poem.form.conforms) == (hanzi(draft), False)
    assert (poem.edits, poem.rewrites, len(poet.asked)) == ([], 2, 3)


def test_a_poet_who_only_recites_stays_marked():
    poem = composed(Scripted(own(line4="无可奈何花落去")))
    assert (poem.copied, poem.rewrites) == (["无可奈何花落去"], 2)


def test_a_failed_rewrite_keeps_the_earlier_draft_but_a_failed_first_draft_is_an_error():
    assert hanzi(composed(Scripted(HALF, ModelError("down"))).form.text) == hanzi(HALF)
    with pytest.raises(ModelError):
        composed(Scripted(ModelError("down")))


def test_the_best_of_several_failures_is_kept():
    poem = composed(Scripted("No.", HALF, HUANXISHA))
    assert (hanzi(poem.form.text), poem.copied) == (hanzi(HALF), [])


@pytest.mark.parametrize("draft", [WRONG_TONE, HUANXISHA, "No."])
def test_with_repair_off_the_draft_stands(draft):
    poet, reviser = Scripted(draft), Scripted({})
    poem = composed(poet, reviser, enabled=False)
    assert poem.form == poem.draft == form_of(draft, "浣溪沙", "cilin")
    assert (len(poet.asked), reviser.asked, bool(poem.copied)) == (1, [], draft == HUANXISHA)


@pytest.mark.parametrize(
    "reply",
    [
        "",
        " \n",
        "Sorry.",
        "\ud800\0",
        "a" * 2**20,
        "春" * 350_000,
        "春风，\n" * 100_000,
        "春风又绿，" * 499,
        "□" * 42,
    ],
    ids=range(9),
)
def test_any_reply_gives_a_faulty_form_of_bounded_size(reply):
    form = form_of(reply, "浣溪沙", "cilin")
    assert not form.conforms
    assert form.faults
    assert len(json.dumps(form.to_json(), ensure_ascii=False).encode()) < 40_000


def test_a_wrong_tune_is_the_users_mistake_not_the_models():
    with pytest.raises(InputError):
        form_of(own(), "不是词牌", "cilin")


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 6), st.text("花月山水", max_size=2)), max_size=4))
def test_the_accepted_edits_account_for_every_change(damage):
    lines = list(OWN_LINES)
    for row, at, text in damage:
        lines[row] = lines[row][:at] + text + lines[row][at + 1 :]
    poem = composed(Scripted("。".join(lines)))
    replayed = [hanzi(line) for stanza in poem.draft.stanzas for line in stanza]
    for edit in poem.edits:
        assert replayed[edit.line - 1] == edit.before
        replayed[edit.line - 1] = edit.after
    assert "".join(replayed) == hanzi(poem.form.text)
    assert form_of(poem.form.text, "浣溪沙", "cilin").conforms
    assert copied_runs(poem.form.text) == []
