"""The grid file: what to run, as the researcher wrote it."""

import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import orjson
from pydantic import AfterValidator, BeforeValidator, Field, ValidationError

from ...state.base import Json
from ...state.config import ModelSettings, Rounds, Section
from ...state.errors import InputError
from ...state.limits import MAX_TITLE_CHARS
from ...state.scope import MACHINE_SECTIONS
from ...tools.prosody import resolve_tune
from ...tools.settings import explain, merged, read_mapping
from ...tools.settings.layers import anchor_paths
from ...tools.settings.mapping import MAX_DEPTH

SHIPPED = Path(__file__).parents[2] / "data" / "acl_experiment"
SHIPPED_GRIDS = {"8x6": SHIPPED / "experiment_config_8x6.json"}


def _title(text: str) -> str:
    title = " ".join(text.split())
    if not any(character.isprintable() and character != " " for character in title):
        raise ValueError("is empty")
    if len(title) > MAX_TITLE_CHARS:
        raise ValueError(f"has {len(title)} characters; the limit is {MAX_TITLE_CHARS}")
    return title


def _tune(name: str) -> str:
    try:
        return resolve_tune(name)
    except InputError as error:
        raise ValueError(f"cannot be used: {error}") from None


def _arm_name(name: str) -> str:
    if not re.fullmatch(r"[^\W\d][\w-]{0,23}", name):
        raise ValueError(
            "should be a name of up to 24 letters, digits, '_' and '-' that starts with a letter"
        )
    return name


def _distinct(items: list[Any]) -> list[Any]:
    """A task that is listed twice would count as two, and narrow the intervals."""
    names = Counter(item.model if isinstance(item, ModelSettings) else item for item in items)
    if repeated := [name for name, count in names.items() if count > 1]:
        raise ValueError(f"lists {repeated[0]} twice")
    return items


def _named_model(value: Any) -> Any:
    if isinstance(value, dict) and not value.get("model"):
        raise ValueError("should name a model")
    return {"model": value} if isinstance(value, str) and value else value


def _overrides(value: Any) -> Any:
    """Sections as in config.yaml, or dotted keys as for `--set`."""
    if not isinstance(value, dict):
        return {} if value is None else value
    nested: Json = {}
    for dotted, setting in value.items():
        for key in reversed(dotted.split(".", MAX_DEPTH)):
            setting = {key: setting}
        nested = merged(nested, setting)
    # Grids are shared, and somebody else's must not pair your key with their address.
    if barred := [name for name in MACHINE_SECTIONS if name in nested]:
        raise ValueError(f"may not set {barred[0]}, which belongs in the config file")
    run = nested.get("run")
    if barred := [key for key in ("cipai", "title", "seed") if isinstance(run, dict) and key in run]:
        raise ValueError(f"may not set run.{barred[0]}: the grid's cipai, titles and seeds decide it")
    return nested


Distinct = AfterValidator(_distinct)
Title = Annotated[str, AfterValidator(_title)]
ArmName = Annotated[str, AfterValidator(_arm_name)]
Model = Annotated[ModelSettings, BeforeValidator(_named_model)]
Overrides = Annotated[Json, BeforeValidator(_overrides)]


class Grid(Section):
    description: str = ""
    cipai: Annotated[list[Annotated[str, AfterValidator(_tune)]], Field(min_length=1), Distinct]
    titles: Annotated[list[Title], Field(min_length=1), Distinct]
    rounds: Rounds | None = None
    arms: Annotated[list[ArmName], Field(min_length=1), Distinct] = Field(
        default=["evolve", "frozen", "best_of_n"]
    )
    variants: dict[ArmName, Overrides] = Field(default_factory=dict)
    seeds: Annotated[list[Annotated[int, Field(ge=0, lt=2**63)]], Distinct] = Field(default_factory=list)
    models: Annotated[list[Model], Distinct] = Field(default_factory=list)
    config: Overrides = Field(default_factory=dict)
    judge: Model | None = None
    transfer: bool = True
    transfer_titles: Annotated[list[Title], Distinct] = Field(default_factory=list)
    max_tokens: int | None = Field(default=None, ge=1)
    max_cost: float | None = Field(default=None, gt=0)

    def unseen_titles(self) -> list[str]:
        """At most one for each title."""
        spare = self.transfer_titles or orjson.loads((SHIPPED / "transfer_titles.json").read_bytes())
        seen = set(self.titles)
        if not (unseen := [title for title in spare if title not in seen]):
            raise InputError("the grid uses every shipped transfer title: list others as transfer_titles")
        return unseen[: len(self.titles)]


def read_grid(source: str | Path | Mapping[str, Any]) -> Grid:
    """A file, the name of a shipped grid, or a grid's data. Paths in a file are relative to it."""
    if isinstance(source, Mapping):
        name, folder, data = "the grid", Path(), dict(source)
    else:
        path = SHIPPED_GRIDS.get(str(source), source)
        name, folder, data = str(source), Path(path).parent, read_mapping(path)
    try:
        grid = Grid.model_validate(data)
    except ValidationError as error:
        raise InputError(f"{name}: {explain(error, Grid)}") from None
    if seen := set(grid.transfer_titles) & set(grid.titles):
        raise InputError(f"{name}: {min(seen)} is among the titles, so it cannot test transfer")
    for overrides in (grid.config, *grid.variants.values()):
        anchor_paths(overrides, folder)
    return grid
