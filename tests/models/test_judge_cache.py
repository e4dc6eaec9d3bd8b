import contextlib
import json
import sqlite3

import pytest

from poet_evolve.state.brief import Brief
from poet_evolve.state.errors import InputError, ReplyError
from poet_evolve.tools.models.cast import cast_roles
from poet_evolve.tools.roles import Call
from poet_evolve.tools.settings import parse_config
from support.vendor import KEY

POEM = "常记溪亭日暮，沉醉不知归路。"  # 李清照


@pytest.fixture
def path(tmp_path):
    return tmp_path / "what?" / "judges.db"


@pytest.fixture
def cast(vendor, path):
    cache = {"enabled": True, "path": str(path)}
    return cast_roles(parse_config(vendor.config(judge_cache=cache, llm={"judges": [{}, {}]})))


def score(judge, call=None):
    return judge.score("如梦令", "溪亭", POEM, call or Call())


def test_a_repeated_question_is_free_and_still_passes_through_the_sender(vendor, cast, path):
    replies = []

    def record(key, model, messages):
        replies.append(model.complete(messages))
        return replies[-1]

    assert score(cast.judges[0], Call(send=record)) == score(cast.judges[0], Call("other", send=record))
    assert len(vendor.requests) == 1
    assert (replies[1].text, replies[1].input_tokens, replies[1].cost) == (replies[0].text, 0, 0)
    assert KEY.encode() not in path.read_bytes()


def test_confirmations_other_seats_and_the_poet_are_asked_afresh(vendor, cast):
    vendor.respond = lambda request: POEM if request.role == "poet" else None
    score(cast.judges[0])
    score(cast.judges[0], Call("3/confirm/0"))
    score(cast.judges[1])
    for _ in range(2):
        cast.poet.write(Brief(cipai="如梦令", title="溪亭"), Call())
    assert [request.role for request in vendor.requests] == ["score"] * 3 + ["poet"] * 2


def test_a_failed_judgement_is_not_kept(vendor, cast):
    vendor.faults = lambda request: "prose"
    with pytest.raises(ReplyError):
        score(cast.judges[0])
    vendor.faults = []
    assert score(cast.judges[0]).aesthetic >= 4


def test_no_object_is_built_from_the_file(vendor, cast, path, monkeypatch):
    score(cast.judges[0])
    built = []
    monkeypatch.setattr("langchain_community.cache.loads", built.append)
    row = {"lc": 1, "type": "secret", "id": ["OPENAI_API_KEY"]}
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE full_llm_cache SET response = ?", [json.dumps(row)])
    score(cast.judges[0])
    assert (built, len(vendor.requests)) == ([], 2)


def test_a_file_that_is_no_cache_is_refused_before_any_call(cast, path):
    path.parent.mkdir()
    path.write_text("my notes, " * 100)
    with pytest.raises(InputError, match=r"judge_cache\.path"):
        cast.require_keys()
