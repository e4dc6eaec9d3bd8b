import json
from itertools import combinations, product
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from poet_evolve.graph import Workshop
from poet_evolve.lab.optimize.bench import Attempt, Item
from poet_evolve.lab.optimize.examples import from_file, from_runs
from poet_evolve.lab.optimize.guidance import PromptFile
from poet_evolve.lab.optimize.memorising import memorised
from poet_evolve.lab.optimize.report import compare, verdict_on
from poet_evolve.lab.optimize.split import split_tasks
from poet_evolve.lab.optimize.subjects import SUBJECTS
from poet_evolve.state.call import Reply
from poet_evolve.state.config import Config
from poet_evolve.state.errors import InputError
from poet_evolve.tools.chat_roles.prompts import Prompts
from poet_evolve.tools.embedded.judge import EmbeddedJudge
from poet_evolve.tools.metrics import Score
from poet_evolve.tools.roles import Call
from support.drafts import OFF_TONE, SOUND
from support.vendor import LoopbackVendor, Request

ROW = {"cipai": "鹧鸪天", "title": "雪夜访友"}


def read(text):
    Path("rows.jsonl").write_text(text, "utf-8")
    return from_file("rows.jsonl", Config())


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("tasks", "kept"),
    [(list(product("ABCDEFGH", "123456")), 16), (list(zip("ABCDEFG", "1234567", strict=True)), 7)],
)
def test_the_parts_share_no_tune_and_no_title(tasks, kept, seed):
    parts = split_tasks(tasks, seed)
    for one, other in combinations(parts.values(), 2):
        assert not {name for task in one for name in task} & {name for task in other for name in task}
    assert sum(map(len, parts.values())) >= kept
    assert parts == split_tasks(tasks[::-1], seed)


def test_one_title_in_other_spellings_cannot_reach_two_parts():
    spellings = ["雪夜访友", "雪夜訪友", "《雪夜访友》", "雪夜 访友", "雪夜·访友", "雪夜访友。"]
    with pytest.raises(InputError, match="6 tunes and 1 titles"):
        split_tasks(zip("ABCDEF", spellings, strict=True), 0)


def test_many_titles_on_one_tune_cannot_be_split():
    with pytest.raises(InputError, match="1 tunes and 9 titles"):
        split_tasks(product("A", "123456789"), 0)


@given(
    st.lists(
        st.sampled_from(["{{", "}}", "{%", "%}", "{#", "endblock", "raw", '"', "'", "\\", "\n", "n", "𠮷"])
    )
)
def test_a_models_guidance_stays_text(pieces):
    text = f"首{''.join(pieces)}尾"
    file = PromptFile.of(
        Prompts({"reviser.jinja": "前\n{% block guidance %}旧{% endblock %}\n后"}), "reviser.jinja"
    )
    assert file.with_guidance(text).render(file.name, {}) == f"前\n{text}\n后"


def test_an_optimised_or_extended_file_can_be_optimised_again():
    source = (
        '{% extends "shipped/judge.score.jinja" %}'
        '{%- block guidance %}{% block in %}{{ "{% endblock %}" }}{% endblock %}{{ super() }}{% endblock %}'
    )
    variables = {"cipai": "调", "title": "题", "poem": "词"}
    file = PromptFile.of(Prompts({"judge.score.jinja": source}), "judge.score.jinja")
    guidance, material = file.split(variables)
    assert guidance.startswith("{% endblock %}你是")
    assert PromptFile.of(file.with_guidance("新"), file.name).split(variables) == ("新", material)


@pytest.mark.parametrize(
    "source", ["全文", "{% if false %}{% block guidance %}{% endblock %}{% endif %}全文"]
)
def test_a_file_with_no_guidance_to_change_is_a_mistake(source):
    with pytest.raises(InputError, match="block guidance"):
        PromptFile.of(Prompts({"reviser.jinja": source}), "reviser.jinja").split({})


def test_quoting_the_examples_is_memorising_and_one_illustration_is_not():
    titles = ["雪夜访友", "江上闻笛", "春雨"]
    assert memorised("「篙敲薄玉，冰初裂」", "", titles, [SOUND]) == ["篙敲薄玉冰初裂"]
    assert memorised("雪夜访友写舟，江上闻笛写月", "", titles, []) == ["江上闻笛", "雪夜访友"]
    assert memorised("如雪夜访友、春雨，可写「薄玉」", "", titles, [SOUND]) == []
    assert memorised(SOUND, SOUND, titles, [SOUND]) == []


@pytest.mark.parametrize(
    ("gains", "verdict"),
    [
        ({"A": [0.2], "B": [0.25], "C": [0.3]}, "better"),
        ({"A": [0.4] * 50, "B": [0.0], "C": [0.0]}, "within_noise"),
        ({"A": [0.4] * 50}, "within_noise"),
        ({"A": [0.1], "B": [-0.2]}, "no_better"),
    ],
)
def test_a_gain_must_hold_across_tasks(gains, verdict):
    rows = [(Item((task, task), None, ""), gain) for task, values in gains.items() for gain in values]
    before, after = ([Attempt("", Score(0.5 + side * gain, "")) for _, gain in rows] for side in (0, 1))
    assert verdict_on(compare([item for item, _ in rows], before, after), True, []) == verdict


def test_a_json_list_and_lines_give_the_same_examples():
    assert (
        read(json.dumps([ROW, ROW | {"poems": None}], indent=2))
        == read(f"{json.dumps(ROW)}\r\n\r\n" * 2)
        != []
    )


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("{oops", "line 2: "),
        ("7", "line 2: the row"),
        (json.dumps(ROW | {"title": " "}), "line 2: title"),
        (json.dumps(ROW | {"poem": SOUND}), "line 2: poem: .*poems"),
        (json.dumps(ROW | {"cipai": "鹧鸪添"}), "line 2: .*鹧鸪天"),
    ],
)
def test_a_bad_row_is_named(row, message):
    with pytest.raises(InputError, match=message):
        read(f"{json.dumps(ROW)}\n{row}")


def test_a_users_order_is_the_judges_answer_wherever_the_poems_are_shown():
    [example] = read(json.dumps(ROW | {"poems": [SOUND, OFF_TONE]}))
    [question] = SUBJECTS["judge"].questions(example, Config())
    assert question.case.tiers == [int("篙破" in poem) for poem in question.case.poems]
    assert sorted(question.case.tiers) == [0, 1]


def test_a_stored_run_gives_every_role_questions_that_its_metric_scores():
    with LoopbackVendor(lambda request: OFF_TONE if request.role == "poet" else None) as vendor:
        Path("config.yaml").write_text(json.dumps(vendor.config(run={"k": 1}, repair={"model_tries": 1})))
        with Workshop("runs") as workshop:
            workshop.run(**ROW, rounds=2, run_id="one")
    examples, prompts = from_runs("runs"), Prompts({})
    assert [example.brief.memory.version for example in examples] == [0, 1]
    sent = {request.prompt for request in vendor.requests}
    for role, subject in SUBJECTS.items():
        question = next(subject.questions(examples[1], Config()))
        messages = question.opening(prompts)
        # The poet is offered other rhymes, and the judge is set another batch.
        assert (messages[0]["content"] in sent) == (role not in ("poet", "judge"))
        reply = Reply(text=vendor.play(Request({"messages": messages}, {}, 0)))
        assert 0.4 <= subject.metric(EmbeddedJudge(), Call())(question.case, question.read(reply)).score <= 1

    Path("runs/one/rounds.jsonl").write_text("{")
    with pytest.raises(InputError, match="one is damaged"):
        from_runs("runs")
