"""The real chat poet and reviser, against a loopback model that gets things wrong."""

import json

import pytest

from poet_evolve.state.brief import Brief
from poet_evolve.tools.models.cast import cast_roles
from poet_evolve.tools.prosody import check
from poet_evolve.tools.repair import compose
from poet_evolve.tools.roles import Call
from poet_evolve.tools.settings import parse_config
from support.poems import OWN_LINES, own
from support.vendor import MODEL, LoopbackVendor

ALL_WRONG = own(line2="孤棹载酒趁微明", line3="隔林犬吠两三家", line5="瓦炉茶熟客迎")
DRAFTS = {
    "short line": own(line1="雪压溪桥夜清"),
    "long line": own(line4="竹屋灯昏人犹自未睡"),
    "missing line": own().replace("竹屋灯昏人未睡，", ""),
    "tones": own(line2="孤棹载花趁月明"),
    "rhymes": own(line3="隔林犬吠两三家", line6="一窗梅影话当年"),
    "prose around": f"好的，请看：\n\n《浣溪沙·雪夜访友》\n\n{ALL_WRONG}\n\n赏析：这首词写的是友情。",
}


def edits(lines):
    return json.dumps({"edits": [{"line": line, "text": text} for line, text in lines.items()]})


USELESS = {
    "prose": "这首词已经很好了。",
    "the same lines": edits({1: "雪压溪桥夜清", 2: "孤棹载酒趁微明", 3: "隔林犬吠两三家"}),
    "worse lines": edits(dict.fromkeys(range(1, 7), "好")),
}


def composed(draft, revision):
    with LoopbackVendor(lambda request: draft if request.role == "poet" else revision) as vendor:
        config = parse_config(vendor.config())
        cast = cast_roles(config)
        poem = compose(
            Brief(cipai="浣溪沙", title="雪夜访友"), cast.poet, cast.reviser, config.repair, Call()
        )
    return poem, [request.role for request in vendor.requests]


@pytest.mark.parametrize("revision", USELESS)
@pytest.mark.parametrize("draft", DRAFTS)
def test_the_poem_conforms_whatever_the_model_sends(draft, revision):
    poem, roles = composed(DRAFTS[draft], USELESS[revision])
    assert not poem.draft.conforms
    assert check(poem.form.text, "浣溪沙").conforms
    assert "search" in {edit.by for edit in poem.edits if edit.accepted}
    assert roles.count("poet") == 1


def test_a_model_that_mends_its_lines_needs_one_call_and_gets_the_credit():
    poem, roles = composed(DRAFTS["prose around"], edits({line: OWN_LINES[line - 1] for line in (2, 3, 5)}))
    assert (poem.form.text, roles) == (own(), ["poet", "reviser"])
    assert [(edit.line, edit.by) for edit in poem.edits] == [(2, MODEL), (3, MODEL), (5, MODEL)]
