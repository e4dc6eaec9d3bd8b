"""The pages as Chromium shows them."""

import json
import shlex
import shutil
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from poet_evolve.tools.storage.archive import Archive
from support.reports import MARKUP, lengthen
from support.runs import cli_json, read, rows

OPEN_ALL = "document.querySelectorAll('details').forEach(each => each.open = true)"
BROKEN_LINKS = "[...document.links].map(a => a.hash).filter(id => !document.getElementById(id.slice(1)))"
OVERFLOW = "document.documentElement.scrollWidth - innerWidth"


def texts(page, selector):
    return [" ".join(text.split()) for text in page.locator(selector).all_text_contents()]


@pytest.mark.parametrize(
    "subject", ["chat", "replayed", "分支", "rough", "no-key", "no-round", "stillborn", None]
)
def test_every_page_fits_a_phone_keeps_text_as_text_and_has_no_dead_link(visit, samples, subject):
    page = visit(subject or samples.experiment)
    page.set_viewport_size({"width": 320, "height": 640})
    page.evaluate(OPEN_ALL)
    assert page.evaluate(OVERFLOW) == 0
    assert page.evaluate(BROKEN_LINKS) == []
    assert page.locator("img").count() == 0
    assert MARKUP in page.inner_text("main")


def test_the_best_ci_has_its_tones_and_rhymes_over_it(visit, samples):
    page = visit("chat")
    best = read(samples.out_dir / "chat", "best.json")
    assert page.title() == f"鹧鸪天·雪夜{MARKUP} · poet-evolve"
    assert "".join(texts(page, ".scanned p:first-child span:first-child rt")) == "●●○○●●△"
    assert [ruby[0] for ruby in texts(page, ".scanned .rhyme-0")] == list("书居疏虚如锄")
    ruby, sign = (page.locator(f".scanned {tag}").first.bounding_box() for tag in ("ruby", "rt"))
    assert sign["y"] < ruby["y"]
    page.evaluate("getSelection().selectAllChildren(document.querySelector('.scanned'))")
    assert page.evaluate("getSelection().toString()").split() == best["text"].split()


def test_a_draft_stands_against_its_repair(visit, samples):
    page = visit("chat")
    assert texts(page, "#r1c1 .draft mark.fault") == texts(page, "#r1c1 .draft mark.changed") == ["破"]
    assert texts(page, "#r1c1 > .poem mark.changed") == ["敲"]
    for reason in rows(samples.out_dir / "chat")[0]["selected"]["reasons"]:
        assert reason in texts(page, "#r1c1 > .remarks li")
    assert texts(page, "#r2c1 .allusion") == ["访戴"]
    assert not texts(page, "#r2c1 .draft")


def test_a_panel_is_quoted_judge_by_judge_and_failures_are_told(visit):
    page = visit("rough")
    assert [text.split()[0] for text in texts(page, ".selected > .remarks small")] == ["first", "second"]
    failures = [text.partition(":")[0] for text in texts(page, "#round-1 > .bad")]
    assert failures == ["A draft failed", "Judge refuser failed"]


def test_an_allusion_is_explained(visit, own_copy):
    with closing(Archive(own_copy)) as archive:
        head = archive.runs.get("chat")["head"]
        poem = archive.runs.body(head - 1)["round"]["selected"]
        archive.runs.append("final", {}, archive.runs.state(head) | {"top": [poem]})
    page = visit("chat", own_copy)
    assert "".join(ruby[0] for ruby in texts(page, ".scanned .allusion")) == "访戴"
    [note] = texts(page, ".allusion-note")
    assert all(words in note for words in ("雪夜访戴", "世说新语", "王子猷"))


def test_a_rule_leads_to_the_draft_behind_it(visit):
    page = visit("chat")
    link = page.locator("#memory li", has_text="第3句的平仄须逐字核对").get_by_role("link", name="r1c1")
    for _ in range(2):
        page.evaluate("document.getElementById('round-1').open = false")
        link.click()
        page.locator("#r1c1 .draft").wait_for()
    assert page.evaluate("document.getElementById('r1c1').getBoundingClientRect().top") < 100


def test_charts_and_rows_follow_the_trace(visit, samples):
    page = visit("分支")
    trace = rows(samples.out_dir / "分支", "trace.jsonl")
    for name in trace[0]["scores"]:
        dots = page.locator(f"#plot-{name} .serie-0 circle")
        first, second = (float(dot.get_attribute("cy")) for dot in dots.all())
        assert (first > second) == (trace[0]["scores"][name] < trace[1]["scores"][name])
        assert page.locator(f"#plot-{name} .serie-1 circle").count() == (name in trace[1]["regressions"])
    shown = [float(text.replace("−", "-")) for text in texts(page, "#round-2 > summary i")]
    assert shown == pytest.approx([*trace[1]["scores"].values(), trace[1]["margin"]], abs=0.051)
    assert page.locator("#round-2 article").count() == 2
    assert "as fixed" in page.inner_text("#stop")


