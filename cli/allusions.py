"""`allusions`: the allusions that suit a title or theme, best first."""

import os
from typing import Any

import click

from ..state.errors import InputError
from ..state.limits import MAX_TITLE_CHARS
from ..tools.allusions.lexicon import check_files, evidence
from ..tools.allusions.ranking import Ranked, read_query
from ..tools.allusions.search import search
from ..tools.allusions.store import open_store
from .output import json_option, print_json, printable, say

FORMS_SHOWN = 6

files_option = click.option(
    "--file", "files", multiple=True, metavar="FILE", help="Your own allusions, in YAML or JSON. Repeatable."
)


def _describe(found: Ranked) -> dict[str, Any]:
    fields = found.allusion._asdict()
    del fields["literal"]
    attested = [
        {"form": form, **evidence()[form]._asdict()} for form in fields["forms"] if form in evidence()
    ]
    return fields | {"score": round(found.score, 3), "why": found.why, "attested": attested}


def _show(place: int, found: Ranked) -> None:
    allusion = found.allusion
    say(f"{place}. {allusion.name} {allusion.source}".rstrip(), bold=True)
    rows = {
        "story": allusion.story,
        "says": allusion.meaning,
        "forms": "、".join(allusion.forms[:FORMS_SHOWN]),
        "why": found.why,
    }
    if seen := evidence().get(allusion.forms[0]) if allusion.poems else None:
        rows["used"] = f"in {allusion.poems} ci, such as {seen.poet}《{seen.tune}》"
    for label, text in rows.items():
        if text:
            say(f"   {label:<6}{text}")


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option("--top", type=click.IntRange(1, 50), default=8, show_default=True, help="How many at most.")
@files_option
@json_option
def allusions(query: tuple[str, ...], top: int, files: tuple[str, ...], as_json: bool) -> None:
    """Find allusions for QUERY: a title in any words, a theme, a person or an allusion's name.

    Searches the shipped graph, or the Neo4j server that NEO4J_URI names.
    """
    title = " ".join(query).strip()
    if not title:
        raise InputError("the query is empty; give a title or theme, such as 送别")
    if printable(title) != title:
        raise InputError("the query holds control or undecodable characters; is the terminal set to UTF-8?")
    if len(title) > MAX_TITLE_CHARS:
        raise InputError(f"the query is over the limit of {MAX_TITLE_CHARS} characters")
    if os.path.isfile(".env"):
        from ..tools.settings import load_env  # Loads pydantic, which takes longer than the search.

        load_env()
    check_files(files)
    with open_store() as store:
        ranked = search(store, read_query(title), top, files)
    if as_json:
        print_json([_describe(found) for found in ranked])
    elif not ranked:
        say("No allusion fits. Try naming the feeling or occasion, such as 思乡 or 送别.", err=True)
    else:
        for place, found in enumerate(ranked, 1):
            _show(place, found)
