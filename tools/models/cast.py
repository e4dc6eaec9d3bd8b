"""Which model plays each role."""

from dataclasses import dataclass, field

from ...state.base import Json
from ...state.config import Config, ModelSettings
from ...state.errors import InputError
from ..roles import EMBEDDED, Judge, MemoryEditor, Planner, Poet, Reviser
from ..settings import load_env
from .answers import Tokens
from .chat import VendorModel, chat_model
from .judge_cache import CachedJudge, open_cache

__all__ = ["Cast", "cast_roles", "chat_model", "judge_for", "role_settings"]


def _inherit(own: ModelSettings, parent: ModelSettings, *also: str) -> ModelSettings:
    """The provider always passes down; a price and extra fields only along with their model."""
    names = ["provider_ref", *also]
    if own.model in (None, parent.model) or parent.model is None:
        names += ["model", "price", "extra_body"]
    unset = [name for name in names if getattr(own, name) in (None, {})]
    return own.model_copy(update={name: getattr(parent, name) for name in unset})


def role_settings(config: Config) -> dict[str, ModelSettings]:
    """Each role's settings after inheritance, by its key under `llm`. Seats of a panel replace `judge`."""
    llm = config.llm
    roles = {key: _inherit(own, llm.poet) for key, own in llm.roles().items() if "." not in key}
    if llm.judges:
        judge = roles.pop("judge")
        for seat, own in enumerate(llm.judges):
            roles[f"judges.{seat}"] = _inherit(own, judge, "temperature", "max_tokens")
    return roles


def _is_embedded(settings: ModelSettings) -> bool:
    return settings.model in (None, EMBEDDED)


@dataclass(frozen=True)
class Cast:
    planner: Planner
    poet: Poet
    reviser: Reviser
    judges: list[Judge]
    editor: MemoryEditor
    config: Config = field(default_factory=Config, repr=False)
    models: dict[str, VendorModel] = field(default_factory=dict, repr=False)

    @property
    def embedded(self) -> bool:
        """Whether every role is played by an embedded model."""
        roles = [self.planner, self.poet, self.reviser, *self.judges, self.editor]
        return all(role.name == EMBEDDED for role in roles)

    def names(self) -> Json:
        return {
            "intention": self.planner.name,
            "poet": self.poet.name,
            "reviser": self.reviser.name,
            "judges": [judge.name for judge in self.judges],
            "memory": self.editor.name,
        }

    def require_keys(self) -> None:
        """Raise InputError now for what would otherwise stop the run after calls were paid for."""
        load_env()
        for key, model in self.models.items():
            _ = model.endpoint
            if self.config.convergence.max_cost is not None and model.cost(Tokens()) is None:
                raise InputError(
                    f"convergence.max_cost needs the price of {model.name}, which is unknown: set "
                    f"llm.{key}.price to {{input: …, output: …}} in US dollars for a million tokens"
                )
        if any(isinstance(judge, CachedJudge) for judge in self.judges):
            open_cache(self.config.judge_cache.path)


def _judge(config: Config, model: VendorModel | None, seat: int) -> Judge:
    if model is None:
        from ..embedded.judge import EmbeddedJudge

        return EmbeddedJudge()
    from ..chat_roles import ChatJudge

    judge = ChatJudge(model, config)
    return CachedJudge(judge, model, seat, config.judge_cache.path) if config.judge_cache.enabled else judge


def judge_for(config: Config, settings: ModelSettings) -> Judge:
    return _judge(config, None if _is_embedded(settings) else chat_model(config, settings), seat=0)


def cast_roles(config: Config) -> Cast:
    """Needs no key and no network."""
    from .. import chat_roles
    from ..embedded.editor import EmbeddedMemoryEditor
    from ..embedded.planner import EmbeddedPlanner
    from ..embedded.poet import EmbeddedPoet
    from ..embedded.reviser import EmbeddedReviser

    roles = role_settings(config)
    # The poet comes first, so that a message names the setting which the others inherit.
    keys = sorted(roles, key=lambda key: key != "poet")
    models = {key: chat_model(config, roles[key]) for key in keys if not _is_embedded(roles[key])}
    intention, poet, reviser, memory = map(models.get, ("intention", "poet", "reviser", "memory"))
    seats = [key for key in roles if key.startswith("judge")]
    return Cast(
        planner=chat_roles.ChatPlanner(intention, config) if intention else EmbeddedPlanner(),
        poet=chat_roles.ChatPoet(poet, config) if poet else EmbeddedPoet(),
        reviser=chat_roles.ChatReviser(reviser, config) if reviser else EmbeddedReviser(),
        judges=[_judge(config, models.get(key), seat) for seat, key in enumerate(seats)],
        editor=chat_roles.ChatMemoryEditor(memory, config) if memory else EmbeddedMemoryEditor(),
        config=config,
        models=models,
    )
