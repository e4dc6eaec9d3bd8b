"""The copy index, in two tiers, since a hash for each of 16 million runs would take 30 MB.

The *sketch* keeps six hashed bits for each character of a poem. Overlapping runs share those bits, so it
knows every run at a third of the cost, and it can align a copy that has been disguised. The poems that do not
fit in it leave one hash for each line: that of the run which the line *opens*.
"""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...data import DATA_DIR
from .hashes import BUCKET_BITS, GAP, PRINT_BITS, RUN, SOLID, SPLIT, code_points, run_hashes, seeds, symbols

PATH = DATA_DIR / "originality" / "index.npz"

SPARSE_STEP = RUN - len(SOLID) + 1
"""The widest step at which every run still holds a whole seed."""
REACH = 26
"""How far from a seed an alignment is followed, each way."""
DISGUISED = 8
"""By how many the equal characters of a stretch must outnumber the changed ones, for it to be a copy."""

Span = tuple[int, int]
Lines = Sequence[str]


@dataclass(frozen=True)
class Tables:
    """The index as it is stored."""

    sketch: NDArray[np.uint8]
    famous: int
    """The sketch is seeded in both shapes at every position up to here, and at every SPARSE_STEP after."""
    openings: NDArray[np.uint64]

    @classmethod
    def of(cls, famous: Sequence[Lines], sketched: Sequence[Lines], others: Sequence[Lines]) -> "Tables":
        """Each poem is its lines, in folded Chinese characters alone."""
        margin = " " * REACH
        head = margin + "".join(f"{''.join(poem)} " for poem in famous)
        codes = code_points(head + " ".join("".join(poem) for poem in sketched) + margin)
        sketch = np.where(codes == ord(" "), np.uint8(GAP), symbols(codes))
        opened = [run for poem in others for run in _opened_runs(poem)]
        return cls(sketch, len(head), np.unique(run_hashes(code_points("".join(opened)))[::RUN]))

    def save(self, path: Path) -> None:
        # Sorted hashes need not repeat their high bits: a count for each value of them is enough.
        counts = np.bincount((self.openings >> PRINT_BITS).astype(np.int64), minlength=1 << BUCKET_BITS)
        prints = self.openings.astype(np.uint16)
        np.savez_compressed(
            path, sketch=self.sketch, famous=self.famous, counts=counts.astype(np.uint8), prints=prints
        )

    @classmethod
    def load(cls, path: Path) -> "Tables":
        with np.load(path) as stored:
            buckets = np.arange(1 << BUCKET_BITS, dtype=np.uint64) << PRINT_BITS
            openings = np.repeat(buckets, stored["counts"]) | stored["prints"]
            return cls(stored["sketch"], int(stored["famous"]), openings)


def _opened_runs(poem: Lines) -> list[str]:
    """The run from each line's start. A short last line has none, so it gives the run that it closes."""
    text = "".join(poem)
    starts = np.cumsum([0, *map(len, poem[:-1])]).clip(max=len(text) - RUN)
    return [text[start : start + RUN] for start in starts.tolist() if start >= 0]


def _seeded(
    sketch: NDArray[np.uint8], shape: tuple[int, ...], step: int = 1, start: int = 0
) -> NDArray[np.uint64]:
    """Each seed above its position in one number, since sorting is many times quicker than argsort."""
    seeded = seeds(sketch, shape, step).astype(np.uint64)
    seeded <<= 32
    seeded |= np.arange(start, start + len(seeded) * step, step, dtype=np.uint32)
    return seeded


class CopyIndex:
    def __init__(self, tables: Tables) -> None:
        self._openings = tables.openings
        self._sketch = sketch = tables.sketch
        famous, rest = sketch[: tables.famous], sketch[tables.famous :]
        self._seeded = np.concatenate(
            [_seeded(famous, SOLID), _seeded(famous, SPLIT), _seeded(rest, SOLID, SPARSE_STEP, tables.famous)]
        )
        self._seeded.sort()

    def spans(self, folded: str) -> list[Span]:
        """The copied stretches of a text of folded Chinese characters, in order and with overlaps joined."""
        if len(folded) < RUN:
            return []
        codes = code_points(folded)
        joined: list[Span] = []
        for start, end in sorted({*self._aligned(symbols(codes)), *self._opened(codes)}):
            if joined and start < joined[-1][1]:
                joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
            else:
                joined.append((start, end))
        return joined

    def _opened(self, codes: NDArray[np.uint64]) -> list[Span]:
        hashes = run_hashes(codes)
        found = np.searchsorted(self._openings, hashes, "right") > np.searchsorted(self._openings, hashes)
        return [(start, start + RUN) for start in np.flatnonzero(found).tolist()]

    def _aligned(self, text: NDArray[np.uint8]) -> list[Span]:
        """Seed and extend: lay the text beside each place in the sketch that shares a seed with it."""
        seeded = np.concatenate([_seeded(text, SOLID), _seeded(text, SPLIT)])
        wanted = seeded >> 32 << 32
        first = np.searchsorted(self._seeded, wanted)
        counts = np.searchsorted(self._seeded, wanted + (1 << 32)) - first
        here = np.repeat(seeded.astype(np.uint32), counts)
        hits = np.arange(len(here)) + np.repeat(first - (counts.cumsum() - counts), counts)
        there = self._seeded[hits].astype(np.uint32)
        window = np.arange(-REACH, REACH + 1)
        ours = np.pad(text, REACH, constant_values=GAP)[here[:, None] + REACH + window]
        theirs = self._sketch[there[:, None] + window]
        steps = np.where(theirs == GAP, -len(window), np.where(ours == theirs, 1, -1))
        # The best stretch ends where the running total stands highest above an earlier low.
        totals = np.pad(steps.cumsum(axis=1), ((0, 0), (1, 0)))
        leads = totals - np.minimum.accumulate(totals, axis=1)
        spans = []
        for row in np.flatnonzero(leads.max(axis=1, initial=0) >= RUN).tolist():
            origin = int(here[row]) - REACH
            end = int(leads[row].argmax())
            if leads[row, end] >= DISGUISED:
                start = int(np.flatnonzero(leads[row, :end] == 0)[-1])
                spans.append((origin + start, origin + end))
            exact = np.flatnonzero(totals[row, RUN:] - totals[row, :-RUN] == RUN) + origin
            spans += [(start, start + RUN) for start in exact.tolist()]
        return spans


_loading = threading.Lock()


@cache
def _load() -> CopyIndex:
    return CopyIndex(Tables.load(PATH))


def shipped_index() -> CopyIndex:
    """Drafts are written in threads that start together, and only one of them should do the loading."""
    with _loading:
        return _load()
