"""Closing a stage: its record, its replies and the lasting poet change in one transaction."""

from collections.abc import Callable

from ..state.base import Json
from ..state.run import BETWEEN_ROUNDS, State
from ..tools.storage.runs import RecordKind
from .step import Step

STATE_KEYS = State.__annotations__.keys() - {"rounds", "seed"}


def close_stage(
    step: Step, kind: RecordKind, body: Json, update: Json, teach: Callable[[Json | None], Json] | None = None
) -> Json:
    """Returns the node's whole update. `teach` revises the lasting poet's memory."""
    update = update | BETWEEN_ROUNDS | {"usage": step.run_usage().to_json()}
    state = {key: value for key, value in step.state.items() if key in STATE_KEYS} | update
    if archive := step.archive:
        keys = {"setup": "setup/*", "round": f"{state['round']}/*", "final": "*"}[kind]
        previous, driver = step.state["record"], step.state["run_id"]
        with archive.database.transaction():
            run_id, record = archive.runs.append(kind, body, state)
            archive.replies.claim(driver, keys, record, run_id)
            if run_id != driver:
                update["poet"] = None
            elif teach and step.state["poet"]:
                archive.poets.change(step.state["poet"], teach)
        update |= {"run_id": run_id, "record": record}
        if kind == "round":
            archive.folder(run_id).add_round(body, state | update, previous)
        else:
            archive.folder(run_id).refresh()
    step.runtime.stream_writer({"event": kind, "run_id": (state | update)["run_id"], **body})
    return update
