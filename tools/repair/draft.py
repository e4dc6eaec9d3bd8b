"""A draft under repair, and the bounds that any change to it must keep."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from rapidfuzz.distance import LCSseq

from ...state.poem import Edit
from ..originality import copied_runs
from ..prosody import CheckResult, check_against, render

MAX_CHANGE = 1 / 3
SAME_QUOTATION = 4
"""Two copied runs that share this many characters in a row are taken for one quotation."""


@dataclass(frozen=True)
class Mended:
    result: CheckResult
    edits: list[Edit]


@dataclass(frozen=True)
class Draft:
    """`strict` is the checker's rule for poems that the product writes."""

    original: CheckResult
    rhyme_book: str
    strict: bool = True
    max_change: float = MAX_CHANGE

    def check(self, poem: CheckResult, lines: Sequence[str]) -> CheckResult:
        """Against the form that `poem` matched, so that an edit cannot pass by fitting another variant."""
        text = render(poem.template, lines).replace("\n", "")
        return check_against(text, poem.template, self.rhyme_book, self.strict)

    def kept_share(self, lines: Sequence[str]) -> float:
        """Of the longer text, so that completing half a poem counts as much as replacing half."""
        return LCSseq.normalized_similarity("".join(self.original.lines), "".join(lines))

    def changed_too_much(self, lines: Sequence[str]) -> bool:
        return self._too_little(self.kept_share(lines))

    @property
    def past_mending(self) -> bool:
        """Whether its length alone rules it out, which is known before any call is paid for."""
        have = len("".join(self.original.lines))
        need = sum(len(line.tones) for line in self.original.template.lines)
        return self._too_little(min(have, need) / max(have, need))

    def new_copies(self, lines: Sequence[str]) -> list[str]:
        """A user's draft may quote on purpose, and mending a quotation is no new copy."""
        return [
            run
            for run in copied_runs("".join(lines))
            if not any(
                run[end - SAME_QUOTATION : end] in self._quoted for end in range(SAME_QUOTATION, len(run) + 1)
            )
        ]

    @cached_property
    def _quoted(self) -> str:
        return " ".join(copied_runs("".join(self.original.lines)))

    def _too_little(self, kept: float) -> bool:
        return kept < 1 - self.max_change - 1e-9
