"""How two records, or two runs, differ."""

from itertools import zip_longest
from typing import Any

from .runs import Runs

Json = dict[str, Any]
SHOWN_CHARS = 160


def differences(old: Any, new: Any, path: str = "") -> list[tuple[str, Any, Any]]:
    """Each place where two JSON values differ, in the order of their fields."""
    if old == new:
        return []
    if isinstance(old, dict) and isinstance(new, dict):
        parts = [(old.get(key), new.get(key), f"{path}.{key}".lstrip(".")) for key in old | new]
    elif isinstance(old, list) and isinstance(new, list):
        parts = [(a, b, f"{path}[{index}]") for index, (a, b) in enumerate(zip_longest(old, new))]
    else:
        return [(path, old, new)]
    return [found for part in parts for found in differences(*part)]


def first_difference(old: Any, new: Any) -> str | None:
    for path, was, now in differences(old, new):
        return f"{path} was {was!r:.{SHOWN_CHARS}} and is now {now!r:.{SHOWN_CHARS}}"
    return None


def compare_runs(runs: Runs, first_id: str, second_id: str) -> Json:
    pair = [runs.get(first_id), runs.get(second_id)]
    rounds = [[link.id for link in runs.lineage(run["head"]) if link.kind == "round"] for run in pair]
    parted: list[Json] = []
    for number, records in enumerate(zip_longest(*rounds), 1):
        if records[0] != records[1]:
            bodies = [runs.body(record) if record else None for record in records]
            if parted or _substance(bodies[0]) != _substance(bodies[1]):
                parted.append({"round": number, "a": _outline(bodies[0]), "b": _outline(bodies[1])})
    states = [runs.state(run["head"]) if run["head"] else {} for run in pair]
    memories = [_lessons(state.get("memory", {})) for state in states]
    settings = differences(runs.config(first_id), runs.config(second_id))
    return {
        "a": first_id,
        "b": second_id,
        "parts_at_round": parted[0]["round"] if parted else None,
        "settings": [{"key": key, "a": a, "b": b} for key, a, b in settings],
        "rounds": parted,
        "best": {side: (state.get("top") or [None])[0] for side, state in zip("ab", states, strict=True)},
        "memory": {
            f"only_{side}": [{"list": name, "text": text} for name, text in own if (name, text) not in other]
            for side, own, other in (("a", *memories), ("b", *reversed(memories)))
        },
    }


def _substance(body: Json | None) -> object:
    return body and (body["round"]["candidates"], body["round"]["selected"], body["snapshot"]["memory"])


def _outline(body: Json | None) -> Json | None:
    if not body:
        return None
    selected = body["round"]["selected"]
    return {key: selected[key] for key in ("text", "selection_score")} | {"scores": body["trace"]["scores"]}


def _lessons(memory: Json) -> list[tuple[str, str]]:
    return [
        (name, entry["text"])
        for name, entries in memory.items()
        if isinstance(entries, list)
        for entry in entries
    ]
