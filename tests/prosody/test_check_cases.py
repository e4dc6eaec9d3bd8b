"""The shared cases, and well-known poems of many dynasties."""

import json
import re

import pytest

from poet_evolve.tools.prosody import check
from support.classics import CLASSICS

each_classic = pytest.mark.parametrize(
    ("tune", "text"), [pytest.param(t, x, id=a + t) for a, t, x in CLASSICS]
)


def observed(result, key, wanted):
    has_fault = isinstance(wanted, dict) and any(wanted.items() <= f.items() for f in result["faults"])
    match key:
        case "has_fault":
            return has_fault
        case "lacks_fault":
            return not has_fault
        case "stanza_lines":
            return [len(stanza) for stanza in result["stanzas"]] == wanted
        case "similar":
            return wanted in result["similar_cipai"]
    return result[key] == wanted


def test_every_shared_case_gives_its_value(shared_dir):
    cases = [json.loads(row) for row in (shared_dir / "cases" / "check.jsonl").read_bytes().splitlines()]
    assert cases
    for case in cases:
        result = check(case["text"], case.get("cipai"), case.get("rhyme_book", "cilin")).to_dict()
        for key, wanted in case["expect"].items():
            assert observed(result, key, wanted), (case["why"], key, result)


@each_classic
def test_a_classic_fits_its_tune(tune, text):
    result = check(text, tune)
    assert (result.cipai, result.structure_ok, result.stanzas_known) == (tune, True, True)
    assert result.tonal_score >= 0.85
    assert result.rhyme_score >= 0.75
    assert {fault.kind for fault in result.faults} <= {"tone", "rhyme"}


@each_classic
def test_a_classic_is_known_without_its_name_or_its_marks(tune, text):
    assert check(text).cipai == tune
    bare = check(re.sub(r"\W", "", text))
    assert (bare.cipai, bare.structure_ok) == (tune, True)


@each_classic
def test_the_cleaned_text_checks_the_same(tune, text):
    first = check(text, tune)
    assert check(first.text, tune).to_dict() == first.to_dict()


@each_classic
def test_a_wrong_label_is_answered_with_the_right_tune(tune, text):
    result = check(text, "少年游")
    assert not result.structure_ok
    assert tune in result.similar_cipai
