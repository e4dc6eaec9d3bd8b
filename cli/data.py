"""`data fetch`: bring in a printed book of tunes."""

import click

from ..tools.prosody.cipu import PRINTED_BOOKS, load_cipu
from ..tools.prosody.cipu_fetch import ARCHIVE_URL, fetch_book
from .output import json_option, print_json, say


@click.group()
def data() -> None:
    """Fetch a printed book of tunes."""


@data.command()
@click.argument("book", type=click.Choice(list(PRINTED_BOOKS)))
@click.option(
    "--from",
    "source",
    default=ARCHIVE_URL,
    show_default=True,
    metavar="FOLDER|ZIP|URL",
    help="A copy of the couyun repository.",
)
@json_option
def fetch(book: str, source: str, as_json: bool) -> None:
    """Put 钦定词谱 (qinding) or 龙榆生's 唐宋词格律 (long) in your cache, for `check --cipu`."""
    say(f"Reading {source}", err=True)
    path = fetch_book(book, source)
    tunes = {variants[0].cipai: len(variants) for variants in load_cipu(book).values()}
    if as_json:
        print_json({"book": book, "path": str(path), "tunes": len(tunes), "variants": sum(tunes.values())})
    else:
        say(f"{PRINTED_BOOKS[book]}: {len(tunes)} tunes and {sum(tunes.values()):,} variants, in {path}")
        say(f"Use it with `poet-evolve check --cipu {book}`.")
