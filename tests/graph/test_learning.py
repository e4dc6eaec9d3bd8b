"""The whole path from a draft's fault, through the editor and the memory, to the next prompt."""

import json

import pytest

from poet_evolve.tools.prosody import check
from support.runs import TITLE, TUNE, rows

LESSON = "入声字属仄，不可填在平声位"


def stubborn_vendor(vendor):
    """Its poet puts 白 in a level place until told not to; its editor names only a fault that it is shown."""

    def respond(request):
        if request.role == "memory":
            shown = "白" in request.prompt and '"tone"' in request.prompt
            return json.dumps({"add_revision_checks": [LESSON] if shown else []})
        if request.role == "poet" and LESSON not in request.prompt:
            poem = vendor.play(request)
            return poem[:3] + "白" + poem[4:]
        return None

    vendor.respond = respond


@pytest.mark.parametrize(("frozen", "faulty_drafts"), [(False, [3, 0, 0]), (True, [3, 3, 3])])
def test_a_fault_goes_away_only_with_memory(workshop, vendor, frozen, faulty_drafts):
    stubborn_vendor(vendor)
    result = workshop.run(TUNE, TITLE, rounds=3, config=vendor.config(memory_settings={"frozen": frozen}))
    found = [sum(not poem["draft"]["conforms"] for poem in row["candidates"]) for row in rows(result.run_dir)]
    assert found == faulty_drafts
    assert check(result.best["text"], TUNE).conforms


def test_repair_can_be_turned_off(workshop, vendor):
    stubborn_vendor(vendor)
    result = workshop.run(TUNE, TITLE, rounds=1, config=vendor.config(repair={"enabled": False}))
    assert not result.best["conforms"] and result.best["edits"] == []


def test_a_suspected_plateau_is_judged_again_and_replays(workshop, vendor):
    """The second round's poems are better than the first's, and then nothing improves."""
    written = []

    def respond(request):
        if request.role == "poet":
            written.append(poem := vendor.play(request))
            return poem
        if request.role == "rank":
            reply = json.loads(vendor.play(request))
            [verdicts] = reply.values()
            shown = sorted((poem for poem in written if poem in request.prompt), key=request.prompt.index)
            for verdict in verdicts:
                first = shown[verdict["id"] - 1] == written[0]
                verdict["informativeness"] = verdict["aesthetic"] = 4 if first else 6
            return json.dumps(reply)
        return None

    vendor.respond = respond
    config = vendor.config(run={"k": 1}, convergence={"max_rounds": 10})
    vendor.play.score = lambda prompt: {"reason": "平平", "informativeness": 4, "aesthetic": 4}
    result = workshop.run(TUNE, TITLE, config=config)
    assert (result.stop_reason, result.rounds) == ("plateau", 5)
    assert [row["confirmation"] for row in rows(result.run_dir, "trace.jsonl")] == [None, None, None, 2, 0]
    assert workshop.replay(result.run_id).difference is None
