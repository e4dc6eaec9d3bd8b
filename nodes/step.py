"""One node's view of the run: its state as models, its roles, and its calls."""

from functools import cached_property, lru_cache
from typing import NoReturn

from langgraph.runtime import Runtime
from pydantic import ValidationError

from ..state.base import Json
from ..state.brief import Brief
from ..state.call import Usage
from ..state.config import Config
from ..state.errors import RunError
from ..state.memory import Memory
from ..state.poem import Candidate
from ..state.run import State
from ..state.scope import machine_part, run_part
from ..tools.ledger import Ledger, usage_of
from ..tools.memory import memory_in
from ..tools.models.budget import Budget
from ..tools.models.cast import Cast, cast_roles
from ..tools.roles import Call
from ..tools.settings import load_config, merged, parse_config
from .context import Context, Session


@lru_cache(maxsize=256)
def ambient_config(run_id: str) -> Config:
    """config.yaml and .env, read once for each run."""
    return load_config(None)


def on_machine(machine: Config, settings: Json) -> Config:
    """A run's settings, with this machine's providers and files."""
    whole = machine.to_json_with_keys()
    if settings == run_part(whole):
        return machine
    return parse_config(merged(run_part(settings), machine_part(whole)))


def _memory(data: Json) -> Memory:
    try:
        return Memory.model_validate(data, extra="forbid")
    except ValidationError:
        # A person edited it at an interrupt, so it is read as a memory file is.
        return memory_in({"memory": data}, "the state's memory")


@lru_cache(maxsize=4096)
def _budgets_of_step(checkpoint_id: str, shared: Budget | None) -> dict[str, Budget]:
    """The parallel tasks of one step hold their calls in flight against one budget."""
    return {}


class Step:
    def __init__(self, state: State, runtime: Runtime[Context]) -> None:
        self.state = state
        self.runtime = runtime
        self.context = runtime.context or Context()
        self.session = self.context.session or Session()
        self.archive = self.session.archive
        self.round = state["round"] + 1
        self.config = on_machine(self.context.config or ambient_config(state["run_id"]), state["settings"])
        self.ledger = Ledger(
            state["run_id"],
            budget=self._budget(),
            replies=self.archive.replies if self.archive else None,
            script=self.session.script,
            cancelled=self.session.cancelled,
        )

    @cached_property
    def roles(self) -> Cast:
        return self.context.roles or cast_roles(self.config)

    @cached_property
    def brief(self) -> Brief:
        state = self.state
        return Brief.model_validate(
            {
                **{key: state.get(key) for key in ("cipai", "title", "intention")},
                "memory": _memory(state["memory"]),
                "last_poem": state["last_poem"] if self.config.last_round_poem.enabled else None,
                "rhyme_book": self.config.run.rhyme_book,
                "allusions": (state["pool"] or {}).get("allusions", []),
            }
        )

    @cached_property
    def candidates(self) -> list[Candidate]:
        return [Candidate.model_validate(candidate) for candidate in self.state["candidates"]]

    @cached_property
    def champion(self) -> Candidate | None:
        champion = self.state["champion"]
        return Candidate.model_validate(champion) if champion else None

    def call(self, *key: str | int) -> Call:
        return Call("/".join(map(str, key)), self.config.run.seed or 0, self.ledger.send)

    def spent(self, task: str) -> Json:
        """The update that reports this node's calls."""
        return {"spent": {task: self.ledger.usage.to_json()}} if self.ledger.exchanges else {}

    def stage_usage(self) -> Usage:
        """What has been spent since the last record, this node included."""
        earlier = map(Usage.model_validate, self.state.get("spent", {}).values())
        return Usage.total([*earlier, self.ledger.usage])

    def run_usage(self) -> Usage:
        return Usage.total([Usage.model_validate(self.state["usage"]), self.stage_usage()])

    def give_up(self, keys: str, message: str) -> NoReturn:
        if self.archive:
            self.archive.replies.discard(self.state["run_id"], keys)
        raise RunError(message)

    def end_early(self, keys: str, message: str) -> Json:
        """A round with nothing to show ends the run: as `budget` if a cap was the cause, else resumable."""
        if not (self.stage_usage().refused and self.state["top"]):
            self.give_up(keys, message)
        return {"stop_reason": "budget"}

    def _budget(self) -> Budget:
        caps, shared = self.config.convergence, self.session.shared_budget
        if caps.max_tokens is None and caps.max_cost is None:
            return Budget(parent=shared)
        budget = Budget(caps.max_tokens, caps.max_cost, *self._paid(), shared)
        step = self.runtime.execution_info
        return _budgets_of_step(step.checkpoint_id, shared).setdefault("budget", budget) if step else budget

    def _paid(self) -> tuple[int, float]:
        """The tokens and cost that count against the caps."""
        state, recorded = self.state, Usage.model_validate(self.state["usage"])
        if not self.archive:
            spent = Usage.total([recorded, *map(Usage.model_validate, state.get("spent", {}).values())])
            return spent.tokens, spent.cost or 0.0
        # Loose replies include those of tasks that finished before the run was cut.
        spent = Usage.total([recorded, *map(usage_of, self.archive.replies.loose(state["run_id"]))])
        run = self.archive.runs.get(state["run_id"])
        # The run's own bill also holds the attempts at earlier rounds that failed. A fork has none yet.
        billed = (run["tokens"], run["cost"] or 0.0) if run["head"] == state["record"] else (0, 0.0)
        return max(spent.tokens, billed[0]), max(spent.cost or 0.0, billed[1])
