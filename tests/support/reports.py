"""A real browser, and long runs made from short ones."""

import shutil
from contextlib import contextmanager
from itertools import cycle

import orjson

from poet_evolve.tools.storage.runs import Origin

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
MARKUP = "</title></pre><img src=x onerror=alert(1)>{{7*7}}"
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        yield browser
        browser.close()


def lengthen(archive, source_id, run_id, rounds):
    """A run of so many rounds, which repeats the records and replies of a finished one."""
    runs = archive.runs
    setup, *played, final = runs.lineage(runs.get(source_id)["head"])
    entry = runs.state(setup.id) | {"run_id": run_id, "record": None}
    runs.create(entry, runs.config(source_id), Origin())
    record = None
    with archive.database.transaction():
        for number, link in [(0, setup), *zip(range(1, rounds + 1), cycle(played)), (rounds, final)]:
            body = runs.body(link.id)
            if link.kind == "round":
                body = orjson.loads(orjson.dumps(body).replace(b'"r%dc' % link.round, b'"r%dc' % number))
            state = runs.state(link.id) | {"run_id": run_id, "record": record, "round": number}
            _, record = runs.append(link.kind, body, state)
            for exchange in archive.replies.claimed(link.id):
                archive.replies.save(run_id, exchange, paid=True)
            archive.replies.claim(run_id, "*", record, run_id)