def test_a_branch_shows_its_family_and_what_it_changed(visit):
    page = visit("分支")
    assert texts(page, ".tree b") == ["chat", "replayed", "分支", "stillborn"]
    assert texts(page, ".tree [aria-current] b") == ["分支"]
    assert "run.k 1 → 2" in texts(page, ".turn")[0]
    assert "kept from chat" in texts(page, "#round-1")[0]
    assert "kept from" not in texts(page, "#round-2")[0]


def test_the_branch_command_survives_a_shell_and_works(visit, samples, own_copy):
    command = visit("分支").text_content("#round-1 .command")
    echoed = subprocess.run(["sh", "-c", f"printf '%s\\n' {command}"], capture_output=True, check=True)
    assert echoed.stdout.decode().splitlines()[1:] == [
        "branch",
        "分支",
        "--round",
        "1",
        "--out-dir",
        str(samples.out_dir),
    ]
    words = shlex.split(visit("分支", own_copy).text_content("#round-1 .command"))
    assert cli_json(*words[1:], "--rounds", 1, "--mock")["rounds"] == 1


def test_the_bill_adds_up_and_a_replay_pays_nothing(visit, samples):
    run = cli_json("show", "chat", "--out-dir", samples.out_dir)
    paid = [str(run["calls"]), f"{run['tokens']:,}", f"${run['cost']:.4f}"]
    page = visit("chat")
    assert texts(page, ".figures dd")[:3] == paid
    roles = [text.split()[0] for text in texts(page, "#cost tbody th")]
    assert roles == ["intention", "poet", "reviser", "judge", "memory"]
    page = visit("replayed")
    assert texts(page, ".figures dd")[:3] == ["0", "0", "$0.0000"]
    assert texts(page, "#cost tfoot td")[0] == paid[0]


@pytest.mark.parametrize(("run_id", "rounds"), [("no-key", 0), ("no-round", 0), ("stillborn", 1)])
def test_a_failed_run_says_why_and_how_to_go_on(visit, run_id, rounds):
    page = visit(run_id)
    assert "401" in page.inner_text("#status")
    assert page.inner_text("#status .command").startswith(f"poet-evolve resume {run_id} ")
    assert page.locator(".round").count() == page.locator(".scanned").count() == rounds


def test_a_long_run_keeps_every_round(visit, own_copy):
    with closing(Archive(own_copy)) as archive:
        lengthen(archive, "chat", "long", 60)
    page = visit("long", own_copy)
    assert page.locator(".round").count() == 60
    page.goto(f"{page.url}#r57c1")
    page.locator("#r57c1").wait_for()


def test_an_experiment_draws_its_intervals_to_scale(visit, samples):
    folder = shutil.copytree(samples.experiment, Path("moved").absolute())
    summary = read(folder, "summary.json")
    summary["comparisons"][0] |= {
        "label": MARKUP,
        "difference": 0.5,
        "interval": [0, 2],
        "crossed_interval": [-1, 2],
    }
    summary["comparisons"].append(
        summary["comparisons"][0] | dict.fromkeys(("difference", "interval", "crossed_interval"))
    )
    summary["arms"][0]["arm"] = MARKUP
    summary["cells"][0] |= {"status": "failed", "error": MARKUP, "text": None}
    (folder / "summary.json").write_text(json.dumps(summary))
    page = visit(folder)
    assert texts(page, ".finding figcaption") == ["+0.50 +0.00 to +2.00"]
    outer, inner, dot = page.evaluate(
        "[...document.querySelectorAll('.series path, .series circle')].map(each => each.getBBox())"
        ".map(box => [box.x, box.width])"
    )
    assert inner[1] / outer[1] == pytest.approx(2 / 3, abs=0.01)
    assert (dot[0] + dot[1] / 2 - inner[0]) / inner[1] == pytest.approx(0.25, abs=0.01)
    assert texts(page, "#arms tbody th") == [MARKUP, "plain"]
    assert texts(page, "#poems .bad") == [f"Failed: {MARKUP}"]
    words = shlex.split(texts(page, "#poems .command")[0])
    assert Path(cli_json(*words[1:])["path"]).parent.parent == folder
