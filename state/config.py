"""Every setting of a run. An unknown key is a mistake."""

import re
from typing import Annotated, Any, Literal, get_args
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    SecretStr,
    StringConstraints,
    field_validator,
    model_validator,
)

from .base import Json, Record
from .limits import MAX_CONFIG_BYTES, MAX_DRAFTS, MAX_ROUNDS

RhymeBookName = Literal["cilin", "pingshui", "xinyun", "tongyun"]
Dimension = Literal["informativeness", "aesthetic", "structure", "tonal", "rhyme"]
RoleName = Literal["intention", "poet", "reviser", "judge", "memory"]
Rounds = Annotated[int, Field(ge=1, le=MAX_ROUNDS)]
Cap = Annotated[int, Field(ge=0, le=200)]

_KEY_LIKE = re.compile(r"\bsk-|(?=[A-Za-z]*\d)[A-Za-z\d]{20}|[\w-]{48}", re.ASCII)


def looks_like_key(text: str) -> bool:
    mixed = len(text) >= 20 and all(re.search(kind, text) for kind in ("[a-z]", "[A-Z]", "[0-9]"))
    return mixed or _KEY_LIKE.search(text) is not None


def _variable_name(name: str) -> str:
    one_case = name.isupper() or name.islower()
    if not (name.isascii() and name.isidentifier() and one_case) or looks_like_key(name):
        raise ValueError("should be the name of a variable, such as MY_API_KEY; its value goes in .env")
    return name


def api_root(url: str) -> str:
    """A base URL is stored with the run, so it may not carry a password or a query."""
    url = url.strip()
    try:
        parts = urlsplit(url)
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    if not sound or not url.isascii() or not url.isprintable() or re.search(r"[ @?#]", url):
        raise ValueError("should be an address such as https://api.example.com/v1, with no password or query")
    return url.rstrip("/").removesuffix("/chat/completions")


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
VariableName = Annotated[str, AfterValidator(_variable_name)]


class Section(Record):
    model_config = ConfigDict(
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        hide_input_in_errors=True,
        # With any limit set, pydantic also refuses half of a surrogate pair, which no file can hold.
        str_max_length=MAX_CONFIG_BYTES,
    )

    @model_validator(mode="before")
    @classmethod
    def _blank_is_default(cls, data: Any) -> Any:
        """`llm:` with nothing under it, or `k:` with nothing after it, sets nothing."""
        if not isinstance(data, dict):
            return {} if data is None else data
        given = {}
        for key, value in data.items():
            field = cls.model_fields.get(key)
            if field and isinstance(value, bool) and field.annotation is not bool:
                value = str(value).lower()  # Or `k: true` would pass as 1.
            if not field or value not in (None, ""):
                given[key] = value
        return given


class RunSettings(Section):
    cipai: str | None = None
    title: str | None = None
    k: int = Field(default=3, ge=1, le=MAX_DRAFTS)
    rounds: Rounds | None = None
    seed: int | None = Field(default=None, ge=0, lt=2**63)
    judge_mode: Literal["relative", "absolute"] = "relative"
    score_from: Literal["scores", "rank"] = "scores"
    allusion_weight: float = Field(default=0.1, ge=0)
    rhyme_weight: float = Field(default=0.2, ge=0)
    rhyme_book: RhymeBookName = "cilin"


class Provider(Section):
    provider: Literal["openai"] = "openai"
    api_key: SecretStr | None = Field(default=None, exclude=True)
    api_key_env: VariableName | None = None
    base_url: Annotated[str, AfterValidator(api_root)] | None = None
    base_url_env: VariableName | None = None
    timeout: float = Field(default=180, gt=0, le=86_400, description="Seconds for a call and its retries.")
    max_retries: int = Field(default=3, ge=0, le=20)
    max_in_flight: int | None = Field(default=None, ge=1)


