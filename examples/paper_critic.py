"""The critic loop on a paper draft, with no model. Run: python examples/paper_critic.py"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from poet_evolve.tools.critic import Critic, CriticLoop, Critique, Reviser, Suggestion

METHOD, RELATED_WORK = "Method", "Related Work"
CLEAR_LENGTH = 200
GOOD_ENOUGH = 8.0


@dataclass(frozen=True)
class Section:
    title: str
    body: str = ""
    figure_refs: tuple[str, ...] = ()
    citations: tuple[str, ...] = ()


@dataclass(frozen=True)
class Paper:
    title: str
    sections: tuple[Section, ...] = ()
    originality_tag: str = "low"

    def section(self, title: str) -> Section:
        return next((section for section in self.sections if section.title == title), Section(title))

    def with_section(self, new: Section) -> "Paper":
        sections = {section.title: section for section in self.sections} | {new.title: new}
        return replace(self, sections=tuple(sections.values()))


def score(paper: Paper) -> dict[str, float]:
    def fullness(length: float) -> float:
        return min(10.0, 10 * length / CLEAR_LENGTH)

    figures = sum(len(section.figure_refs) for section in paper.sections)
    citations = sum(len(section.citations) for section in paper.sections)
    return {
        "clarity": fullness(fmean([len(section.body) for section in paper.sections] or [0])),
        "novelty": {"high": 9.0, "medium": 6.0}.get(paper.originality_tag, 3.0),
        "evidence": min(10.0, 2.0 + 3 * figures + citations),
        "methodology": fullness(len(paper.section(METHOD).body)),
        "related_work": fullness(len(paper.section(RELATED_WORK).body)),
    }


def criticise(paper: Paper, round: int) -> Critique:
    shortest = min(paper.sections, key=lambda section: len(section.body), default=Section("Introduction"))
    advice = {
        "clarity": (shortest.title, "Define each term before its first use, and say what the section shows."),
        "novelty": (shortest.title, "State the one claim that no earlier paper makes."),
        "evidence": (METHOD, "The figure gives the result over ten seeds."),
        "methodology": (
            METHOD,
            "Describe the data, the baseline and the measure, so that others can repeat it.",
        ),
        "related_work": (
            RELATED_WORK,
            "Name the nearest earlier systems, and say for each how this one differs.",
        ),
    }
    scores = score(paper)
    weak = [name for name, value in scores.items() if value < GOOD_ENOUGH]
    reason = f"weak in {', '.join(weak)}" if weak else "sound on every dimension"
    return Critique(scores, [Suggestion(name, *advice[name]) for name in weak], round, reason)


def revise(paper: Paper, suggestions: Sequence[Suggestion]) -> Paper:
    """Appends each edit to its section. A model would take the same edit as its prompt."""
    for suggestion in suggestions:
        section = paper.section(suggestion.target)
        section = replace(section, body=f"{section.body} {suggestion.edit}".strip())
        if suggestion.dimension == "evidence":
            figure = f"Figure {len(section.figure_refs) + 1}"
            section = replace(section, figure_refs=(*section.figure_refs, figure))
        if suggestion.dimension == "novelty":
            paper = replace(paper, originality_tag="high")
        paper = paper.with_section(section)
    return paper


def make_deterministic_critic_pair() -> tuple[Critic[Paper], Reviser[Paper]]:
    return criticise, revise


DRAFT = Paper("Loops that stop", (Section("Introduction", "A critic that never converges is broken."),))

if __name__ == "__main__":
    for event in CriticLoop(*make_deterministic_critic_pair()).run(DRAFT).trace:
        print(json.dumps(event.to_json()))
