import pytest
from hypothesis import given
from hypothesis import strategies as st

from poet_evolve.state.brief import Brief
from poet_evolve.state.config import MemorySettings
from poet_evolve.state.memory import LIST_NAMES, Memory, Patch
from poet_evolve.tools.memory import apply_patch, for_tune, merge_lessons
from poet_evolve.tools.memory.guards import MAX_LESSON_CHARS
from support.rounds import POEM, candidate, evidence, fault, form

DEFAULTS = MemorySettings()
SMALL = MemorySettings(**{f"max_{name}": 3 for name in LIST_NAMES})


def patched(memory=None, seen=None, settings=DEFAULTS, cipai="鹧鸪天", **patch):
    brief = Brief(cipai=cipai, title="雪夜访友")
    return apply_patch(memory or Memory(), Patch.model_validate(patch), brief, seen or evidence(), settings)


def learned(*args, **patch):
    return patched(*args, **patch)[0]


def texts(entries):
    return [entry.text for entry in entries]


def test_an_entry_carries_its_id_scope_round_and_evidence():
    additions = [
        {"text": "结句宜\x1b含蓄\n", "evidence": "直说者评价低"},
        {"text": "过片宜对仗", "scope": "tune", "evidence": "候选2写雪夜访友最好"},
        "第三句用虚字领起",
    ]
    memory, rejected = patched(seen=evidence(round=4), add_inspirations=additions)
    assert [(e.text, e.scope, e.round, e.evidence) for e in memory.inspirations] == [
        ("结句宜含蓄", "general", 4, "直说者评价低"),
        ("过片宜对仗", "鹧鸪天", 4, "据评语提炼"),
        ("第三句用虚字领起", "鹧鸪天", 4, "据评语提炼"),
    ]
    assert (memory.version, rejected) == (1, [])
    assert texts(for_tune(memory, "浣溪沙").inspirations) == ["结句宜含蓄"]


def test_removal_is_by_id_or_text():
    memory = learned(add_inspirations=["结句宜含蓄", "过片宜对仗", "起句宜平"])
    memory, rejected = patched(
        memory, remove_inspirations=[memory.inspirations[0].id, "過片宜對仗。", "别的"]
    )
    assert texts(memory.inspirations) == ["起句宜平"]
    assert [(r.field, r.text, r.reason) for r in rejected] == [
        ("remove_inspirations", "别的", "matches no entry")
    ]


@pytest.mark.parametrize(
    ("field", "text", "reason"),
    [
        ("add_good_phrases", "舞低杨柳楼心月\n歌尽桃花扇底风", "single line"),
        ("add_bad_cases", "彩袖殷勤捧玉钟。当年拚却醉颜红。", "single line"),
        ("add_inspirations", POEM, "more than a line"),
        ("add_inspirations", "长" * 121, "longer than 120"),
        ("add_inspirations", " 。 ", "empty"),
        ("add_avoid_patterns", "雪夜访友忌写热闹", "the title"),
        ("add_good_phrases", "人生若只如初见", "copied"),
    ],
)
def test_what_is_refused_is_recorded_with_its_reason(field, text, reason):
    memory, (rejection,) = patched(seen=evidence(candidate(copied=["人生若只如初见"])), **{field: [text]})
    assert memory == Memory(version=1)
    assert rejection.field == field and reason in rejection.reason


@pytest.mark.parametrize(
    ("first", "second", "merges"),
    [
        ("结句宜以景结情，留有余味", "結句应以景结情，留有余味。", True),
        ("第3句写完要逐字核对平仄", "第三句写完要逐字核对平仄", True),
        ("第3句写完要逐字核对平仄", "第5句写完要逐字核对平仄", False),
        ("每句第二字尽量用平声字", "每句第二字尽量用仄声字", False),
        ("少用「东风」，它曾使句子生硬", "少用「西风」，它曾使句子生硬", False),
        ("结句要直接说出心中情感", "结句不要直接说出心中情感", False),
    ],
)
def test_near_duplicates_merge_and_different_rules_do_not(first, second, merges):
    memory, rejected = patched(learned(add_revision_checks=[first]), add_revision_checks=[second])
    assert texts(memory.revision_checks) == ([first] if merges else [first, second])
    assert (memory.revision_checks[0].support, len(rejected)) == (merges, merges)


@pytest.mark.parametrize(
    ("name", "text", "counts"),
    [
        ("revision_checks", "第3句逐字核对平仄", (0, 1)),
        ("revision_checks", "第四句逐字核对平仄", (1, 0)),
        ("revision_checks", "逐句数清字数", (1, 0)),
        ("revision_checks", "读一遍，看有无韵味", (0, 0)),
        ("rhyme_lessons", "第1、2、4句同押一部平韵", (0, 1)),
        ("rhyme_lessons", "「红」不可作韵脚", (0, 1)),
        ("rhyme_lessons", "「风」不可作韵脚", (1, 0)),
        ("avoid_patterns", "少用「杨柳」", (0, 1)),
        ("avoid_patterns", "少用「断肠」", (1, 0)),
        ("bad_cases", "几回魂梦与君同", (0, 1)),
        ("inspirations", "「杨柳」入句有味", (0, 0)),
    ],
)
def test_a_rule_knows_whether_its_fault_came_back_in_a_draft(name, text, counts):
    repaired = candidate(text="已改", draft=form(faults=[fault("tone", 3), fault("rhyme", 2, 7)]))
    (entry,) = learned(learned(**{f"add_{name}": [text]}), evidence(repaired)).entries(name)
    assert (entry.held, entry.relapses) == counts


