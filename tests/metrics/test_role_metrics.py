from dataclasses import replace

import pytest

from poet_evolve.state.brief import Brief, Intention
from poet_evolve.state.config import Config
from poet_evolve.state.memory import Addition, Patch, Proposal
from poet_evolve.state.poem import LineEdit
from poet_evolve.state.verdict import Verdict
from poet_evolve.tools.chat_roles import ChatJudge
from poet_evolve.tools.metrics import Grade, LayeredMetric, intention, judge, memory, poet, reviser
from poet_evolve.tools.repair import form_of
from poet_evolve.tools.roles import Call
from support.drafts import OFF_TONE, SOUND
from support.rounds import POEM, candidate, evidence
from support.scripted import Scripted

BRIEF = Brief(cipai="鹧鸪天", title="冬夜访友")


def test_the_layers_are_weighted_and_a_broken_rule_zeroes_what_it_is_told_to():
    metric = LayeredMetric([lambda case, output: output], lambda *_: Grade(0.5, "half"), lambda *_: Grade(1))
    assert metric(None, None).score == pytest.approx(0.8)
    assert (metric(None, "broken").score, metric(None, "broken").feedback) == (0, "broken")
    lenient = replace(metric, broken_rule_zeroes="layer")(None, "broken")
    assert (lenient.score, lenient.feedback) == (pytest.approx(0.4), "broken\nhalf")
    assert replace(metric, weights=(0, 2, 0))(None, None).score == 0.5


@pytest.mark.parametrize("value", [-0.1, 1.1, float("nan")])
def test_a_grade_out_of_range_is_refused(value):
    with pytest.raises(ValueError, match="from 0 to 1"):
        Grade(value)


def test_an_intention_earns_nothing_by_repeating_its_title():
    def score(**parts):
        return intention.METRIC(intention.IntentionCase(brief=BRIEF), Intention(**parts))

    good = {
        "theme": "寒夜寻友的兴致",
        "mood": "清冷转暖",
        "season": "冬",
        "scene": "小舟破冰",
        "arc": "起于独坐",
    }
    assert score(**good).score == pytest.approx(1)
    assert score(**good | {"season": "春"}).answer == 0.5
    assert score(**good | {"theme": "沙场点兵的豪情"}).answer == 0
    assert score(**dict.fromkeys(good, "冬夜访友" * 20)).score == pytest.approx(0.4)
    assert score(theme="snow").score == 0


def test_a_draft_is_scored_on_its_form_and_by_the_judge_unless_it_breaks_a_rule():
    model = Scripted({"informativeness": 4, "aesthetic": 7, "reason": "结句弱"})
    metric, case = poet.poet_metric(ChatJudge(model, Config()), Call()), poet.PoetCase(brief=BRIEF)
    assert [metric(case, draft).score for draft in ("好", SOUND.replace("芋熟", ""), POEM, SOUND * 2)] == [
        0
    ] * 4
    assert "彩袖殷勤" in metric(case, POEM).feedback
    assert not model.asked
    sound, off = metric(case, SOUND), metric(case, OFF_TONE)
    assert (sound.score, sound.feedback) == (pytest.approx(0.9), "结句弱")
    assert off.answer < 2 / 3
    assert "第3句" in off.feedback


def test_the_smallest_edit_that_mends_scores_best():
    case = reviser.case_of(BRIEF, OFF_TONE)

    def score(*edits):
        return reviser.METRIC(case, [LineEdit(line=line, text=text) for line, text in edits]).score

    least = (3, "篙敲薄玉冰初裂")
    assert score(least) > score((3, "孤舟暗渡寒溪窄")) >= score(least, (1, "另写一句")) == pytest.approx(0.8)
    assert score((3, "篙破薄玉冰初裂")) == pytest.approx(0.4)
    assert score((1, "另写一句")) == 0
    assert reviser.case_of(BRIEF, SOUND) is None


def test_a_judge_is_scored_on_its_order_and_on_quoting_the_right_poem():
    case = judge.JudgeCase(cipai="鹧鸪天", title="访友", poems=[SOUND, POEM], tiers=[2, 1])

    def score(ranks=(2, 1), marks=(5, 8), reasons=("「村犬吠」平常", "「从别后」情真")):
        rows = zip(ranks, marks, reasons, strict=True)
        return judge.METRIC(
            case, [Verdict(rank=r, informativeness=m, aesthetic=m, reason=w) for r, m, w in rows]
        )

    assert score().score == pytest.approx(1)
    assert [score(marks=(9, 9)).answer, score((1, 2), (8, 5)).answer, score((1, 1)).score] == [0.5, 0, 0]
    assert score(reasons=("「从别后」情真" * 30, "「从别后」")).quality == 0
    assert score(reasons=("「村犬吠」不如第二首", "「从别后」情真")).quality == 0.5


def test_a_patch_is_scored_on_answering_the_drafts_faults():
    round = evidence(candidate(text=SOUND, draft=form_of(OFF_TONE, "鹧鸪天")))

    def score(*lessons):
        patch = Patch(add_revision_checks=[Addition(text=lesson) for lesson in lessons])
        return memory.METRIC(memory.MemoryCase(brief=BRIEF, evidence=round), Proposal(patch=patch))

    exact = "「破」是仄声，不可放在平声位"
    assert score(exact).score == pytest.approx(1)
    assert score(exact).score > score("注意平仄").score > score("多读书").score > score().score
    assert score(exact, exact, "多读书").score < score(exact).score
    assert score("冬夜访友要注意平仄").score == 0
