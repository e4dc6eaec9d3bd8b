import json
import re

import pytest

from poet_evolve.state.brief import Brief, Intention, LastPoem, PoolAllusion
from poet_evolve.state.config import Config
from poet_evolve.state.errors import ReplyError
from poet_evolve.state.memory import LIST_NAMES, Addition, Entry, Memory
from poet_evolve.state.poem import LineEdit
from poet_evolve.tools.chat_roles import ChatMemoryEditor, ChatPlanner, ChatPoet, ChatReviser
from poet_evolve.tools.chat_roles.rhyme_offers import rhyme_offers
from poet_evolve.tools.critic import Suggestion
from poet_evolve.tools.prosody import describe, tune_names, writing_template
from poet_evolve.tools.prosody.rhyme_books import BOOKS, rhyme_book
from poet_evolve.tools.roles import Call
from support.rounds import POEM, candidate, evidence, fault, form
from support.scripted import Scripted

BRIEF = Brief(cipai="鹧鸪天", title="雪夜访友")
LESSON = "结句以景收情，不作议论"


def writing_prompt(brief=BRIEF, feedback="", key="call", **settings):
    model = Scripted(POEM)
    ChatPoet(model, Config.model_validate(settings)).write(brief, Call(key), feedback)
    return model.prompt


def memory_of(count, text="条"):
    lists = {
        name: [Entry(id=f"{name}{n}", text=f"{name}{text}") for n in range(count)] for name in LIST_NAMES
    }
    return Memory(**lists)


def propose(model, brief=BRIEF, round=None):
    return ChatMemoryEditor(model, Config()).propose(brief, round or evidence(), Call())


@pytest.mark.parametrize("profile", ["v1", "v2"])
def test_the_writing_prompt_holds_the_whole_brief(profile):
    brief = BRIEF.model_copy(
        update={
            "memory": memory_of(1),
            "intention": Intention(theme="乘兴而行", seed="要写到小舟", rhyme_guidance=["一韵到底"]),
            "allusions": [PoolAllusion(name="雪夜访戴", forms=["访戴"], source="世说新语")],
            "last_poem": LastPoem(text=POEM, structure_ok=True, tonal_score=0.875, rhyme_score=1),
        }
    )
    prompt = writing_prompt(brief, "少了一句", prompts={"profile": profile})
    shared = [
        describe(writing_template("鹧鸪天")),
        "雪夜访友",
        "「访戴」",
        "世说新语",
        POEM,
        "88%",
        "少了一句",
        "背诵",
    ]
    assert [part for part in (*shared, *(f"{name}条" for name in LIST_NAMES)) if part not in prompt] == []
    assert {part in prompt for part in ("硬约束", "意图要点", "乘兴而行", "要写到小舟", "一韵到底")} == {
        profile == "v2"
    }


def test_parts_that_are_not_given_leave_no_trace():
    assert not re.search("None|<memory>|<allusions>|<intention>|<last_poem>|<feedback>", writing_prompt())


def test_the_settings_bound_the_intention_and_the_pool():
    pool = [PoolAllusion(name=f"典{n}", forms=[f"甲{n}", f"乙{n}"]) for n in range(5)]
    brief = BRIEF.model_copy(update={"intention": Intention(theme="雪" * 500), "allusions": pool})
    prompt = writing_prompt(
        brief,
        prompts={"intention": {"max_chars": 40}},
        memory_settings={"prompt_allusion_items": 2, "prompt_allusion_forms_per_item": 1},
    )
    assert len(re.search("<intention>\n(.*)\n</intention>", prompt, re.DOTALL)[1]) == 40
    assert re.findall(r"[甲乙]\d", prompt) == ["甲0", "甲1"]


def test_the_prompt_is_no_longer_than_its_caps_allow():
    full, overfull = (BRIEF.model_copy(update={"memory": memory_of(n, "长" * n * 20)}) for n in (20, 100))
    assert writing_prompt(overfull) == writing_prompt(full)


def test_a_rule_for_another_tune_is_not_shown():
    rules = [Entry(id=tune, text=f"{tune}的规则", scope=tune) for tune in ("鹧鸪天", "如梦令")]
    prompt = writing_prompt(BRIEF.model_copy(update={"memory": Memory(inspirations=rules)}))
    assert re.findall(r"\w+的规则", prompt) == ["鹧鸪天的规则"]


def test_a_call_always_gets_the_same_prompt_and_its_siblings_other_rhymes():
    assert (
        writing_prompt(key="1/write/1") == writing_prompt(key="1/write/1") != writing_prompt(key="1/write/2")
    )


@pytest.mark.parametrize("name", BOOKS)
def test_the_rhymes_offered_are_right_for_the_tune(name):
    book = rhyme_book(name)
    for cipai in tune_names()[:30]:
        template = writing_template(cipai)
        offers = rhyme_offers(template, book, seed=1)
        needed = {
            line.tones[-1] for line in template.lines if line.rhyme is not None and not line.rhyme_optional
        }
        assert {offer["tone"] for offer in offers} >= needed - {"中"}
        for offer in offers:
            readings = {reading[:2] for word in offer["words"] for reading in book.readings(word)}
            assert readings == {(offer["tone"], offer["group"])}


