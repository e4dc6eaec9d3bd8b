"""One contract for both stores. The Neo4j half needs `.ci/neo4j/with-server`, and empties that server."""

import json
import os
from pathlib import Path

import neo4j
import pytest

from poet_evolve.state.config import KgSettings
from poet_evolve.tools.allusions import neo4j_store
from poet_evolve.tools.allusions.entry import Allusion
from poet_evolve.tools.allusions.lexicon import shipped
from poet_evolve.tools.allusions.retrieval import retrieve_pool
from poet_evolve.tools.allusions.store import EmbeddedStore
from support.needs import require
from support.runs import cli, cli_json

ROOT = Path(__file__).parents[2]
ODD = "'}) DETACH DELETE a // $terms `\""
SMALL = [
    Allusion(
        "甲", ("甲一", "甲二"), "《书》", "事。", "意", ("张三",), ("送别", "柳"), "哀伤", 5, ("甲一丁",)
    ),
    Allusion("乙", ("乙一",), themes=("柳", "送别"), poems=90),
    Allusion("丁", ("丁一",), themes=("送别",), poems=7),
    Allusion("丙", ("丙一", "张三"), people=("张三",), themes=("送别",), poems=7),
    Allusion(ODD, ("戊一",), story=ODD, people=(ODD,)),
]


@pytest.fixture
def database(monkeypatch):
    """Runs Cypher on an emptied server, which the product's environment now names."""
    require("TEST_NEO4J_URI" in os.environ, "no Neo4j server: run the tests under .ci/neo4j/with-server")
    uri, *auth = (os.environ[f"TEST_NEO4J_{key}"] for key in ("URI", "USER", "PASSWORD"))
    for key, value in zip(("URI", "USER", "PASSWORD"), (uri, *auth), strict=True):
        monkeypatch.setenv(f"NEO4J_{key}", value)
    with neo4j.GraphDatabase.driver(uri, auth=tuple(auth), notifications_min_severity="OFF") as driver:
        driver.execute_query("MATCH (n) DETACH DELETE n")
        yield lambda query: [record.values() for record in driver.execute_query(query).records]


@pytest.fixture
def server(database):
    with neo4j_store.connect() as store:
        yield store


@pytest.fixture(params=["embedded", "neo4j"])
def store(request):
    if request.param == "embedded":
        return EmbeddedStore(SMALL)
    server = request.getfixturevalue("server")
    server.load(SMALL)
    return server


def names(store, terms, limit=10):
    return sorted(each.name for each in store.linked(terms, limit))


def everything(database):
    nodes = database("MATCH (n) RETURN elementId(n) AS id, labels(n), properties(n) ORDER BY id")
    return nodes, database("MATCH ()-[r]->() RETURN elementId(r) AS id, type(r), properties(r) ORDER BY id")


def test_an_allusion_comes_back_whole_and_once(store):
    assert store.linked(["甲一", "甲二", "甲"], 10) == [SMALL[0]]


def test_themes_people_and_forms_all_link(store):
    assert names(store, ["柳"]) == ["乙", "甲"]
    assert names(store, ["张三"]) == ["丙", "甲"]
    assert names(store, ["乙一", "丁一"]) == ["丁", "乙"]


def test_the_limit_is_by_weight_then_count_then_name_for_each_term(store):
    assert [names(store, ["送别"], limit) for limit in (1, 2, 3)] == [
        ["丁"],
        ["丁", "丙"],
        ["丁", "丙", "甲"],
    ]
    assert names(store, ["送别", "柳"], 1) == ["丁", "乙"]


def test_unknown_terms_give_nothing(store):
    assert store.linked(["无"], 10) == store.linked([], 10) == []


def test_text_is_never_read_as_a_query(store):
    assert store.linked([ODD.lower()], 10) == [SMALL[-1]]
    assert len(names(store, ["送别"])) == 4


def test_loading_twice_changes_nothing(server, database, monkeypatch):
    monkeypatch.setattr(neo4j_store, "BATCH", 2)
    assert server.load(SMALL) == (5, 0, 0)
    before = everything(database)
    assert server.load(SMALL) == (0, 5, 0)
    assert everything(database) == before
    assert database("SHOW CONSTRAINTS YIELD name ORDER BY name") == [
        ["poet_allusion_name"],
        ["poet_term_text"],
    ]


def test_a_changed_lexicon_leaves_nothing_stale(server, database):
    server.load(SMALL)
    assert server.load([SMALL[0]._replace(themes=("酒",)), SMALL[2]]) == (1, 1, 3)
    assert (names(server, ["送别"]), names(server, ["酒"])) == (["丁"], ["甲"])
    assert database("MATCH (n) WHERE n.text = '柳' OR n.name = '乙' RETURN n") == []


def test_other_data_is_left_alone_even_when_linked_to_ours(server, database):
    database("CREATE (:Allusion {name: '甲'})-[:ABOUT]->(:Theme {text: '柳'}), (:Lonely)")
    theirs = everything(database)
    server.load(SMALL)
    database("MATCH (a:PoetAllusion {name: '乙'}), (t:Theme) CREATE (a)-[:ABOUT]->(t)")
    server.load(SMALL[:1])
    assert server.load(SMALL[:1]) == (0, 1, 0)
    assert names(server, ["柳"]) == ["甲"]
    assert all(item in now for was, now in zip(theirs, everything(database), strict=True) for item in was)
    assert database("MATCH (a:PoetAllusion)-[:ABOUT]->(:Theme) RETURN a.name") == [["乙"]]


def test_both_stores_give_the_same_ranked_pool_for_every_title(database, monkeypatch):
    rows = (ROOT / "benchmarks" / "allusions" / "titles.jsonl").read_text("utf-8").splitlines()
    settings = KgSettings(files=[str(ROOT / "examples" / "allusions.yaml")])

    def pools():
        return [retrieve_pool(json.loads(row)["title"], "", settings) for row in rows]

    total = len(shipped())
    assert cli_json("kg", "load") == {"allusions": total, "written": total, "unchanged": 0, "removed": 0}
    remote = pools()
    monkeypatch.delenv("NEO4J_URI")
    local = pools()
    assert ({pool.store for pool in remote}, {pool.store for pool in local}) == ({"neo4j"}, {"embedded"})
    assert [pool.allusions for pool in remote] == [pool.allusions for pool in local]
    assert sum(bool(pool.allusions) for pool in remote) > 90


def test_settings_come_from_the_env_file_and_loaded_files_are_shared(database, monkeypatch):
    keys = [f"NEO4J_{key}" for key in ("URI", "USER", "PASSWORD")]
    Path(".env").write_text("".join(f"{key}={os.environ.pop(key)}\n" for key in keys))
    assert "run `poet-evolve kg load`" in cli("allusions", "送别").stderr
    assert cli("kg", "load", "--file", ROOT / "examples" / "allusions.yaml").exit_code == 0
    assert cli_json("allusions", "匡衡")[0]["name"] == "凿壁偷光"


def test_a_wrong_password_is_reported_and_the_run_goes_on(database, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", "hunter2-secret")
    result = cli(
        "run", "--cipai", "浣溪沙", "--title", "送别", "--rounds", 1, "--out-dir", "out", "--run-id", "r"
    )
    saved = json.loads(Path("out/r/kg_allusions.json").read_bytes())
    assert result.exit_code == 0 and saved["allusions"] == []
    assert saved["error"] == "Neo4j refused NEO4J_USER or NEO4J_PASSWORD" and saved["error"] in result.output
    written = b"".join(path.read_bytes() for path in Path("out").rglob("*") if path.is_file())
    assert b"hunter2" not in written + result.output.encode()
