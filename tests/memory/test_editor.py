from poet_evolve.state.brief import Brief
from poet_evolve.state.config import MemorySettings
from poet_evolve.state.memory import LIST_NAMES, Memory, Patch
from poet_evolve.tools.embedded.advice import advice_from
from poet_evolve.tools.embedded.editor import EmbeddedMemoryEditor
from poet_evolve.tools.memory import apply_patch, fallback_patch
from poet_evolve.tools.repair import form_of
from poet_evolve.tools.roles import Call
from support.rounds import POEM, candidate, evidence

BRIEF = Brief(cipai="鹧鸪天", title="雪夜访友")


def repaired(id, old, new):
    return candidate(id, draft=form_of(POEM.replace(old, new), "鹧鸪天", "cilin"))


def added(patch):
    return {
        name: [item.text for item in patch.additions(name)] for name in LIST_NAMES if patch.additions(name)
    }


def test_the_fallback_learns_from_the_drafts_commonest_faults_first():
    seen = evidence(
        repaired("r1c1", "殷勤捧", "捧"),
        repaired("r1c2", "杨柳", "杨花"),
        repaired("r1c3", "杨柳", "杨枝"),
        repaired("r1c4", "与君同", "与君归"),
    )
    patch = fallback_patch(BRIEF, seen)
    tone, length = patch.add_revision_checks
    assert tone.text.startswith("第3句的平仄是") and tone.evidence == "4篇初稿中2篇有此病"
    assert length.text.startswith("第1句是7字句")
    assert patch.add_rhyme_lessons[0].text.startswith("「归」")

    memory, rejected = apply_patch(Memory(), patch, BRIEF, seen, MemorySettings())
    assert rejected == []
    memory, _ = apply_patch(memory, Patch(), BRIEF, evidence(seen.candidates[0]), MemorySettings())
    assert [(entry.held, entry.relapses) for entry in memory.revision_checks] == [(1, 0), (0, 1)]


def test_clean_drafts_teach_the_fallback_nothing():
    assert fallback_patch(BRIEF, evidence()) == Patch()


def propose(*candidates, brief=BRIEF):
    return added(EmbeddedMemoryEditor().propose(brief, evidence(*candidates), Call()).patch)


WINNER = candidate(selection_score=4, reasons=["佳句「歌尽桃花扇底风」；弱句「从别后」"])
LOSER = candidate("r1c2", "杨柳凄凉，人不来。", selection_score=3, reasons=["弱句「杨柳凄凉」，造语生硬。"])


def test_the_editor_learns_from_the_best_and_the_weakest_line():
    lessons = propose(WINNER, LOSER)
    assert (lessons["good_phrases"], lessons["bad_cases"]) == (["歌尽桃花扇底风"], ["杨柳凄凉"])
    assert lessons["inspirations"] == ["情境相合时可用「扇底」（所在句评语：佳句）"]
    assert lessons["avoid_patterns"] == ["少用「凄凉」（所在句评语：造语生硬）"]


def test_the_editor_bans_no_word_of_the_title():
    assert "avoid_patterns" not in propose(WINNER, LOSER, brief=Brief(cipai="鹧鸪天", title="凄凉"))


def test_the_editor_praises_no_copied_poem_and_no_line_that_is_not_there():
    assert "good_phrases" not in propose(WINNER.model_copy(update={"copied": ["歌尽桃花扇底风"]}))
    assert propose(candidate(selection_score=4, reasons=["佳句「不在词中的句子」"])) == {}


def test_the_embedded_poet_reads_the_lessons_as_they_are_meant():
    loser = LOSER.model_copy(update={"reasons": ["弱句「杨柳凄凉」，多用熟字熟语。"]})
    winner = WINNER.model_copy(update={"reasons": ["佳句「歌尽桃花扇底风」，用字不落俗套。"]})
    seen = evidence(winner, loser)
    patch = EmbeddedMemoryEditor().propose(BRIEF, seen, Call()).patch
    advice = advice_from(apply_patch(Memory(), patch, BRIEF, seen, MemorySettings())[0])
    assert "凄凉" in advice.banned and "扇底" in advice.favoured
