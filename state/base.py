from typing import Any

from pydantic import BaseModel, ConfigDict

Json = dict[str, Any]


class Record(BaseModel):
    """Stored as plain JSON and validated on read, so that a renamed class cannot lose data."""

    model_config = ConfigDict(defer_build=True)

    def to_json(self) -> Json:
        return self.model_dump(mode="json")
