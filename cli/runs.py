"""`runs`, `show` and `diff`."""

from collections import defaultdict

import click

from ..tools.storage.archive import Archive
from ..tools.storage.compare import compare_runs
from ..tools.storage.history import list_runs, show_round, show_run
from .options import out_dir_option
from .output import json_option, print_json, say
from .views import Json, counted, money, number, say_memory, say_poem, say_run, say_scores


@click.command()
@out_dir_option
@json_option
def runs(out_dir: str, as_json: bool) -> None:
    """List runs as a family tree, with what each has cost."""
    found = list_runs(Archive(out_dir, create=False))
    if as_json:
        print_json(found)
        return
    known = {run["run_id"] for run in found}
    children: dict[str | None, list[Json]] = defaultdict(list)
    for run in found:
        children[run["parent"] if run["parent"] in known else None].append(run)
    lines: list[str] = []
    waiting = [(0, run) for run in reversed(children[None])]
    while waiting:
        depth, run = waiting.pop()
        lines.append(("   " * (depth - 1) + "└─ " if depth else "") + _run_line(run))
        waiting += [(depth + 1, child) for child in reversed(children[run["run_id"]])]
    say("\n".join(lines) or f"There are no runs in {out_dir}.")


def _run_line(run: Json) -> str:
    kept = "" if run["parent_round"] is None else f" after round {run['parent_round']}"
    subject = f"{run['kind']}{kept}" if run["parent"] else f"{run['cipai']}·{run['title']}"
    status = run["status"] + (f" ({run['stop_reason']})" if run["stop_reason"] else "")
    spent = f"{run['tokens']:,} tokens, {money(run['cost'])}"
    return f"{run['run_id']}  {subject}  {counted(run['rounds'], 'round')}  {status}  {spent}"


@click.command()
@click.argument("run_id", metavar="ID")
@click.option("--round", "round_number", type=int, help="Show this round; 0 is the setup.")
@out_dir_option
@json_option
def show(run_id: str, round_number: int | None, out_dir: str, as_json: bool) -> None:
    """Show one run or round. A stale run folder is exported again."""
    archive = Archive(out_dir, create=False)
    if round_number is None:
        (print_json if as_json else say_run)(show_run(archive, run_id))
    else:
        (print_json if as_json else _say_round)(show_round(archive, run_id, round_number))


def _say_setup(setup: Json) -> None:
    intention = setup["intention"]
    say(f"Intention ({intention['source']})", bold=True)
    for part in ("seed", "theme", "mood", "season", "scene", "arc", "error"):
        if intention.get(part):
            say(f"  {part}: {intention[part]}")
    say("Allusions", bold=True)
    say(f"  {'、'.join(allusion['name'] for allusion in setup['pool']['allusions']) or 'none'}")


def _say_round(row: Json) -> None:
    if row["round"] == 0:
        _say_setup(row)
    for poem in row.get("candidates", ()):
        say(f"{poem['id']}{' (selected)' if poem['id'] == row['selected']['id'] else ''}", bold=True)
        say_poem(poem)
        say_scores(poem)
        for reason in poem["reasons"]:
            say(f"  - {reason}", dim=True)
        say()
    say(f"Memory after round {row['round']} (version {row['memory']['version']})", bold=True)
    say_memory(row["memory"])
    for rejection in row.get("rejected", ()):
        say(f"  rejected: {rejection['text']} ({rejection['reason']})", dim=True)


@click.command()
@click.argument("first_id", metavar="A")
@click.argument("second_id", metavar="B")
@out_dir_option
@json_option
def diff(first_id: str, second_id: str, out_dir: str, as_json: bool) -> None:
    """Show where two runs part, and how their settings, poems, scores and memories differ."""
    found = compare_runs(Archive(out_dir, create=False).runs, first_id, second_id)
    if as_json:
        print_json(found)
        return
    parting = found["parts_at_round"]
    say(f"A {first_id}\nB {second_id}")
    say(f"They part at round {parting}." if parting else "Their rounds are the same.", bold=True)
    for setting in found["settings"]:
        say(f"  {setting['key']}: {setting['a']} in A, {setting['b']} in B")
    for row in found["rounds"]:
        _say_pair(f"Round {row['round']}", row)
    if parting:
        _say_pair("Best", found["best"])
    for side in "ab":
        if lessons := found["memory"][f"only_{side}"]:
            say(f"\nOnly in {side.upper()}'s memory", bold=True)
            say("\n".join(f"  {lesson['list']}: {lesson['text']}" for lesson in lessons))


def _say_pair(heading: str, pair: Json) -> None:
    say(f"\n{heading}", bold=True)
    for side in "ab":
        if poem := pair[side]:
            say(f"  {side.upper()}, score {number(poem.get('overall_score', poem['selection_score']))}")
            say_poem(poem, "    ")
