import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from poet_evolve.graph import Workshop
from poet_evolve.lab.experiment import Experiment
from poet_evolve.state.errors import RunError
from support.drafts import OFF_TONE, SOUND
from support.needs import require
from support.reports import CHROMIUM, MARKUP, chromium
from support.runs import cli_json
from support.vendor import LoopbackVendor

ALLUSIVE = SOUND.replace("冻笔", "访戴")
ROLES = ("poet", "judge", "memory", "intention", "reviser")


@dataclass
class Samples:
    out_dir: Path
    experiment: Path


def respond(request):
    """Each role finds a way to say MARKUP. The poet breaks a tone until the memory names it."""
    if request.role == "poet":
        return ALLUSIVE if "第3句" in request.prompt.split("<memory>")[-1].split("</memory>")[0] else OFF_TONE
    if request.role == "reviser":
        return json.dumps({"edits": [{"line": 3, "text": "篙敲薄玉冰初裂"}]})
    if request.role == "intention":
        return json.dumps(
            {"theme": f"雪夜{MARKUP}", "mood": "清冷", "season": "冬", "scene": "江村", "arc": "由景入情"}
        )
    if request.role == "memory":
        patch = {"add_revision_checks": [{"text": "第3句的平仄须逐字核对", "evidence": "初稿失律"}]}
        return json.dumps(patch | {"add_inspirations": [MARKUP]}, ensure_ascii=False)
    return None


def rough_run(workshop, vendor, model):
    """Every extra is off, one judge of three refuses, and so does one draft; another is no poem."""
    config = vendor.config(
        providers={"loopback": {"max_retries": 0}},
        llm={"judges": [model | {"model": name} for name in ("first", "second", "refuser")]},
        run={"k": 3, "seed": 1, "judge_mode": "absolute"},
        prompts={"profile": "v1"},
        kg={"enabled": False},
        repair={"enabled": False},
    )
    drafts = iter(["refusal", "prose"])
    vendor.faults = lambda request: (
        next(drafts, None) if request.role == "poet" else "refusal" if request.model == "refuser" else None
    )
    workshop.run("鹧鸪天", MARKUP, run_id="rough", rounds=1, config=config)


@pytest.fixture(scope="session")
def samples(tmp_path_factory):
    root = tmp_path_factory.mktemp("report")
    out_dir = root / "it's <b>$HOME & out"
    with (
        pytest.MonkeyPatch.context() as patch,
        LoopbackVendor(respond) as vendor,
        Workshop(out_dir) as workshop,
    ):
        patch.chdir(root)
        patch.setenv("XDG_STATE_HOME", str(root))
        model = {"provider_ref": "loopback", "model": f"m{MARKUP}", "price": {"input": 1, "output": 3}}
        config = vendor.config(llm=dict.fromkeys(ROLES, model), run={"k": 1, "seed": 1})
        workshop.run("鹧鸪天", f"雪夜{MARKUP}", run_id="chat", rounds=2, config=config)
        workshop.replay("chat", new_id="replayed")
        workshop.branch("chat", 1, new_id="分支", mock=True, rounds=2, seed=5, overrides=["run.k=2"])
        rough_run(workshop, vendor, model)
        with pytest.raises(RunError):
            vendor.faults = lambda request: "401"
            workshop.run("鹧鸪天", "雪", run_id="no-key", config=config)
        with pytest.raises(RunError):
            workshop.branch("chat", 1, new_id="stillborn", config=config)
        with pytest.raises(RunError):
            vendor.faults = lambda request: "401" if request.role == "memory" else None
            workshop.run("鹧鸪天", "雪", run_id="no-round", config=config)

        titles, variants = ["春归", "夜雨", f"秋{MARKUP}"], {"plain": {"kg": {"enabled": False}}}
        grid = {
            "cipai": ["浣溪沙"],
            "titles": titles,
            "rounds": 1,
            "arms": ["evolve", "plain"],
            "variants": variants,
        }
        Experiment(grid | {"transfer": False}, root / "trial", mock=True, overrides=["run.k=1"]).run()
    return Samples(out_dir, root / "trial")


@pytest.fixture
def own_copy(samples):
    return shutil.copytree(samples.out_dir, Path("copy").absolute())


@pytest.fixture(scope="module")
def browser(samples):
    """Not for the session: Playwright holds this thread's event loop while it is open."""
    require(CHROMIUM, "Chromium is not on the PATH")
    with chromium() as opened:
        yield opened


@pytest.fixture
def visit(browser, samples):
    """Opens a report. No page may make a request, log an error or show a dialog."""
    page, events = browser.new_page(), []
    page.on("request", lambda request: request.is_navigation_request() or events.append(request.url))
    for name in ("console", "pageerror", "dialog"):
        page.on(name, lambda event: events.append(event))

    def visited(subject, out_dir=samples.out_dir):
        page.goto(Path(cli_json("report", subject, "--out-dir", out_dir)["path"]).as_uri())
        return page

    yield visited
    page.close()
    assert events == []
