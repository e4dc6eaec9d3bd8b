"""A run's records, read once from first to last."""

from dataclasses import dataclass, field
from typing import Any

from ...state.base import Json
from ...state.scope import run_part
from ...tools.storage.archive import Archive
from ...tools.storage.compare import differences
from ...tools.storage.replies import Exchange
from ...tools.storage.runs import Link
from .lessons import Change, Lessons


@dataclass
class Stage:
    link: Link
    body: Json
    seconds: float
    """Since the record before it, so with any pause before a resume."""
    change: Change | None = None
    settings: list[tuple[str, Any, Any]] = field(default_factory=list)
    """For a setup, how it differs from the one before."""

    @property
    def new_champion(self) -> bool:
        row = self.body["round"]
        return self.link.round > 1 and row["champion"] == row["selected"]["id"]


class History:
    def __init__(self, archive: Archive, run: Json) -> None:
        self.stages: list[Stage] = []
        self.lessons = Lessons()
        self.exchanges: list[Exchange] = []
        clock: dict[str, float] = {}
        settings: Json | None = None
        for link in archive.runs.lineage(run["head"]):
            began = clock.get(link.run_id) or archive.runs.get(link.run_id)["created"]
            clock[link.run_id] = link.created
            body = archive.runs.body(link.id)
            stage = Stage(link, body, max(link.created - began, 0))
            if link.kind == "setup":
                stage.change = self.lessons.follow(archive.runs.state(link.id)["memory"], link.round)
                earlier, settings = settings, run_part(body["config"])
                stage.settings = differences(earlier or settings, settings)
            elif link.kind == "round":
                memory, candidates = body["snapshot"]["memory"], body["round"]["candidates"]
                stage.change = self.lessons.follow(memory, link.round, candidates)
            self.stages.append(stage)
            self.exchanges += archive.replies.claimed(link.id)
        self.exchanges += archive.replies.loose(run["id"])
        self.rounds = {stage.link.round: stage for stage in self.stages if stage.link.kind == "round"}
