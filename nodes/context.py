"""The runtime context: what a run is given that is never checkpointed."""

import threading
from dataclasses import dataclass, field
from typing import Annotated

from pydantic import Field, InstanceOf
from pydantic.json_schema import SkipJsonSchema

from ..state.base import Json
from ..state.config import Config
from ..state.errors import InputError
from ..tools.ledger import Script
from ..tools.models.budget import Budget
from ..tools.models.cast import Cast
from ..tools.storage.archive import Archive


@dataclass(frozen=True)
class Session:
    """Where a run is stored, and what its driver asks of it."""

    archive: Archive | None = None
    script: Script | None = None
    shared_budget: Budget | None = None
    cancelled: threading.Event | None = None


@dataclass(frozen=True)
class Context:
    """Only `settings` can come from JSON, so no request to a server can redirect a key or name a file."""

    settings: Annotated[
        Json, Field(description='Optional: sections of the config to change, such as {"run": {"k": 5}}.')
    ] = field(default_factory=dict)
    config: SkipJsonSchema[InstanceOf[Config] | None] = None
    """Used in place of config.yaml."""
    roles: SkipJsonSchema[InstanceOf[Cast] | None] = None
    """Your own poet, judges and so on, in place of those that the config names."""
    session: SkipJsonSchema[InstanceOf[Session] | None] = None

    def __post_init__(self) -> None:
        if not isinstance(self.settings, dict):
            raise InputError('the settings must be sections of the config, such as {"run": {"k": 5}}')
        for name, kind in (("config", Config), ("roles", Cast), ("session", Session)):
            if not isinstance(getattr(self, name), kind | None):
                raise InputError(
                    f"the context's {name} must be a {kind.__name__}; plain values go in settings"
                )
