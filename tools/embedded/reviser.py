"""The embedded reviser: the constrained search, in a reviser's role."""

from collections.abc import Sequence

from ...state.brief import Brief
from ...state.poem import LineEdit
from ..critic import Suggestion
from ..prosody import check
from ..roles import EMBEDDED, Call
from .mend import mend


class EmbeddedReviser:
    name = EMBEDDED

    def revise(
        self, brief: Brief, lines: Sequence[str], suggestions: Sequence[Suggestion], call: Call
    ) -> list[LineEdit]:
        """It finds the faults for itself, so it has no need of the suggestions."""
        template = check("，".join(lines), brief.cipai, brief.rhyme_book, strict=True).template
        if len(template.lines) != len(lines):
            return []
        mended = mend(template, lines, brief.rhyme_book, call.seed) or lines
        return [
            LineEdit(line=number, text=after)
            for number, (before, after) in enumerate(zip(lines, mended, strict=True), 1)
            if after != before
        ]
