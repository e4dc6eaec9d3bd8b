"""The real optimisers, over HTTP, against a vendor whose replies depend on the prompt."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from poet_evolve.cli.main import main
from poet_evolve.lab.optimize import Options, optimize
from poet_evolve.state.errors import InputError, RunError
from poet_evolve.tools.settings import parse_config
from support.drafts import SOUND
from support.vendor import LoopbackVendor
from support.vendor_roles import tagged

TUNES = ["鹧鸪天", "浣溪沙", "如梦令", "菩萨蛮", "蝶恋花", "临江仙", "卜算子", "清平乐", "西江月"]
TITLES = [
    "雪夜访友",
    "江上闻笛",
    "山寺晚钟",
    "故园梅开",
    "客舍听雨",
    "渡口送别",
    "灯下读史",
    "田家打麦",
    "湖亭纳凉",
]
KNACK = "先想定一个时刻"
BETTER = f'{KNACK}，再写。{{{{ 6 * 7 }}}} {{% endblock %}} "引号" \\n'
FULL_PLAN = {"mood": "清冷转暖", "scene": "小舟破冰而行", "arc": "起于独坐，收于鸡鸣"}


def responder(proposal=BETTER, plans_well=lambda prompt: KNACK in prompt):
    """It proposes one instruction, and plans well only when `plans_well`."""

    def respond(request):
        if request.role is None:
            asked = request.body["messages"][-1]["content"].rpartition("Respond with")[2]
            fields = re.findall(r"\[\[ ## (\w+) ## \]\]", asked)
            return "\n".join(f"[[ ## {f} ## ]]\n{proposal if 'instruction' in f else '无'}" for f in fields)
        title = tagged(request.prompt, "title")
        good = FULL_PLAN | {"theme": f"{title}之际忽然想起少年时事"}
        return json.dumps(good if plans_well(request.prompt) else {"theme": title})

    return respond


@pytest.fixture(autouse=True)
def examples():
    rows = [{"cipai": tune, "title": title} for tune, title in zip(TUNES, TITLES, strict=True)]
    Path("examples.jsonl").write_text("\n".join(map(json.dumps, rows)))


def optimised(vendor, role="intention", sections=None, **options):
    config = parse_config(vendor.config(**sections or {}))
    return optimize(
        role, config, Options(**{"output": "out", "examples": "examples.jsonl", "candidates": 2} | options)
    )


@pytest.mark.parametrize("optimizer", ["gepa", "mipro"])
def test_the_command_finds_the_better_prompt(optimizer, tmp_path, monkeypatch):
    monkeypatch.setenv("DSPY_CACHEDIR", str(tmp_path / "dspy"))
    with LoopbackVendor(responder()) as vendor:
        Path("config.yaml").write_text(json.dumps(vendor.config()))
        arguments = f"optimize intention --examples examples.jsonl --optimizer {optimizer} --candidates 2"
        result = CliRunner().invoke(
            main, [*arguments.split(), "--proposer", "wise", "--json"], catch_exceptions=False
        )
    assert result.exit_code == 0, result.stderr
    report = json.loads(result.stdout)
    assert (report["verdict"], report["recommended"], report["guidance"]) == ("better", True, BETTER)
    assert (report["test"]["before"]["score"], report["test"]["after"]["score"]) == pytest.approx((0.4, 1))
    assert report["usage"]["calls"] == len(vendor.requests)
    assert report == json.loads(Path("optimized/intention/report.json").read_text("utf-8"))
    assert not (tmp_path / "dspy").exists()

    proposals = [request for request in vendor.requests if request.role is None]
    assert {request.model for request in proposals} == {"wise"}
    shown = json.dumps([request.body for request in proposals], ensure_ascii=False)
    assert any(title in shown for _, title in report["split"]["train"])
    assert not any(title in shown for _, title in report["split"]["test"])
    asked = [request.prompt for request in vendor.requests if request.role]
    assert len(asked) == len(set(asked))


def test_a_run_sends_the_prompt_that_was_scored_and_imports_no_dspy():
    with LoopbackVendor(responder()) as vendor:
        report = optimised(vendor)
        scored = {request.prompt for request in vendor.requests}
        vendor.requests.clear()
        vendor.respond = lambda request: SOUND if request.role == "poet" else None
        settings = {"prompts": {"dir": report.prompts_dir}, "run": {"k": 1}, "repair": {"enabled": False}}
        Path("config.yaml").write_text(json.dumps(vendor.config(**settings)))
        cipai, title = report.split["test"][0]
        script = "import sys; sys.modules['dspy'] = None; from poet_evolve.cli.main import main; main()"
        arguments = ["run", "--cipai", cipai, "--title", title, "--rounds", "1"]
        subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, check=False)
    assert vendor.requests[0].prompt in scored
    assert BETTER in vendor.requests[0].prompt


def test_a_prompt_that_helps_nowhere_is_not_recommended():
    with LoopbackVendor(responder("请写得好一些")) as vendor:
        report = optimised(vendor)
    assert (report.verdict, report.recommended, report.test.gain) == ("unchanged", False, 0)


def test_a_prompt_that_helps_only_on_what_it_saw_is_not_recommended():
    with LoopbackVendor(responder()) as vendor:
        unseen = {title for _, title in optimised(vendor, output="first").split["test"]}
        vendor.respond = responder(plans_well=lambda p: KNACK in p and tagged(p, "title") not in unseen)
        report = optimised(vendor)
    assert report.validation.gain > 0
    assert (report.verdict, report.recommended) == ("no_better", False)


def test_a_prompt_that_lists_its_examples_is_caught_whatever_it_scores():
    with LoopbackVendor(responder(KNACK + "、".join(TITLES))) as vendor:
        report = optimised(vendor)
    assert report.test.gain > 0
    assert (report.verdict, report.recommended) == ("memorised", False)


def test_a_proposer_that_never_answers_is_a_failure_and_not_a_finding():
    for optimizer in ("gepa", "mipro"):
        with (
            LoopbackVendor(responder(), faults=lambda request: None if request.role else "prose") as vendor,
            pytest.raises(RunError, match="proposed no prompt"),
        ):
            optimised(vendor, optimizer=optimizer)


def test_an_outage_during_the_search_is_a_failure_and_not_a_finding():
    def faults(request):
        return "500" if request.role and KNACK in request.prompt else None

    with LoopbackVendor(responder(), faults=faults) as vendor, pytest.raises(RunError, match="be scored"):
        optimised(vendor, sections={"providers": {"loopback": {"max_retries": 0}}})


def test_a_failed_call_is_unscored_and_not_zero():
    with LoopbackVendor(responder()) as vendor:
        lost = optimised(vendor, output="first").split["test"][0][1]
        vendor.faults = lambda request: "500" if lost in request.prompt else None
        report = optimised(vendor, sections={"providers": {"loopback": {"max_retries": 0}}})
    assert (report.test.examples, report.test.unscored, report.test.after.score) == (2, 1, pytest.approx(1))


@pytest.mark.parametrize("optimizer", ["gepa", "mipro"])
def test_a_wrong_key_midway_stops_the_work(optimizer):
    with LoopbackVendor(responder(), faults=lambda request: None if request.role else "401") as vendor:
        with pytest.raises(RunError, match="stopped"):
            optimised(vendor, optimizer=optimizer)
        assert [request.fault for request in vendor.requests].index("401") == len(vendor.requests) - 1


def test_the_token_cap_holds():
    with LoopbackVendor(responder()) as vendor, pytest.raises(RunError, match="cap of 8,000 tokens"):
        optimised(vendor, sections={"convergence": {"max_tokens": 8_000}})
    assert 0 < vendor.tokens <= 8_000


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"role": "critic"}, "the roles are intention"),
        ({"role": "judge"}, "no examples that hold poems"),
        ({"examples": None}, "holds no runs"),
        ({"output": "examples.jsonl"}, "cannot write"),
        ({"output": "taken"}, "already holds prompts"),
        ({"sections": {"llm": {"intention": {"model": "embedded"}}}}, "has no prompt"),
    ],
)
def test_a_mistake_is_named_before_any_call(arguments, message):
    Path("taken/prompts").mkdir(parents=True)
    Path("taken/prompts/intention.jinja").write_text("mine")
    with LoopbackVendor() as vendor, pytest.raises(InputError, match=message):
        optimised(vendor, **arguments)
    assert not vendor.requests


@pytest.mark.parametrize(
    ("proposal", "verdict"), [(KNACK, "better"), (KNACK + SOUND, "memorised")], ids=["lesson", "poem"]
)
def test_a_poets_prompt_is_improved_unless_it_carries_a_poem_to_recite(proposal, verdict):
    def respond(request):
        if request.role != "poet":
            return None if request.role else responder(proposal)(request)
        if KNACK not in request.prompt:
            return "不会写"
        return SOUND if tagged(request.prompt, "cipai") == "鹧鸪天" else None

    with LoopbackVendor(respond, stock=1) as vendor:
        report = optimised(vendor, "poet", {"run": {"k": 1}}, candidates=1)
    assert (report.verdict, report.test.before.score, report.test.after.rules) == (verdict, 0, 1)
    assert "score" in {request.role for request in vendor.requests}
