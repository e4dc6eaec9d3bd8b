"""The speed of matching and retrieval and, beside a test server, of Neo4j.

python benchmarks/allusion_speed.py
.ci/neo4j/with-server python benchmarks/allusion_speed.py
"""

import os
import random
import socket
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import median, quantiles

from allusion_review import rows

sys.path.insert(0, str(Path(__file__).parents[1] / "scripts"))
import corpus

from poet_evolve.state.config import KgSettings
from poet_evolve.tools.allusions.entry import Allusion
from poet_evolve.tools.allusions.lexicon import shipped
from poet_evolve.tools.allusions.matching import find_allusions
from poet_evolve.tools.allusions.neo4j_store import connect
from poet_evolve.tools.allusions.ranking import read_query
from poet_evolve.tools.allusions.retrieval import retrieve_pool
from poet_evolve.tools.allusions.search import search
from poet_evolve.tools.allusions.store import embedded_store
from poet_evolve.tools.allusions.themes import theme_names
from poet_evolve.tools.prosody import check

TITLES = [row["title"] for row in rows("titles.jsonl")]
MADE_UP = 100_000


def milliseconds(
    call: Callable[[str], object], texts: Iterable[str], clock: Callable[[], float] = time.thread_time
) -> list[float]:
    times = []
    for text in texts:
        start = clock()
        call(text)
        times.append(1e3 * (clock() - start))
    return times


def report_retrieval(label: str, call: Callable[[str], object], clock: Callable[[], float]) -> None:
    milliseconds(call, TITLES * 2)
    times = milliseconds(call, TITLES, clock)
    print(f"{label}: median {median(times):.2f} ms, 95th percentile {quantiles(times, n=20)[-1]:.2f} ms")


def made_up() -> list[Allusion]:
    """Three of the real themes each, so that every theme links to about 1,700 entries."""
    chance, themes = random.Random(0), sorted(theme_names())
    return [
        Allusion(
            name=f"典{number}",
            forms=(f"甲{number}", f"乙{number}", f"丙{number}"),
            story="事" * 25,
            people=(f"人{chance.randrange(MADE_UP // 10)}",),
            themes=tuple(chance.sample(themes, 3)),
            poems=chance.randint(1, 400),
        )
        for number in range(MADE_UP)
    ]


def measure_embedded() -> None:
    poems = random.Random(0).sample([poem.text for poem in corpus.ci() if len(poem.text) > 20], 1_000)
    print(f"first match, loading included: {milliseconds(find_allusions, poems[:1])[0]:.0f} ms")
    milliseconds(check, poems)
    matching, checking = sum(milliseconds(find_allusions, poems)), sum(milliseconds(check, poems))
    print(f"matching: {matching / len(poems):.3f} ms a poem, {matching / checking:.0%} of check's time")
    settings = KgSettings()
    report_retrieval("embedded retrieval", lambda title: retrieve_pool(title, "", settings), time.thread_time)


def measure_server() -> None:
    os.environ.update(
        {f"NEO4J_{key}": os.environ[f"TEST_NEO4J_{key}"] for key in ("URI", "USER", "PASSWORD")}
    )
    for allusions in (shipped(), made_up()):
        with connect() as store:
            for attempt in ("load", "second load"):
                start = time.perf_counter()
                store.load(allusions)
                print(f"{attempt} of {len(allusions):,}: {time.perf_counter() - start:.1f} s", flush=True)
            report_retrieval(
                "retrieval", lambda title: search(store, read_query(title), 8), time.perf_counter
            )
            if allusions is shipped():
                queries = [read_query(title) for title in TITLES]
                same = sum(search(store, query, 8) == search(embedded_store(), query, 8) for query in queries)
                print(f"the same ranked pool as the embedded store: {same}/{len(TITLES)}")


def measure_faults() -> None:
    with socket.socket() as closed, socket.create_server(("127.0.0.1", 0)) as silent:
        closed.bind(("127.0.0.1", 0))
        faults = {
            "wrong password": os.environ["TEST_NEO4J_URI"],
            "closed port": f"bolt://127.0.0.1:{closed.getsockname()[1]}",
            "silent port": f"bolt://127.0.0.1:{silent.getsockname()[1]}",
        }
        for fault, uri in faults.items():
            os.environ.update(NEO4J_URI=uri, NEO4J_PASSWORD="not the password")
            start = time.perf_counter()
            error = retrieve_pool("送别", "", KgSettings()).error
            print(f"{fault}: {time.perf_counter() - start:.2f} s, {error}")


if __name__ == "__main__":
    os.environ.pop("NEO4J_URI", None)  # The made-up graph must never reach the user's own server.
    measure_embedded()
    if "TEST_NEO4J_URI" in os.environ:
        measure_server()
        measure_faults()