def test_a_full_list_drops_the_least_useful_and_not_the_oldest():
    memory = learned(add_avoid_patterns=["少用「断肠」", "少用「杨柳」", "少用「无奈」"])
    memory, rejected = patched(memory, settings=SMALL, add_avoid_patterns=["少用「凄凉」"])
    assert texts(memory.avoid_patterns) == ["少用「断肠」", "少用「无奈」", "少用「凄凉」"]
    assert [(r.text, "least useful" in r.reason) for r in rejected] == [("少用「杨柳」", True)]


def test_long_service_does_not_shut_new_lessons_out():
    memory = Memory()
    for word in "甲乙丙丁戊己庚":
        memory = learned(memory, settings=SMALL, add_avoid_patterns=[f"少用「{word}」"])
    assert texts(memory.avoid_patterns) == ["少用「戊」", "少用「己」", "少用「庚」"]


def test_the_memory_is_bounded_at_round_500():
    memory = Memory()
    for round in range(1, 501):
        patch = {f"add_{name}": [f"「{chr(0x4E00 + round)}」" + "字" * (round % 150)] for name in LIST_NAMES}
        memory = learned(memory, evidence(round=round), SMALL, **patch)
    assert memory.version == 500
    assert [len(memory.entries(name)) for name in LIST_NAMES] == [3] * 6
    assert all(len(entry.text) <= MAX_LESSON_CHARS for name in LIST_NAMES for entry in memory.entries(name))


LEAKS = ["雪夜访友", "雪夜訪友", "上一轮", "候选2", "得了8分"]
PIECES = ["结句", "宜含蓄", "第3句", "平仄", "「东风」", "「杨柳」", "押韵", "不要", "\n", "，", *LEAKS]
wording = st.lists(st.sampled_from(PIECES), max_size=3).map("，".join) | st.text(max_size=6)
addition = st.fixed_dictionaries(
    {"text": wording, "scope": st.sampled_from(["general", "tune"]), "evidence": wording}
)
patches = st.fixed_dictionaries(
    {},
    optional={f"add_{name}": st.lists(addition, max_size=5) for name in LIST_NAMES}
    | {f"remove_{name}": st.lists(wording, max_size=2) for name in LIST_NAMES},
)


@given(st.lists(patches, max_size=4), st.integers(0, 3))
def test_no_patch_breaks_a_cap_duplicates_an_id_or_lets_run_context_in(history, cap):
    settings, memory = MemorySettings(**{f"max_{name}": cap for name in LIST_NAMES}), Memory()
    for version, patch in enumerate(history, 1):
        before, untouched = memory, memory.model_copy(deep=True)
        memory = learned(before, settings=settings, **patch)
        entries = [entry for name in LIST_NAMES for entry in memory.entries(name)]
        assert before == untouched and memory.version == version
        assert all(len(memory.entries(name)) <= cap for name in LIST_NAMES)
        assert len({entry.id for entry in entries}) == len(entries)
        assert not any(leak in e.text + e.evidence for e in entries for leak in [*LEAKS, "\n"])


def test_two_runs_that_share_a_poet_lose_none_of_each_others_lessons():
    stored = learned(cipai="浣溪沙", add_inspirations=["结句宜含蓄", "起句宜平", "第4句宜对仗"])
    start = for_tune(stored, "鹧鸪天")
    first = learned(
        start, add_inspirations=["以动衬静", "过片须换意，不可断了意脉"], remove_inspirations=["起句宜平"]
    )
    second = learned(start, add_inspirations=["虚实相生", "过片要换意，不可断了意脉"])
    for run in (first, second):
        stored = merge_lessons(stored, start, run, DEFAULTS)
    assert texts(stored.inspirations) == [
        "结句宜含蓄",
        "第4句宜对仗",
        "以动衬静",
        "过片须换意，不可断了意脉",
        "虚实相生",
    ]


def test_a_full_poet_makes_room_from_old_lessons_and_not_from_the_other_runs():
    stored = start = learned(add_avoid_patterns=["少用「甲」", "少用「乙」", "少用「丙」"])
    for word in "丁戊":
        run = learned(start, settings=SMALL, add_avoid_patterns=[f"少用「{word}」"])
        stored = merge_lessons(stored, start, run, SMALL)
    assert texts(stored.avoid_patterns) == ["少用「丙」", "少用「丁」", "少用「戊」"]


@given(patches, patches, patches)
def test_merging_a_round_twice_is_merging_it_once(past, ours, theirs):
    start = learned(settings=SMALL, **past)
    other = learned(start, settings=SMALL, cipai="浣溪沙", **theirs)
    after = learned(start, settings=SMALL, **ours)
    stored = merge_lessons(start, start, other, SMALL)
    once = merge_lessons(stored, start, after, SMALL)
    assert merge_lessons(once, start, after, SMALL) == once
    for name in LIST_NAMES:
        assert all(entry in once.entries(name) for entry in stored.entries(name) if entry.scope == "浣溪沙")
        assert sum(entry.scope == "general" for entry in once.entries(name)) <= 3
