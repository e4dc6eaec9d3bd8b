import random
import socket

import pytest
from hypothesis import given
from hypothesis import strategies as st

from poet_evolve.state.config import KgSettings
from poet_evolve.tools.allusions.lexicon import shipped
from poet_evolve.tools.allusions.ranking import rank, read_query
from poet_evolve.tools.allusions.retrieval import retrieve_pool
from poet_evolve.tools.allusions.themes import themes_of
from support.runs import cli, cli_json


def pool(title, seed="", **settings):
    return retrieve_pool(title, seed, KgSettings(**settings))


def names(title, seed="", **settings):
    return [each.name for each in pool(title, seed, **settings).allusions]


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("我要裸辞", "归去来兮"),
        ("朋友去世", "山阳闻笛"),
        ("高考没考好", "刘蕡下第"),
        ("航天员在空间站", "乘槎"),
        ("赤壁", "赤壁之战"),
        ("贺人纳婿", "乘龙佳婿"),
        ("过废宫", "铜驼荆棘"),
        ("客至", "陈蕃下榻"),
        ("看流星", "乘槎"),
        ("丢了钱包", "塞翁失马"),
        ("Missing my MOTHER", "萱堂"),
    ],
)
def test_everyday_titles_reach_allusions_by_meaning(title, expected):
    assert expected in names(title, top_k=5)


@pytest.mark.parametrize(
    ("title", "expected"), [("莊周夢蝶", "庄周梦蝶"), ("李白", "谪仙"), ("季鹰", "莼羹鲈脍")]
)
def test_a_name_person_or_form_leads_to_its_allusion(title, expected):
    assert names(title)[0] == expected


@pytest.mark.parametrize(
    "title", ["", "asdfgh", "量子色动力学", "云计算的风险", "如果马上", "12345", "brain"]
)
def test_nothing_relevant_gives_an_empty_pool(title):
    assert pool(title).allusions == [] and pool(title).error is None


def test_a_form_that_is_an_everyday_word_does_not_lead_to_its_allusion():
    assert "巫山云雨" not in names("阳台种菜", top_k=30)
    assert names("宜家") == []
    assert names("高唐") == ["巫山云雨"]


@pytest.mark.parametrize(("title", "expected"), [("咏蝉", "齐女化蝉"), ("白发", "潘鬓"), ("母亲", "萱堂")])
def test_within_a_theme_an_allusion_that_speaks_of_the_cue_is_first(title, expected):
    assert names(title)[0] == expected


def test_each_result_says_why():
    result = pool("想家")
    assert result.keywords == ["思乡"] and result.store == "embedded"
    assert {each.why for each in result.allusions} == {"“想家”→主题：思乡"}


def test_the_seed_adds_its_themes_and_the_title_still_leads():
    assert names("咏柳", "写给母亲") != names("咏柳")
    assert names("甲乙", "写给母亲") == names("母亲")
    assert pool("送别", "想家").keywords == ["送别", "思乡"]


def test_a_mood_reorders_but_finds_nothing_alone():
    moods = {each.name: each.mood for each in shipped()}
    bold, plain = ([moods[name] for name in names("对酒", seed)].count("豪壮") for seed in ("豪放", ""))
    assert bold > plain
    assert names("豪放") == []


def test_themes_ignore_script_width_and_case():
    assert themes_of("ＡＩ與離別") == themes_of("ai与离别") == [("技艺", 0.8), ("送别", 0.8), ("虚幻", 0.4)]


def test_ranking_ignores_the_order_of_candidates():
    query = read_query("中秋夜思乡，怀苏轼")
    assert rank(query, random.Random(0).sample(shipped(), len(shipped())), 20) == rank(query, shipped(), 20)


@given(st.text(st.characters() | st.sampled_from("送别月梅酒思乡李白"), max_size=60), st.integers(1, 50))
def test_any_title_gives_a_bounded_pool_of_distinct_allusions(title, top_k):
    found = names(title, top_k=top_k)
    assert len(set(found)) == len(found) <= top_k


def test_switched_off_asks_no_store(monkeypatch):
    monkeypatch.setenv("NEO4J_URI", "not a uri")
    assert pool("送别", enabled=False).to_json() == {
        "keywords": [],
        "allusions": [],
        "store": None,
        "error": None,
    }


@pytest.mark.parametrize("listens", [False, True], ids=["refuses", "never answers"])
def test_a_dead_server_gives_an_empty_pool_and_the_error(monkeypatch, listens):
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if listens:
            server.listen()
        monkeypatch.setenv("NEO4J_URI", f"bolt://127.0.0.1:{server.getsockname()[1]}")
        monkeypatch.setenv("NEO4J_PASSWORD", "hunter2-secret")
        result = pool("送别")
    assert result.allusions == [] and result.keywords == ["送别"]
    assert "cannot reach Neo4j" in result.error and "hunter2" not in result.error


@pytest.mark.parametrize(
    "uri", ["127.0.0.1:1", "http://127.0.0.1:1", "bolt://neo4j:hunter2@127.0.0.1:1", "bolt://[::1"]
)
def test_a_bad_uri_is_named_but_not_shown(monkeypatch, uri):
    monkeypatch.setenv("NEO4J_URI", uri)
    assert pool("送别").error == "NEO4J_URI must look like bolt://host:7687, with no user or password"


def test_the_command_lists_the_same_pool_best_first_with_evidence():
    listed = cli_json("allusions", "送别", "--top", 5)
    assert [each["name"] for each in listed] == names("送别", top_k=5)
    assert [each["score"] for each in listed] == sorted((each["score"] for each in listed), reverse=True)
    assert [seen["form"] for seen in listed[0]["attested"]] == listed[0]["forms"]
    assert listed[0]["source"] in cli("allusions", "送别").stdout
    assert cli_json("allusions", "asdfgh") == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["allusions", " "], "empty"),
        (["allusions", "月" * 201], "limit of 200"),
        (["allusions", "\udce6\udc9c\udc88"], "UTF-8"),
        (["kg", "load"], "NEO4J_URI"),
    ],
)
def test_bad_usage_is_one_line(arguments, message):
    result = cli(*arguments)
    assert result.exit_code == 2 and message in result.stderr and result.stderr.count("\n") == 1