class Price(Section):
    """US dollars for a million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)


class ModelSettings(Section):
    provider_ref: Name | None = None
    model: Name | None = None
    temperature: float | None = Field(default=None, ge=0, le=2)
    max_tokens: int | None = Field(default=None, ge=1)
    extra_body: dict[str, JsonValue] = Field(default_factory=dict)
    price: Price | None = None

    @field_validator("extra_body")
    @classmethod
    def _only_extras(cls, body: dict[str, JsonValue]) -> dict[str, JsonValue]:
        if taken := sorted({"model", "messages", "stream", "n", "api_key"} & body.keys()):
            raise ValueError(f"may not set {', '.join(taken)}")
        return body


class LlmSettings(Section):
    poet: ModelSettings = Field(default_factory=ModelSettings)
    judge: ModelSettings = Field(default_factory=ModelSettings)
    judges: list[ModelSettings] = Field(default_factory=list, max_length=16)
    memory: ModelSettings = Field(default_factory=ModelSettings)
    intention: ModelSettings = Field(default_factory=ModelSettings)
    reviser: ModelSettings = Field(default_factory=ModelSettings)

    def roles(self) -> dict[str, ModelSettings]:
        """Each role and each seat of the panel, by its key under `llm`."""
        named = {role: getattr(self, role) for role in get_args(RoleName)}
        return named | {f"judges.{seat}": judge for seat, judge in enumerate(self.judges)}


class IntentionSettings(Section):
    enabled: bool = True
    seed: str = Field(default="", max_length=2_000)
    max_chars: int = Field(default=600, ge=20, le=10_000)


class PromptSettings(Section):
    profile: Literal["v1", "v2"] = "v2"
    dir: str | None = Field(default=None, description="A folder whose files replace the shipped prompts.")
    intention: IntentionSettings = Field(default_factory=IntentionSettings)


class Switch(Section):
    enabled: bool = False


class MemorySettings(Section):
    max_inspirations: Cap = 20
    max_revision_checks: Cap = 20
    max_avoid_patterns: Cap = 20
    max_rhyme_lessons: Cap = 20
    max_good_phrases: Cap = 10
    max_bad_cases: Cap = 10
    prompt_allusion_items: Cap = 8
    prompt_allusion_forms_per_item: int = Field(default=2, ge=1, le=20)
    frozen: bool = False


class KgSettings(Section):
    enabled: bool = True
    top_k: int = Field(default=8, ge=1, le=50)
    files: Annotated[list[str], BeforeValidator(_listed)] = Field(
        default_factory=list, description="The user's own allusions."
    )


class RepairSettings(Section):
    enabled: bool = True
    model_tries: int = Field(default=2, ge=0, le=10)


class ConvergenceSettings(Section):
    target_score: float = Field(default=8.0, ge=0)
    plateau_epsilon: float = Field(default=0.1, ge=0)
    max_rounds: Rounds = 5
    weights: dict[Dimension, Annotated[float, Field(ge=0)]] = Field(default_factory=dict)
    max_tokens: int | None = Field(default=None, ge=1)
    max_cost: float | None = Field(default=None, gt=0)

    @field_validator("weights")
    @classmethod
    def _something_counts(cls, weights: dict[Dimension, float]) -> dict[Dimension, float]:
        if not any(weights.get(dimension, 1) for dimension in get_args(Dimension)):
            raise ValueError("should give at least one dimension a weight above 0")
        return weights


class JudgeCacheSettings(Switch):
    path: str | None = None


class Config(Section):
    run: RunSettings = Field(default_factory=RunSettings)
    providers: dict[str, Provider] = Field(default_factory=dict)
    llm: LlmSettings = Field(default_factory=LlmSettings)
    prompts: PromptSettings = Field(default_factory=PromptSettings)
    last_round_poem: Switch = Field(default_factory=Switch)
    rhyme_memory: Switch = Field(default_factory=Switch)
    memory_settings: MemorySettings = Field(default_factory=MemorySettings)
    kg: KgSettings = Field(default_factory=KgSettings)
    repair: RepairSettings = Field(default_factory=RepairSettings)
    convergence: ConvergenceSettings = Field(default_factory=ConvergenceSettings)
    judge_cache: JudgeCacheSettings = Field(default_factory=JudgeCacheSettings)

    def to_json_with_keys(self) -> Json:
        """For layering in memory. A typed key stays a SecretStr, which no JSON writer accepts."""
        data = self.to_json()
        for name, provider in self.providers.items():
            if provider.api_key:
                data["providers"][name]["api_key"] = provider.api_key
        return data
