"""Running the nodes again on recorded replies, and comparing what comes out."""

import os
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import pairwise

from ..nodes.context import Context, Session
from ..state.base import Json
from ..state.config import Config, JudgeCacheSettings
from ..state.errors import InputError, PoetError
from ..tools.settings import parse_config
from ..tools.storage.compare import first_difference
from ..tools.storage.runs import Link, Origin
from .driver import Driver

# Parts of a setup record that describe the replaying machine, not the run.
_UNCOMPARED = ("config", "event", "run_id")


class Replay:
    """A run's records fall into stretches, each under one setup: a branch or a changed setting starts one."""

    def __init__(self, driver: Driver, source_id: str, run_id: str, only_round: int | None) -> None:
        self.driver, self.archive, self.run_id = driver, driver.archive, run_id
        self.difference: str | None = None
        runs = self.archive.runs
        source = runs.get(source_id)
        self.lineage = runs.lineage(source["head"])
        self.wanted = self.lineage
        if only_round is not None:
            if only_round < 1:
                raise InputError("rounds are counted from 1")
            self.wanted = [runs.round_link(source, only_round)]
        if not source["rounds"]:
            raise InputError(f"run {source_id} has no finished round to replay")
        self.origin = Origin("replay", source_id, only_round and only_round - 1)
        self.source_config = runs.config(source_id)

    def events(self) -> Generator[Json]:
        runs, first = self.archive.runs, self.wanted[0]
        kept = self._before(first)
        runs.create(self._entry(first, kept and kept.id), self.source_config, self.origin)
        starts = [index for index, link in enumerate(self.wanted) if index == 0 or link.kind == "setup"]
        for start, end in pairwise([*starts, len(self.wanted)]):
            yield from self._stretch(self.wanted[start:end])
            if self.difference:
                break
        run = runs.get(self.run_id)
        if run["status"] != "finished" and run["rounds"]:
            # No last judging was recorded for this point, so chat judges' earlier scores stand.
            state = runs.state(run["head"])
            entry = state | {
                "run_id": self.run_id,
                "poet": None,
                "stop_reason": state["stop_reason"] or "fixed",
            }
            yield from self._drive(entry, self._config(self.wanted[-1])[0], [])

    def _drive(self, entry: Json, config: Config, links: list[Link]) -> Generator[Json]:
        self.archive.runs.update(self.run_id, entry=entry)
        script = {str(link.round) if link.kind == "round" else link.kind: link.id for link in links}
        context = Context(config=config, session=Session(self.archive, script))
        return self.driver.events(self.run_id, context, restart=True)

    def _stretch(self, links: list[Link]) -> Iterator[Json]:
        entry = self._entry(links[0], self.archive.runs.get(self.run_id)["head"])
        (config, gone), waiting = self._config(links[0]), deque(links)
        with closing(self._drive(entry, config, links)) as events:
            try:
                for event in events:
                    yield event
                    # A round replayed alone gets a setup that its original did not have.
                    if event["event"] == "setup" and links[0].kind != "setup":
                        continue
                    found = self._changed_record(waiting[0], event)
                    if not found and not gone:
                        found = self._changed_prompt(waiting[0])
                    if found or len(waiting) == 1:
                        break
                    waiting.popleft()
                else:
                    found = "the replay ended before it"
            except PoetError as error:
                found = str(error.__cause__ or error)
        if found:
            missing = f" (the run used {', '.join(gone)}, which is gone)" if gone else ""
            self.difference = f"{_name(waiting[0])}: {found}{missing}"

    def _entry(self, first: Link, head: int | None) -> Json:
        """The state from which `first` was made."""
        runs = self.archive.runs
        earlier = self._before(first)
        state = runs.state(earlier.id if earlier and first.kind != "setup" else first.id)
        if first.kind == "setup" and runs.body(first.id)["planned"]:
            state |= {"intention": None, "usage": runs.state(earlier.id)["usage"] if earlier else {}}
        return state | {"run_id": self.run_id, "record": head, "poet": None}

    def _before(self, link: Link) -> Link | None:
        position = self.lineage.index(link)
        return self.lineage[position - 1] if position else None

    def _config(self, link: Link) -> tuple[Config, list[str]]:
        """The config that `link` was made under, less the files that are gone, which it also names."""
        setup = [other for other in self.lineage if other.kind == "setup" and other.id <= link.id][-1]
        config = parse_config(self.archive.runs.body(setup.id)["config"])
        gone = [path for path in (config.prompts.dir, *config.kg.files) if path and not os.path.exists(path)]
        config.judge_cache = JudgeCacheSettings()
        config.kg.files = [path for path in config.kg.files if path not in gone]
        if config.prompts.dir in gone:
            config.prompts.dir = None
        return config, gone

    def _changed_record(self, link: Link, event: Json) -> str | None:
        if event["event"] != link.kind:
            return f"the replay went on to a {event['event']} record instead"
        old, new = (
            {key: value for key, value in body.items() if key not in _UNCOMPARED}
            for body in (self.archive.runs.body(link.id), event)
        )
        return first_difference(old, new)

    def _changed_prompt(self, link: Link) -> str | None:
        replies, head = self.archive.replies, self.archive.runs.get(self.run_id)["head"]
        asked = {old.key: old.prompt_hash for old in replies.claimed(link.id)}
        again = {new.key: new.prompt_hash for new in replies.claimed(head)}
        changed = [key for key in asked.keys() & again.keys() if asked[key] != again[key]]
        return f"the prompt of call {min(changed)} has changed" if changed else None


def _name(link: Link) -> str:
    return {"setup": "the setup", "round": f"round {link.round}", "final": "the last judging"}[link.kind]
