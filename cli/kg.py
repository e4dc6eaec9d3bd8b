"""`kg`: the allusion graph on a Neo4j server."""

import click

from ..state.errors import InputError
from ..tools.allusions.lexicon import merge, own, saved, shipped
from ..tools.allusions.store import server_is_configured
from ..tools.settings import load_env
from .allusions import files_option
from .output import json_option, print_json, say


@click.group()
def kg() -> None:
    """Keep the allusion graph on a Neo4j server. Without one, the shipped graph is searched in place."""


@kg.command()
@files_option
@json_option
def load(files: tuple[str, ...], as_json: bool) -> None:
    """Make the server at NEO4J_URI hold the shipped allusions, and those of each --file.

    Writes only what differs, and leaves all other data in the database alone.
    """
    load_env()
    allusions = merge(shipped(), own(saved(files)))
    if not server_is_configured():
        raise InputError("NEO4J_URI is not set; put it in .env with NEO4J_USER and NEO4J_PASSWORD")
    from ..tools.allusions.neo4j_store import connect

    with connect() as store:
        loaded = store.load(allusions)
    if as_json:
        print_json({"allusions": len(allusions), **loaded._asdict()})
    else:
        counts = ", ".join(f"{count:,} {kind}" for kind, count in loaded._asdict().items())
        say(f"Neo4j holds {len(allusions):,} allusions: {counts}.")
