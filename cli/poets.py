"""`poets`: list, show, export and import lasting poets."""

from pathlib import Path

import click
import orjson
from click.core import ParameterSource

from ..state.errors import InputError
from ..tools.storage.archive import Archive
from ..tools.storage.poets import Poets
from .options import out_dir_option
from .output import json_option, print_json, say
from .views import say_memory


@click.group(invoke_without_command=True)
@out_dir_option
@json_option
@click.pass_context
def poets(context: click.Context, out_dir: str, as_json: bool) -> None:
    """List, show, export and import the poets that `run --poet NAME` makes."""
    if context.invoked_subcommand is None:
        context.forward(list_poets)
    # Options given before the subcommand count too.
    given = {
        name: value
        for name, value in context.params.items()
        if context.get_parameter_source(name) is not ParameterSource.DEFAULT
    }
    context.default_map = dict.fromkeys(poets.commands, given)


@poets.command("list")
@out_dir_option
@json_option
def list_poets(out_dir: str, as_json: bool) -> None:
    """List the poets."""
    found = [
        {
            "name": poet["name"],
            "version": poet["memory"]["version"],
            "entries": sum(len(value) for value in poet["memory"].values() if isinstance(value, list)),
            "updated": poet["updated"],
        }
        for poet in _stored(out_dir).all()
    ]
    if as_json:
        print_json(found)
    else:
        lines = [f"{poet['name']}  version {poet['version']}  {poet['entries']} entries" for poet in found]
        say("\n".join(lines) or f"There are no poets in {out_dir}.")


@poets.command()
@click.argument("name")
@out_dir_option
@json_option
def show(name: str, out_dir: str, as_json: bool) -> None:
    """Show a poet's memory."""
    from ..tools.poet_file import export_poet

    poet = export_poet(_stored(out_dir), name)
    if as_json:
        print_json(poet)
    else:
        say(f"{name} (version {poet['memory']['version']})", bold=True)
        say_memory(poet["memory"])


@poets.command()
@click.argument("name")
@click.argument("file", required=False)
@click.option("--output", metavar="FILE", help="The same as FILE.")
@out_dir_option
@json_option
def export(name: str, file: str | None, output: str | None, out_dir: str, as_json: bool) -> None:
    """Write a poet as JSON to FILE, or to stdout."""
    from ..tools.poet_file import export_poet

    poet = export_poet(_stored(out_dir), name)
    if (path := file or output) is None:
        print_json(poet)
        return
    try:
        Path(path).write_bytes(orjson.dumps(poet, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
    _done(as_json, f"Wrote {path}", name=name, file=path)


@poets.command("import")
@click.argument("file")
@click.option("--name", help="Store the poet under another name.")
@click.option("--replace", is_flag=True, help="Replace a poet of that name, whose lessons are then lost.")
@out_dir_option
@json_option
def import_(file: str, name: str | None, replace: bool, out_dir: str, as_json: bool) -> None:
    """Read a poet from an exported file."""
    from ..tools.poet_file import import_poet, read_poet

    name, memory = read_poet(file, name)
    import_poet(Archive(out_dir).poets, name, memory, replace)
    _done(as_json, f"Imported {name}", name=name, file=file)


def _stored(out_dir: str) -> Poets:
    return Archive(out_dir, create=False).poets


def _done(as_json: bool, message: str, **facts: str) -> None:
    if as_json:
        print_json(facts)
    else:
        say(message)
