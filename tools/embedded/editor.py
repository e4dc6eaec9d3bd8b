"""The embedded memory editor. It names concrete words inside 「」, which the embedded poet can act on."""

import re
from collections.abc import Iterator
from itertools import islice

from ...state.brief import Brief
from ...state.memory import Addition, Patch, Proposal
from ...state.poem import Candidate, Evidence
from ..memory import context_leak, fallback_patch
from ..memory.wording import bare, plain, quoted
from ..roles import EMBEDDED, Call
from ..selection import is_sound
from .language import language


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
    for line, remark in islice(_named_lines("佳句", winner, brief), 1):
        patch.add_good_phrases.append(Addition(text=line, evidence=remark))
        if word := max(_new_words(line, brief), key=_rarity, default=None):
            lesson = f"情境相合时可用「{word}」（所在句评语：{remark}）"
            patch.add_inspirations.append(Addition(text=lesson, evidence=f"见于佳句「{line}」"))


def _learn_weakness(patch: Patch, brief: Brief, last: Candidate, winner: Candidate | None) -> None:
    praised = [good.text for good in patch.add_good_phrases]
    # A word that the winner uses too is not what lost.
    cleared = winner.text if winner else "，".join(praised)
    weak = (named for named in _named_lines("弱句", last, brief) if named[0] not in praised)
    for line, remark in islice(weak, 1):
        patch.add_bad_cases.append(Addition(text=line, evidence=remark))
        suspects = (word for word in _new_words(line, brief) if word not in cleared)
        if word := min(suspects, key=_rarity, default=None):
            lesson = f"少用「{word}」（所在句评语：{remark}）"
            patch.add_avoid_patterns.append(Addition(text=lesson, evidence=f"见于弱句「{line}」"))


def _named_lines(label: str, candidate: Candidate, brief: Brief) -> Iterator[tuple[str, str]]:
    """The poem's lines that a judge names under this label and that may be kept, each with its remark."""
    for reason in candidate.reasons:
        for line, remark in re.findall(rf"{label}「([^」]+)」(?:，(\w{{2,8}})。)?", reason):
            if bare(line) in bare(candidate.text) and not context_leak(line, brief):
                yield line, remark or label


def _new_words(line: str, brief: Brief) -> Iterator[str]:
    """Words that no lesson names yet, and that neither the title nor the allusion pool called for."""
    lessons = (*brief.memory.inspirations, *brief.memory.avoid_patterns)
    taken = [word for entry in lessons for word in quoted(entry.text)]
    taken += [bare(form) for allusion in brief.allusions for form in allusion.forms]
    title = set(bare(brief.title))
    for clause in re.findall(r"\w+", plain(line)):
        for word in language().words_in(clause):
            if title.isdisjoint(word) and not any(word in other for other in taken):
                yield word


def _rarity(word: str) -> float:
    """A line's rarest word is taken for its merit, and its commonest for its cliché."""
    return float(language().rarity[language().ids(word)].sum())
