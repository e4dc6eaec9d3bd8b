"""The hashes that the copy index is built from and searched by. Changing one means building it again."""

import numpy as np
from numpy.typing import NDArray

RUN = 7
"""This many characters in a row from one earlier poem are a copy."""
SOLID, SPLIT = (0, 1, 2, 3), (0, 1, 3, 4)
"""The shapes of seeds. A split one finds a poem of short lines that has a character changed in each."""
SYMBOL_BITS = 6
GAP = 0
"""The symbol between two poems, which no character has."""
PRINT_BITS = 16
BUCKET_BITS = 20


def code_points(text: str) -> NDArray[np.uint64]:
    return np.frombuffer(text.encode("utf-32-le"), dtype="<u4").astype(np.uint64)


def _mixed(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """SplitMix64's finaliser: every input bit reaches every output bit."""
    values = values.copy()
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        values ^= values >> shift
        values *= np.uint64(factor)
    return values


def symbols(codes: NDArray[np.uint64]) -> NDArray[np.uint8]:
    """Each character as one of 63 symbols: enough to recognise a run, too little to read it."""
    return (_mixed(codes) % ((1 << SYMBOL_BITS) - 1) + 1).astype(np.uint8)


def seeds(sketch: NDArray[np.uint8], shape: tuple[int, ...], step: int = 1) -> NDArray[np.uint32]:
    """From every `step`th position, the symbols at the shape's offsets and its width, as one number."""
    starts = range(0, len(sketch) - shape[-1], step)
    packed = np.full(len(starts), shape[-1], dtype=np.uint32)
    for offset in shape:
        packed <<= SYMBOL_BITS
        packed |= sketch[offset::step][: len(starts)]
    return packed


def run_hashes(codes: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """A hash of the RUN characters from each position on."""
    count = max(0, len(codes) - RUN + 1)
    hashes = np.zeros(count, dtype=np.uint64)
    for offset in range(RUN):
        hashes = _mixed(hashes + codes[offset : offset + count])
    hashes >>= 64 - BUCKET_BITS - PRINT_BITS
    return hashes
