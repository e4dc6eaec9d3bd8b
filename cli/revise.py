"""`revise`."""

from typing import TYPE_CHECKING, Any

import click

from ..state.limits import MAX_REPLY_BYTES
from ..tools.files import STDIN, read_text
from ..tools.prosody.rhyme_books import BOOKS
from .options import config_options
from .output import json_option, print_json, say

if TYPE_CHECKING:
    from ..tools.repair import Revision


@click.command()
@click.argument("file", default=STDIN)
@click.option("--cipai", help="The tune; identified from the draft if not given.")
@click.option("--rhyme-book", type=click.Choice(list(BOOKS)), help="[default: cilin, or the config's]")
@click.option("--seed", type=int, default=0, help="Another seed may give another wording.")
@click.option(
    "--max-change",
    type=float,
    metavar="SHARE",
    help="The most of the draft that may change, from 0 to 1.  [default: a third]",
)
@config_options
@json_option
def revise(
    file: str,
    cipai: str | None,
    rhyme_book: str | None,
    seed: int,
    max_change: float | None,
    as_json: bool,
    **models: Any,
) -> None:
    """Mend the faults in your own ci, read from FILE or standard input. Sound lines are left alone.

    The embedded search does the mending, unless --config or --model names a chat model to try first.
    Exits with 1 if faults remain.
    """
    from ..tools import repair

    text = read_text(file, MAX_REPLY_BYTES)
    given = {"rhyme_book": rhyme_book, "max_change": max_change}
    options = _configured(**models) | {name: value for name, value in given.items() if value is not None}
    revision = repair.revise(text, cipai, seed=seed, **options)
    if as_json:
        print_json(revision.to_json())
    else:
        _say_revision(revision)
    if not revision.result.conforms:
        say(
            "Not mended: no repair found keeps enough of the draft. Check --cipai, or raise --max-change.",
            err=True,
        )
        raise click.exceptions.Exit(1)


def _configured(
    config: str | None, overrides: tuple[str, ...], model: str | None, mock: bool
) -> dict[str, Any]:
    """A config that is merely lying in the folder must not send a user's draft to a vendor."""
    if config is None and model is None and not overrides:
        return {}
    from ..tools.models.cast import cast_roles
    from ..tools.roles import EMBEDDED
    from ..tools.settings import load_config

    settings = load_config(config, overrides, model, mock)
    reviser = cast_roles(settings).reviser
    return {
        "rhyme_book": settings.run.rhyme_book,
        "reviser": None if reviser.name == EMBEDDED else reviser,
        "tries": settings.repair.model_tries,
    }


def _say_revision(revision: "Revision") -> None:
    say(revision.text)
    say()
    for edit in revision.edits:
        change = f"line {edit.line}: {edit.before or '(missing)'} → {edit.after or '(nothing)'}"
        if edit.accepted:
            say(f"{change}  by {edit.by}  {edit.reason}")
        else:
            say(f"{change}  by {edit.by}, rejected: {edit.reason}", dim=True)
    for fault in revision.result.faults:
        say(f"line {fault.line}, {fault.kind}: {fault.message}", fg="red")
    if revision.result.conforms:
        outcome = f"{revision.kept:.0%} of the characters kept" if revision.edits else "no character changed"
        say(f"{revision.result.cipai} conforms; {outcome}.", fg="green")
