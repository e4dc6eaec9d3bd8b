"""The embedded poet's language model: a small LSTM over characters, which scripts/train_poet.py trains."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from ...data import DATA_DIR
from .cues import OWED
from .language import Floats, Ids, loading

PATH = DATA_DIR / "embedded" / "poet_network.npz"


class Network:
    """A state is one row: what the model shows, then what it keeps."""

    def __init__(self, stored: dict[str, NDArray[Any]]) -> None:
        def matrix(name: str) -> Floats:
            return stored[name] * stored[f"{name}_scale"]

        self.characters = matrix("characters")
        self._cues, self._topic, self._output = matrix("cues"), matrix("topic"), matrix("output")
        self._first_owed, self._second_owed, self._topic_hint = np.split(matrix("hints"), 3, axis=1)
        self._gates = matrix("gates")
        centred = self.characters - self.characters.mean(axis=0)
        self._directions = centred / np.linalg.norm(centred, axis=1, keepdims=True)
        self._bias, self._gate_bias = stored["bias"], stored["gate_bias"]
        self._hidden = len(self._gate_bias) // 4

    def blank_state(self) -> Floats:
        return np.zeros(2 * self._hidden, np.float32)

    def topic(self, ids: Sequence[int]) -> Floats:
        known = [number for number in ids if number]
        return self.characters[known].sum(axis=0) / max(len(known), 1) ** 0.5

    def leaning(self, topic: Floats) -> Floats:
        """How much a topic adds to each character's log odds."""
        return self.characters @ (self._topic @ topic)

    def likeness(self, number: int) -> Floats:
        """The cosine between one character and each."""
        return self._directions @ self._directions[number]

    def step(
        self, states: Floats, previous: Ids, cues: Sequence[int], owed: Ids, topic: Floats
    ) -> tuple[Floats, Floats]:
        """The new states, and the log probability of each next character.

        A row of `owed` is the next two characters of a keyword, and how many of it are left.
        """
        side = self._cues[list(cues)].sum(axis=0) + self._topic_hint @ topic + self._cues[OWED + owed[:, 2]]
        side += self.characters[owed[:, 0]] @ self._first_owed.T
        side += self.characters[owed[:, 1]] @ self._second_owed.T
        shown, kept = states[:, : self._hidden], states[:, self._hidden :]
        gates = np.hstack([self.characters[previous], shown, side]) @ self._gates.T + self._gate_bias
        admit, retain, news, reveal = gates.reshape(len(gates), 4, -1).swapaxes(0, 1)
        kept = _sigmoid(retain) * kept + _sigmoid(admit) * np.tanh(news)
        shown = _sigmoid(reveal) * np.tanh(kept)
        output = np.hstack([shown, side]) @ self._output.T
        logits = (output[:, :-1] + self._topic @ topic) @ self.characters.T + self._bias
        logits[np.arange(len(owed)), owed[:, 0]] += output[:, -1] * (owed[:, 0] > 0)
        logits -= logits.max(axis=1, keepdims=True)
        logits -= np.log(np.exp(logits).sum(axis=1, keepdims=True))
        return np.hstack([shown, kept]), logits


def _sigmoid(values: Floats) -> Floats:
    return 0.5 * np.tanh(0.5 * values) + 0.5


@cache
def _load() -> Network:
    with np.load(PATH) as stored:
        return Network(dict(stored))


def network() -> Network:
    with loading:
        return _load()


_turn = threading.RLock()
_thread_pools = cache(ThreadpoolController)


@contextmanager
def one_core() -> Iterator[None]:
    """Products this small are many times slower when BLAS shares them out on a busy machine.

    Its thread count belongs to the whole process, so searches take turns.
    """
    with _turn, _thread_pools().limit(limits=1, user_api="blas"):
        yield
