"""A draft under repair, and the bounds that any change to it must keep."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from rapidfuzz.distance import LCSseq

from ...state.poem import Edit
from ..originality import copied_runs
from ..prosody import CheckResult, check, check_against, render, templates

MAX_CHANGE = 1 / 3
CLEARLY_NEARER = 3
"""By how many characters another variant must be nearer, to be mended to in place of the likeliest."""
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

    def in_nearest_variant(self) -> "Draft":
        """The likeliest variant of a damaged poem is not always the one that takes least to reach."""
        if (distance := _distance(self.original)) <= CLEARLY_NEARER:
            return self
        text = self.original.text.replace("\n", "")
        attested = [template for template in templates(self.original.cipai) if template.poems > 1]
        others = [check_against(text, template, self.rhyme_book, self.strict) for template in attested]
        nearest = min(others, key=_distance, default=self.original)
        return replace(self, original=nearest) if _distance(nearest) <= distance - CLEARLY_NEARER else self

    def check(self, poem: CheckResult, lines: Sequence[str]) -> CheckResult:
        """Against the form that `poem` matched, so that an edit cannot pass by fitting another variant."""
        text = render(poem.template, lines).replace("\n", "")
        return check_against(text, poem.template, self.rhyme_book, self.strict)

    def verdict(self, poem: CheckResult) -> CheckResult:
        """What anyone who checks the finished text will be told, among all the tune's variants."""
        return check(poem.text, poem.cipai, self.rhyme_book, strict=self.strict)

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


def _distance(poem: CheckResult) -> int:
    """Roughly how many characters must change."""
    pairs = zip(poem.lines, poem.template.lines, strict=True)
    places = {(fault.line, fault.column) for fault in poem.faults}
    return len(places) + sum(abs(len(line) - len(form.tones)) for line, form in pairs)