@pytest.mark.parametrize(
    "reply",
    [
        f"\n{POEM}\n",
        {"title": "雪夜访友", "poem": POEM},
        {"result": {"stanzas": POEM.split("\n")}},
        {"poem": {"上阕": POEM.split("\n")[0], "下阕": POEM.split("\n")[1]}},
        f"好的：\n```json\n{json.dumps({'text': POEM})}\n```",
    ],
)
def test_the_poem_is_taken_out_of_json(reply):
    assert ChatPoet(Scripted(reply), Config()).write(BRIEF, Call()) == POEM


def test_only_a_reply_with_no_poem_is_sent_back():
    faulty = POEM[3:]
    model = Scripted("抱歉，我无法完成这个请求。", faulty)
    assert ChatPoet(model, Config()).write(BRIEF, Call()) == faulty
    assert len(model.asked) == 2
    with pytest.raises(ReplyError, match="55"):
        ChatPoet(Scripted("Here is a poem about snow. " * 9), Config()).write(BRIEF, Call())


def test_the_planner_keeps_the_wish_and_cannot_set_other_fields():
    plan = {
        "theme": "乘兴而行",
        "mood": ["清冷", "欣然"],
        "season": None,
        "source": "fallback",
        "seed": "别的",
    }
    model = Scripted({"theme": "主旨"}, {"intention": plan})
    intention = ChatPlanner(model, Config()).plan(BRIEF, "要写到小舟", Call())
    assert intention == Intention(theme="乘兴而行", mood="清冷；欣然", seed="要写到小舟")
    assert "要写到小舟" in model.prompt


def test_the_reviser_must_edit_a_named_line():
    model = Scripted({"edits": [{"line": 1, "text": "别处"}]}, [{"line": "第2句", "text": "「新句」。"}])
    suggestions = [Suggestion("tonal", "第2句", "末字须平")]
    edits = ChatReviser(model, Config()).revise(BRIEF, ["首句", "旧句"], suggestions, Call())
    assert edits == [LineEdit(line=2, text="新句")]
    assert "2. 旧句" in model.prompt
    assert "末字须平" in model.prompt


def test_the_editor_sees_the_drafts_faults_the_reasons_and_the_entry_ids():
    draft = form(POEM.replace("玉钟", "玉盏"), [fault("rhyme", 1) | {"message": "「盏」出韵"}])
    round = evidence(candidate(draft=draft, reasons=["结句有味"]), candidate("r1c2"))
    model = Scripted({})
    propose(model, BRIEF.model_copy(update={"memory": memory_of(1)}), round)
    memory, shown = (
        json.loads(re.search(f"<{tag}>\n(.*)\n", model.prompt)[1]) for tag in ("memory", "evidence")
    )
    first, second = shown["candidates"]
    assert memory["bad_cases"] == [{"id": "bad_cases0", "text": "bad_cases条"}]
    assert (first["selected"], second["selected"]) == (True, False)
    assert (first["draft"], first["reasons"]) == (draft.text, ["结句有味"])
    assert first["draft_faults"] == [{"kind": "rhyme", "line": 1, "message": "「盏」出韵"}]


def test_a_patch_is_read_as_models_write_it():
    fields = {
        "add_inspirations": LESSON,
        "add_revision_checks": [{"text": "过片须换意", "scope": "鹧鸪天", "evidence": None}],
        "add_bad_cases": None,
        "remove_good_phrases": [{"id": "g1"}, 7],
        "notes": "无",
    }
    patch = propose(Scripted({"patch": fields})).patch
    assert patch.model_dump(exclude_defaults=True).keys() == fields.keys() - {"add_bad_cases", "notes"}
    assert patch.add_inspirations == [Addition(text=LESSON)]
    assert patch.add_revision_checks == [Addition(text="过片须换意", scope="tune")]
    assert patch.remove_good_phrases == ["g1", "7"]


@pytest.mark.parametrize(
    "reply", [{}, {"patch": {}}, {"add_inspirations": [LESSON], "add_good_phrases": [POEM]}]
)
def test_an_empty_patch_or_one_bad_entry_costs_no_further_call(reply):
    model = Scripted(reply)
    propose(model)
    assert len(model.asked) == 1


def test_a_known_lesson_costs_no_further_call():
    model = Scripted({"add_inspirations": [LESSON]})
    propose(model, BRIEF.model_copy(update={"memory": Memory(inspirations=[Entry(id="i1", text=LESSON)])}))
    assert len(model.asked) == 1


@pytest.mark.parametrize(
    "reply",
    [
        "无可奉告",
        {"inspirations": [LESSON]},
        {"add_good_phrases": [POEM], "add_inspirations": ["雪夜访友宜写舟"]},
    ],
)
def test_an_unreadable_or_wholly_refused_patch_is_sent_back(reply):
    model = Scripted(reply, {"add_inspirations": [LESSON]})
    proposal = propose(model)
    assert proposal.patch.add_inspirations == [Addition(text=LESSON)]
    assert LESSON in proposal.raw
    assert len(model.asked) == 2


def test_half_a_character_in_a_reply_does_not_reach_the_run():
    intention = ChatPlanner(Scripted('{"theme": "乘兴\\ud83d而行"}'), Config()).plan(BRIEF, "", Call())
    assert intention.theme == "乘兴?而行"
