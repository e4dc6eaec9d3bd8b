"""Check the input and make the first state, before any model is called."""

import secrets
from typing import Any

from langgraph.runtime import Runtime

from ..state.base import Json
from ..state.call import Usage
from ..state.config import Config
from ..state.errors import InputError
from ..state.limits import MAX_TITLE_CHARS
from ..state.memory import Memory
from ..state.run import BETWEEN_ROUNDS, Input
from ..state.scope import machine_part, run_part
from ..state.trace import Progress
from ..tools.allusions.lexicon import check_files
from ..tools.chat_roles import check_prompts
from ..tools.memory import cold_start, for_tune
from ..tools.models.cast import Cast, cast_roles
from ..tools.prosody import resolve_tune
from ..tools.settings import merged
from ..tools.storage.runs import Origin, new_run_id
from .context import Context
from .step import ambient_config, on_machine


def start(state: Input, runtime: Runtime[Context]) -> Json:
    context = runtime.context or Context()
    if forbidden := machine_part(context.settings):
        raise InputError(f"keys, addresses and files ({', '.join(forbidden)}) are set only in the config")
    run_id = new_run_id()
    machine = context.config or ambient_config(run_id)
    asked = {key: value for key, value in state.items() if value is not None}
    config = on_machine(machine, merged(merged(machine.to_json(), context.settings), {"run": asked}))
    config = settled(config)
    first = first_state(run_id, config, ready_roles(config, context.roles))
    if context.session and (archive := context.session.archive):
        thread_id = runtime.execution_info and runtime.execution_info.thread_id
        archive.runs.create(first, config.to_json(), Origin(), thread_id)
    # Cleared, so that the thread's next input does not inherit them.
    return first | {"rounds": None, "seed": None}


def settled(config: Config) -> Config:
    """The config with its tune's main name, a clean title and a seed."""
    run = config.run
    if not (run.cipai or "").strip():
        raise InputError("no tune is named: give a cipai, such as 鹧鸪天")
    title = " ".join((run.title or "").split())
    if not any(character.isprintable() and not character.isspace() for character in title):
        raise InputError("the title is empty: say what the ci is about, such as 雪夜访友")
    if len(title) > MAX_TITLE_CHARS:
        raise InputError(f"the title has {len(title)} characters; the limit is {MAX_TITLE_CHARS}")
    chosen: dict[str, Any] = {"cipai": resolve_tune(run.cipai or ""), "title": title}
    if run.seed is None:
        chosen["seed"] = secrets.randbits(32)
    return config.model_copy(update={"run": run.model_copy(update=chosen)})


def ready_roles(config: Config, roles: Cast | None = None) -> Cast:
    """Find a missing key or a broken file now, not after the first paid call."""
    roles = roles or cast_roles(config)
    roles.require_keys()
    check_prompts(config)
    check_files(config.kg.files)
    return roles


def first_state(run_id: str, config: Config, roles: Cast, memory: Memory | None = None) -> Json:
    cipai = config.run.cipai or ""
    return {
        "run_id": run_id,
        "record": None,
        "cipai": cipai,
        "title": config.run.title,
        "settings": run_part(config.to_json()),
        "models": roles.names(),
        "poet": None,
        "round": 0,
        "intention": None,
        "pool": None,
        "memory": cold_start(cipai, config, memory and for_tune(memory, cipai)).to_json(),
        "last_poem": None,
        "champion": None,
        "top": [],
        "best": None,
        "progress": Progress().to_json(),
        "usage": Usage().to_json(),
        "stop_reason": None,
        **BETWEEN_ROUNDS,
    }
