"""Learns token vectors under which two bags of tokens that belong together point the same way."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import softmax

SHARPNESS = 8.0
RATE = 0.025
LEVELS = 4
"""Stored steps to one standard deviation of a weight."""


class Encoder:
    """The sum of a bag's vectors, at unit length, trained by AdaGrad with one step size a token."""

    def __init__(self, tokens: int, width: int, rng: np.random.Generator) -> None:
        self.vectors = rng.normal(0, 0.01, (tokens, width)).astype(np.float32)
        # Starting above zero keeps a token seen once or twice from taking full steps.
        self._squares = np.full(tokens, 1.0, dtype=np.float32)

    def encode(self, bags: csr_array) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        sums = bags @ self.vectors
        lengths = np.linalg.norm(sums, axis=1, keepdims=True) + np.float32(1e-3)
        return sums / lengths, lengths

    def step(self, gradient: NDArray[np.float32]) -> None:
        self._squares += np.einsum("ij,ij->i", gradient, gradient) / gradient.shape[1]
        gradient *= (RATE / np.sqrt(self._squares))[:, None]
        self.vectors -= gradient

    def stored(self) -> NDArray[np.int8]:
        return np.round(self.vectors * LEVELS / self.vectors.std()).clip(-127, 127).astype(np.int8)


def fit(left: Encoder, right: Encoder, batches: Iterable[tuple[csr_array, csr_array]]) -> None:
    """Row i of one side must pick out row i of the other from its batch (the InfoNCE loss)."""
    for left_bags, right_bags in batches:
        (a, a_lengths), (b, b_lengths) = left.encode(left_bags), right.encode(right_bags)
        errors = softmax(SHARPNESS * a @ b.T, axis=1) - np.eye(len(a), dtype=np.float32)
        for encoder, bags, unit, lengths, pull in (
            (left, left_bags, a, a_lengths, errors @ b),
            (right, right_bags, b, b_lengths, errors.T @ a),
        ):
            across = pull - unit * (pull * unit).sum(axis=1, keepdims=True)
            encoder.step(bags.T @ (SHARPNESS * across / lengths))
