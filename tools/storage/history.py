"""Looking at stored runs."""

from typing import Any

from .archive import Archive
from .folder import best_of

Json = dict[str, Any]


def list_runs(archive: Archive) -> list[Json]:
    """Oldest first, so a parent comes before its branches."""
    return [_summary(archive, run) for run in archive.runs.all()]


def show_run(archive: Archive, run_id: str) -> Json:
    """A run's summary and results. Its folder is exported again if it is stale."""
    run = archive.runs.get(run_id)
    summary = _summary(archive, run)
    folder = archive.folder(run_id)
    # A live run writes its own folder.
    if summary["status"] != "running" and archive.database.writable:
        folder.refresh()
    state = archive.runs.latest_state(run)
    best = best_of(state)
    return summary | {
        "run_dir": str(folder.path),
        "seed": state["settings"]["run"]["seed"],
        **{key: state[key] for key in ("models", "poet", "usage", "memory")},
        "best": {key: value for key, value in best.items() if key != "top"} if best["top"] else None,
        "flaw": _flaw(best) if best["top"] else None,
    }


def show_round(archive: Archive, run_id: str, number: int) -> Json:
    """A round's candidates, patch, memory and trace; for round 0, the setup."""
    link = archive.runs.round_link(archive.runs.get(run_id), number)
    body = archive.runs.body(link.id)
    if number == 0:
        return {"run_id": run_id, "round": 0, **body, "memory": archive.runs.state(link.id)["memory"]}
    return {"run_id": run_id, **body["round"], **body["snapshot"], "trace": body["trace"]}


def _flaw(poem: Json) -> str | None:
    """Why even the best poem is not one to use."""
    if poem["copied"]:
        return f"it copies earlier poems: {'、'.join(poem['copied'])}"
    if not poem["conforms"]:
        return f"it has faults of {', '.join(dict.fromkeys(fault['kind'] for fault in poem['faults']))}"
    return None


def _summary(archive: Archive, run: Json) -> Json:
    shown = {key: value for key, value in run.items() if key not in ("id", "head")}
    return {"run_id": run["id"], **shown, "status": archive.status(run)}
