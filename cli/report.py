"""`report`."""

import os
from contextlib import closing
from pathlib import Path

import click

from ..state.errors import InputError
from ..tools.storage.archive import Archive
from ..tools.storage.database import FILE_NAME
from .options import out_dir_option
from .output import json_option, print_json, printable, say

PAGE, SUMMARY = "report.html", "summary.json"


@click.command()
@click.argument("subject", metavar="[ID]", required=False)
@click.option(
    "--output", "-o", metavar="FILE", help=f"Where to write; {PAGE} in the run's or experiment's folder."
)
@out_dir_option
@json_option
def report(subject: str | None, output: str | None, out_dir: str, as_json: bool) -> None:
    """Write a run or an experiment as one HTML page that works offline.

    ID is a run's id or folder, or an experiment's folder or summary.json. With no ID, it is the
    experiment in --out-dir.
    """
    from ..lab.report import experiment_page, run_page

    place, run_id = _find(subject, out_dir)
    if run_id is None:
        page, folder = experiment_page(place), place.parent
    else:
        with closing(Archive(place, create=False)) as archive:
            page, folder = run_page(archive, run_id), archive.folder(run_id).path
    path = _write(printable(page), _absolute(output) if output else folder / PAGE)
    if as_json:
        kind = "experiment" if run_id is None else "run"
        print_json({"kind": kind, "run_id": run_id, "path": printable(str(path))})
    else:
        say(str(path))


def _find(subject: str | None, out_dir: str) -> tuple[Path, str | None]:
    """An output folder and a run's id, or a summary and None."""
    folder = _absolute(out_dir)
    if subject is None:
        if not os.path.isfile(folder / SUMMARY):
            raise InputError(f"name a run or an experiment's folder: there is no {SUMMARY} in {folder}")
        return folder / SUMMARY, None
    if _holds(folder, subject):
        return folder, subject
    path = _absolute(subject)
    if os.path.isfile(path / SUMMARY):
        return path / SUMMARY, None
    if os.path.isdir(path) and _holds(path.parent, path.name):
        return path.parent, path.name
    if os.path.isfile(path):
        return path, None
    if os.path.isfile(path / FILE_NAME):
        raise InputError(f"{subject} holds runs but no {SUMMARY}: name one of them; `runs` lists them")
    raise InputError(f"there is no run {subject} in {folder}, and no experiment at that path")


def _holds(folder: Path, run_id: str) -> bool:
    with closing(Archive(folder, create=False)) as archive:
        return archive.runs.exists(printable(run_id))


def _absolute(path: str) -> Path:
    return Path(os.path.abspath(os.path.expanduser(path)))


def _write(page: str, path: Path) -> Path:
    if os.path.isdir(path):
        path /= PAGE
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(page, "utf-8", newline="\n")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
    return path
