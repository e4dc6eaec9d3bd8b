"""The graph's input, state and output. State is bounded and holds plain JSON."""

from typing import Annotated, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from .base import Json
from .limits import MAX_ROUNDS, MAX_TITLE_CHARS
from .poem import StopReason


def gather(held: Json | None, update: Json | None) -> Json:
    """Parallel tasks each add their own key, so a repeated update doubles nothing. None clears."""
    return {} if update is None else (held or {}) | update


class Input(TypedDict):
    cipai: Annotated[str, Field(description="The tune (词牌), such as 鹧鸪天.")]
    title: Annotated[
        str, Field(description="What the ci is about, such as 雪夜访友.", max_length=MAX_TITLE_CHARS)
    ]
    rounds: NotRequired[
        Annotated[
            int | None,
            Field(description="Optional: run exactly this many rounds.", ge=1, le=MAX_ROUNDS),
        ]
    ]
    seed: NotRequired[Annotated[int | None, Field(description="Optional: makes the run repeatable.", ge=0)]]


class Output(TypedDict):
    run_id: str
    round: Annotated[int, Field(description="The number of finished rounds.")]
    stop_reason: StopReason | None
    best: Json | None
    top: list[Json]
    memory: Json
    models: Json
    usage: Json


class State(Input, Output):
    record: int | None
    """The latest record in the database; history hangs from it."""
    settings: Json
    poet: str | None
    intention: Json | None
    pool: Json | None
    last_poem: Json | None
    champion: Json | None
    progress: Json

    # The round under way.
    drafts: Annotated[Json, gather]
    ballots: Annotated[Json, gather]
    spent: Annotated[Json, gather]
    candidates: list[Json]
    selected: str | None
    margin: float | None
    snapshot: Json | None

    # For a person to fill in at an interrupt.
    choice: str | None
    """Before `select`: a candidate's id, or a poem of one's own."""
    patch: Json | None
    """Before `patch_memory`: applied in place of the memory editor's."""


class WriteTask(State):
    number: int


class JudgeTask(State):
    number: int
    seat: int
    order: list[str]


BETWEEN_ROUNDS: Json = {
    "drafts": None,
    "ballots": None,
    "spent": None,
    "candidates": [],
    "selected": None,
    "margin": None,
    "snapshot": None,
    "choice": None,
    "patch": None,
}
