"""Running the nodes again on recorded replies, and comparing what comes out."""

from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import pairwise

from ..nodes.context import Context, Session
from ..state.base import Json
from ..state.config import JudgeCacheSettings
from ..state.errors import InputError, RunError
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
        kept = self._before(self.wanted[0])
        origin = Origin("replay", source_id, only_round and only_round - 1)
        runs.create(self._entry(self.wanted[0], kept and kept.id), runs.config(source_id), origin)

    def events(self, session: Session) -> Generator[Json]:
        runs = self.archive.runs
        starts = [index for index, link in enumerate(self.wanted) if index == 0 or link.kind == "setup"]
        for start, end in pairwise([*starts, len(self.wanted)]):
            yield from self._stretch(self.wanted[start:end], session)
            if self.difference:
                break
        run = runs.get(self.run_id)
        if run["status"] != "finished" and run["rounds"]:
            # No last judging was recorded for this point, so chat judges' earlier scores stand.
            state = runs.state(run["head"])
            runs.update(self.run_id, entry=state | {"stop_reason": state["stop_reason"] or "fixed"})
            yield from self.driver.events(self.run_id, self._context(self.wanted[-1], session, []), True)

    def _stretch(self, links: list[Link], session: Session) -> Iterator[Json]:
        runs = self.archive.runs
        runs.update(self.run_id, entry=self._entry(links[0], runs.get(self.run_id)["head"]))
        expected = iter(links)
        with closing(
            self.driver.events(self.run_id, self._context(links[0], session, links), True)
        ) as events:
            try:
                for event in events:
                    yield event
                    if event["event"] == "setup" and links[0].kind != "setup":
                        continue
                    link = next(expected)
                    self.difference = self._compare(link, event)
                    if self.difference or link == links[-1]:
                        return
            except RunError as error:
                self.difference = f"{_name(next(expected))}: {error.__cause__ or error}"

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

    def _context(self, first: Link, session: Session, links: list[Link]) -> Context:
        setup = [link for link in self.lineage if link.kind == "setup" and link.id <= first.id][-1]
        config = parse_config(self.archive.runs.body(setup.id)["config"])
        script = {str(link.round) if link.kind == "round" else link.kind: link.id for link in links}
        return Context(
            config=config.model_copy(update={"judge_cache": JudgeCacheSettings()}),
            session=replace(session, script=script),
        )

    def _compare(self, link: Link, event: Json) -> str | None:
        if event["event"] != link.kind:
            return f"{_name(link)}: the replay went on to a {event['event']} record instead"
        old, new = (
            {key: value for key, value in body.items() if key not in _UNCOMPARED}
            for body in (self.archive.runs.body(link.id), event)
        )
        head = self.archive.runs.get(self.run_id)["head"]
        asked = {old.key: old.prompt_hash for old in self.archive.replies.claimed(link.id)}
        changed = sorted(
            new.key for new in self.archive.replies.claimed(head) if asked.get(new.key) != new.prompt_hash
        )
        found = first_difference(old, new) or (changed and f"the prompt of call {changed[0]} has changed")
        return f"{_name(link)}: {found}" if found else None


def _name(link: Link) -> str:
    return {"setup": "the setup", "round": f"round {link.round}", "final": "the last judging"}[link.kind]
