"""The embedded memory editor. It names concrete words inside 「」, which the embedded poet can act on."""

import re
from collections.abc import Iterator, Sequence

from ...state.brief import Brief
from ...state.memory import Addition, Patch, Proposal
from ...state.poem import Candidate, Evidence
from ..memory import context_leak, fallback_patch
from ..memory.wording import bare, quoted
from ..roles import EMBEDDED, Call
from ..selection import is_sound


class EmbeddedMemoryEditor:
    """Learns from the drafts' faults, the winner's best line and the weakest line of the last-placed poem."""

    name = EMBEDDED

    def propose(self, brief: Brief, evidence: Evidence, call: Call) -> Proposal:
        patch = fallback_patch(brief, evidence)
        judged = [candidate for candidate in evidence.candidates if candidate.selection_score is not None]
        winner = next((candidate for candidate in judged if candidate.id == evidence.selected), None)
        if winner and is_sound(winner):
            _learn_strength(patch, brief, winner)
        if judged:
            last = min(judged, key=lambda candidate: candidate.selection_score or 0.0)
            _learn_weakness(patch, brief, last, winner if winner is not last else None)
        return Proposal(patch=patch, raw=patch.model_dump_json(exclude_defaults=True))


def _learn_strength(patch: Patch, brief: Brief, winner: Candidate) -> None:
    line = _named_line("佳句", winner, brief)
    if line is None:
        return
    patch.add_good_phrases.append(Addition(text=line, evidence="评为佳句"))
    if word := next(_new_words(line, brief), None):
        patch.add_inspirations.append(
            Addition(text=f"「{word}」入句有味，情境相合时可用", evidence=f"见于佳句「{line}」")
        )


def _learn_weakness(patch: Patch, brief: Brief, last: Candidate, winner: Candidate | None) -> None:
    line = _named_line("弱句", last, brief)
    if line is None or any(line == good.text for good in patch.add_good_phrases):
        return
    patch.add_bad_cases.append(Addition(text=line, evidence="评为弱句"))
    # A word that the winner uses too is not what lost.
    cleared = winner.text if winner else "".join(good.text for good in patch.add_good_phrases)
    if word := next((word for word in _new_words(line, brief) if word not in cleared), None):
        patch.add_avoid_patterns.append(
            Addition(text=f"少用「{word}」，它曾使句子生硬", evidence=f"见于弱句「{line}」")
        )


def _named_line(label: str, candidate: Candidate, brief: Brief) -> str | None:
    """The first line of the poem that a judge names under this label, and that may enter the memory."""
    named = (line for reason in candidate.reasons for line in re.findall(f"{label}「([^」]+)」", reason))
    return next((x for x in named if bare(x) in bare(candidate.text) and not context_leak(x, brief)), None)


def _new_words(line: str, brief: Brief) -> Iterator[str]:
    """Words that no lesson names yet, and that the title did not call for."""
    lessons = (*brief.memory.inspirations, *brief.memory.avoid_patterns)
    known = {word for entry in lessons for word in quoted(entry.text)}
    title = set(bare(brief.title))
    return (word for word in _feet(re.findall(r"\w+", line)) if word not in known and title.isdisjoint(word))


def _feet(clauses: Sequence[str]) -> Iterator[str]:
    """A clause falls into pairs, but for the last three characters of an odd one, which split either way."""
    for clause in clauses:
        end = len(clause) - 3 * (len(clause) % 2)
        yield from (clause[start : start + 2] for start in range(0, end, 2))
