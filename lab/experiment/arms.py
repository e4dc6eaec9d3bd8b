"""From a grid and a config to each arm's config, all with the same number of drafts."""

from dataclasses import dataclass
from functools import cached_property

from ...graph.options import Options, new_config
from ...state.base import Json
from ...state.config import Config, ModelSettings
from ...state.errors import InputError
from ...state.limits import MAX_DRAFTS
from ...tools.models.cast import role_settings
from ...tools.roles import EMBEDDED
from ...tools.settings import load_config, merged
from .fingerprint import fingerprint
from .grid import Grid

DEFAULT_ROUNDS = 3
EVOLVE, EVOLVED, INITIAL = "evolve", "transfer_evolved", "transfer_initial"
ONE_FROZEN_ROUND: Json = {"memory_settings": {"frozen": True}, "run": {"rounds": 1}}
PRESETS: dict[str, Json] = {
    EVOLVE: {},
    "frozen": {"memory_settings": {"frozen": True}},
    "best_of_n": ONE_FROZEN_ROUND,
    "no_allusions": {"kg": {"enabled": False}},
    "v1_prompts": {"prompts": {"profile": "v1"}},
    "no_repair": {"repair": {"enabled": False}},
}
WRITERS = ("poet", "reviser", "intention", "memory")


@dataclass(frozen=True, eq=False)
class Arm:
    name: str
    config: Config

    @cached_property
    def model(self) -> str:
        return self.config.llm.poet.model or EMBEDDED

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.config)

    @property
    def judge_names(self) -> list[str]:
        roles = role_settings(self.config)
        return [own.model or EMBEDDED for key, own in roles.items() if key.startswith("judge")]

    def on(self, **run: object) -> Config:
        """The config for one tune, title or seed."""
        return self.config.model_copy(update={"run": self.config.run.model_copy(update=run)})


class Arms:
    """The layers, lowest first: the config file, the grid, the caller's options, the model, the arm."""

    def __init__(self, grid: Grid, options: Options) -> None:
        self.grid = grid
        self._mock = options.get("mock", False)
        machine = new_config({"config": options.get("config")}).to_json_with_keys()
        # A cached verdict would not be fresh, and would make one arm look cheaper than the next.
        machine = merged(machine, {"judge_cache": {"enabled": False}, "memory_settings": {"frozen": False}})
        layers = merged(merged(machine, grid.config), {"run": {"rounds": grid.rounds} if grid.rounds else {}})
        base = new_config({**options, "config": layers})
        self.rounds = base.run.rounds or DEFAULT_ROUNDS
        self.drafts = self.rounds * base.run.k
        self.seeds = grid.seeds or [base.run.seed or 0]
        self._base = self._changed(base, {"run": {"rounds": self.rounds, "cipai": None, "title": None}})
        models = [] if self._mock or options.get("model") else grid.models
        self.bases = [self._written_by(model) for model in models] or [self._base]
        self._overrides = _overrides_by_arm(grid)

    def of(self, base: Config) -> list[Arm]:
        """The grid's arms on one model. The first is compared with each of the others."""
        arms = []
        for name, overrides in self._overrides.items():
            try:
                arms.append(Arm(name, self._with_equal_drafts(self._changed(base, overrides), base)))
            except InputError as error:
                raise InputError(f"arm {name}: {error}") from None
        return arms

    def for_transfer(self, base: Config) -> tuple[Arm, Arm]:
        config = self._changed(base, ONE_FROZEN_ROUND)
        return Arm(EVOLVED, config), Arm(INITIAL, config)

    def for_judging(self) -> Arm:
        """One panel judges every pair: the grid's judge, else that which selects for the first model."""
        if self.grid.judge is None:
            return Arm("judging", self.bases[0])
        panel = {"judge": ModelSettings().to_json(), "judges": [self.grid.judge.to_json()]}
        # Not merged over the selecting judge, whose extra fields are for another model.
        config = self._base.to_json_with_keys()
        config["llm"] |= panel
        return Arm("judging", load_config(base=config, mock=self._mock))

    def _changed(self, config: Config, overrides: Json) -> Config:
        return load_config(base=merged(config.to_json_with_keys(), overrides), mock=self._mock)

    def _written_by(self, model: ModelSettings) -> Config:
        config = self._base.to_json_with_keys()
        for role in WRITERS:
            settings = config["llm"][role]
            if (settings["model"] or self._base.llm.poet.model) != model.model:
                settings |= {"price": None, "extra_body": {}}  # They were the other model's.
            settings |= model.model_dump(mode="json", exclude_unset=True)
        return load_config(base=config)

    def _with_equal_drafts(self, config: Config, base: Config) -> Config:
        """An arm that changes k or rounds has the other changed to match."""
        k, rounds = config.run.k, config.run.rounds or self.rounds
        if k == base.run.k:
            k = self.drafts // rounds
        elif rounds == self.rounds:
            rounds = self.drafts // k
        if k * rounds != self.drafts:
            raise InputError(
                f"its run.k and run.rounds cannot make the {self.drafts} drafts that every arm gets"
            )
        if k > MAX_DRAFTS:
            raise InputError(
                f"it would write {k} drafts in a round, and the limit is {MAX_DRAFTS}; "
                "lower rounds or run.k, or leave this arm out"
            )
        return self._changed(config, {"run": {"k": k, "rounds": rounds}})


def _overrides_by_arm(grid: Grid) -> dict[str, Json]:
    if taken := sorted(grid.variants.keys() & {EVOLVE, "frozen", "best_of_n", EVOLVED, INITIAL}):
        raise InputError(f"variants.{taken[0]} has the name of a built-in arm; choose another")
    known = PRESETS | grid.variants
    if unknown := [name for name in grid.arms if name not in known]:
        raise InputError(f"there is no arm {unknown[0]}: use {', '.join(known)}, or define it under variants")
    names = sorted(dict.fromkeys([*grid.arms, *grid.variants]), key=lambda name: name != EVOLVE)
    return {name: known[name] for name in names}
