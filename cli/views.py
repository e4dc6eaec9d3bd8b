"""Runs, rounds and memories as terminal text."""

from typing import Any

from .output import say

Json = dict[str, Any]

STOP_REASONS = {
    "target": "every dimension reached its target",
    "plateau": "new poems stopped gaining on the champion",
    "budget": "the cap on rounds, tokens or cost was reached",
    "fixed": "the rounds asked for are done",
}
LESSONS_SHOWN = 3


def number(value: float | None, spec: str = ".2f") -> str:
    return "unscored" if value is None else format(value, spec)


def money(cost: float | None) -> str:
    return "cost unknown" if cost is None else f"${cost:.4f}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def models_line(models: Json) -> str:
    roles = {"poet": models["poet"], "judges": ", ".join(models["judges"]), "memory": models["memory"]}
    if set(roles.values()) == {"embedded"}:
        return "embedded models (no chat model is used)"
    return "; ".join(f"{role} {name}" for role, name in roles.items())


def say_event(event: Json) -> None:
    """Progress, on stderr."""
    if event["event"] == "setup":
        run = event["config"]["run"]
        say(f"Run {event['run_id']}: {run['cipai']}·{run['title']}, {models_line(event['models'])}", err=True)
        _warn("allusions", event["pool"]["error"])
        _warn("the intention fell back to the default", event["intention"]["error"])
    elif event["event"] == "round":
        row, trace = event["round"], event["trace"]
        scores = "  ".join(f"{name} {score:.1f}" for name, score in trace["scores"].items())
        lead = "" if row["margin"] is None else f"  margin {row['margin']:+.2f}"
        say(f"Round {row['round']}: {scores}{lead}  {trace['verdict']}", err=True)
        for error in row["failed_drafts"]:
            _warn("a draft failed", error)
        for ballot in row["ballots"]:
            _warn(f"judge {ballot['judge']}", ballot["error"])
        _warn("the memory got the fallback patch", event["snapshot"]["error"])


def say_poem(poem: Json, indent: str = "  ") -> None:
    for stanza in poem["text"].splitlines():
        say(indent + stanza)


def say_scores(poem: Json) -> None:
    judged = poem.get("final_judging") or poem
    form = "conforms" if poem["conforms"] else counted(len(poem["faults"]), "fault")
    say(
        f"  informativeness {number(judged['informativeness'], '.1f')}"
        f"  aesthetic {number(judged['aesthetic'], '.1f')}"
        f"  tonal {poem['tonal_score']:.2f}  rhyme {poem['rhyme_score']:.2f}"
        f"  score {number(poem.get('overall_score', poem['selection_score']))}  {form}"
    )
    for fault in poem["faults"]:
        say(f"  line {fault['line']}: {fault['message']}", fg="red")
    if poem["copied"]:
        say(f"  copied from earlier poems: {'、'.join(poem['copied'])}", fg="red")
    if mended := [edit for edit in poem["edits"] if edit["accepted"]]:
        say(f"  {counted(len(mended), 'edit')} by {', '.join(dict.fromkeys(edit['by'] for edit in mended))}")
    if poem["allusions"]:
        say(f"  allusions: {'、'.join(allusion['name'] for allusion in poem['allusions'])}")


def say_memory(memory: Json, learned_only: bool = False) -> None:
    for name, entries in memory.items():
        if not isinstance(entries, list):
            continue
        shown = [entry for entry in entries if entry["round"] or not learned_only]
        hidden = max(len(shown) - LESSONS_SHOWN, 0) if learned_only else 0
        if shown:
            say(f"  {name}" + (f" (the last {LESSONS_SHOWN} of {len(shown)})" if hidden else ""))
        for entry in shown[hidden:]:
            scope = "" if entry["scope"] == "general" else f" [{entry['scope']}]"
            say(f"    {entry['text']}{scope}")


def say_run(run: Json) -> None:
    say(f"\n{run['cipai']}·{run['title']}\n", bold=True)
    if best := run["best"]:
        say_poem(best)
        say(f"\nWritten in round {best['round']} by {best['model']}", bold=True)
        say_scores(best)
    say(f"\nWhat the memory learned (version {run['memory']['version']})", bold=True)
    say_memory(run["memory"], learned_only=True)
    reason = run["stop_reason"]
    ending = f"{reason}: {STOP_REASONS[reason]}" if reason else run.get("status", "unfinished")
    say(f"\n{counted(run['rounds'], 'round')}, {ending}. Seed {run['seed']}; {models_line(run['models'])}.")
    if run.get("error"):
        say(run["error"], fg="red")
    usage = run["usage"]
    if usage["calls"]:
        tokens = usage["input_tokens"] + usage["output_tokens"]
        say(f"Its rounds hold {usage['calls']} calls, {tokens:,} tokens, {money(usage['cost'])}.")
    say(f"Files: {run['run_dir']}")


def _warn(subject: str, error: str | None) -> None:
    if error:
        say(f"  Warning, {subject}: {error}", err=True, fg="yellow")
