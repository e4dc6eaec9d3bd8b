"""Prints samples of retrieval and of the lexicon for a reviewer, and scores the reviewer's labels."""

import hashlib
from pathlib import Path
from typing import Any

import click
import orjson
from scipy.stats import binomtest

from poet_evolve.tools.allusions.entry import Allusion
from poet_evolve.tools.allusions.lexicon import shipped
from poet_evolve.tools.allusions.ranking import read_query
from poet_evolve.tools.allusions.search import search
from poet_evolve.tools.allusions.store import embedded_store

FOLDER = Path(__file__).with_name("allusions")
# The cues were written with titles.jsonl in view, so that would flatter retrieval.
HELD_OUT = "titles_held_out.jsonl"


def rows(name: str) -> list[dict[str, Any]]:
    return [orjson.loads(row) for row in (FOLDER / name).read_bytes().splitlines() if row.strip()]


def first_five(title: str) -> list[Allusion]:
    return [found.allusion for found in search(embedded_store(), read_query(title), 5)]


def report(measure: str, outcomes: list[bool]) -> None:
    if not outcomes:
        click.echo(f"{measure}: no labels")
        return
    result = binomtest(sum(outcomes), len(outcomes))
    low, high = result.proportion_ci(method="wilson")
    click.echo(
        f"{measure}: {result.k}/{result.n} = {result.statistic:.0%} (95% interval {low:.0%} to {high:.0%})"
    )


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
def titles() -> None:
    """Each title's first five. Label in allusions/title_labels.jsonl: {"title", "fitting": [names]}."""
    for row in rows(HELD_OUT):
        offered = {each.name: f"{each.story}{each.meaning}" for each in first_five(row["title"])}
        click.echo(orjson.dumps({"title": row["title"], "offered": offered}))


@main.command()
@click.option("--seed", default="2", show_default=True, help="Another seed draws another sample.")
def entries(seed: str) -> None:
    """100 random entries. Label in allusions/entry_labels.jsonl: {"name", "error"}."""

    # Ordered by hash, so that mending one entry leaves the rest of the sample as it was.
    def place(allusion: Allusion) -> bytes:
        return hashlib.sha256(f"{seed}{allusion.name}".encode()).digest()

    for allusion in sorted(shipped(), key=place)[:100]:
        click.echo(orjson.dumps(allusion._asdict()))


@main.command()
def score() -> None:
    """The share of titles with a fitting allusion in the first five, and of entries with an error."""
    fitting = {row["title"]: set(row["fitting"]) for row in rows("title_labels.jsonl")}
    outcomes: dict[str, list[bool]] = {}
    for row in rows(HELD_OUT):
        of_kind = outcomes.setdefault(row["kind"], [])
        if row["title"] in fitting:
            of_kind.append(any(each.name in fitting[row["title"]] for each in first_five(row["title"])))
    for kind, of_kind in outcomes.items():
        report(f"{kind} titles with a fitting allusion", of_kind)
    report("all titles", [outcome for of_kind in outcomes.values() for outcome in of_kind])
    report("entries with an error", [bool(row["error"]) for row in rows("entry_labels.jsonl")])


if __name__ == "__main__":
    main()
