"""What the embedded poet gains from its memory, as the embedded judge sees it.

For each seed the poet learns for some rounds. It then writes k more poems twice from the same random
numbers, once with what it learned and once with its first memory. Every poem counts, not only the best.
"""

import argparse
from statistics import fmean

from scipy.stats import ttest_1samp

from poet_evolve.state.brief import Brief
from poet_evolve.state.config import Config
from poet_evolve.state.poem import Candidate, Evidence
from poet_evolve.tools.allusions.retrieval import retrieve_pool
from poet_evolve.tools.embedded.editor import EmbeddedMemoryEditor
from poet_evolve.tools.embedded.judge import EmbeddedJudge
from poet_evolve.tools.embedded.poet import EmbeddedPoet
from poet_evolve.tools.judging import cast_ballot, ranked, tally
from poet_evolve.tools.memory import apply_patch, cold_start
from poet_evolve.tools.repair import form_of
from poet_evolve.tools.roles import Call

CIPAI = "浣溪沙"
TITLES = ("雪夜访友", "春日送别", "秋江晚泊", "中秋怀人", "山居消夏", "边塞思乡")
CONFIG = Config()


def judged_poems(brief: Brief, round: int, call: Call) -> list[Candidate]:
    poems = []
    for number in range(1, CONFIG.run.k + 1):
        form = form_of(EmbeddedPoet().write(brief, call.child(number)), brief.cipai, brief.rhyme_book)
        poems.append(Candidate(**dict(form), id=f"r{round}c{number}", round=round, model="", draft=form))
    texts = {poem.id: poem.text for poem in poems}
    ballot = cast_ballot(EmbeddedJudge(), 0, "relative", brief.cipai, brief.title, texts, call)
    return tally(poems, [ballot], CONFIG.run, has_pool=False)


def gain(seed: int, rounds: int) -> float:
    title, call = TITLES[seed % len(TITLES)], Call(run_seed=seed)
    pool = retrieve_pool(title, "", CONFIG.kg)
    frozen = brief = Brief(
        cipai=CIPAI, title=title, allusions=pool.allusions, memory=cold_start(CIPAI, CONFIG)
    )
    for round in range(1, rounds + 1):
        poems = judged_poems(brief, round, call.child(round))
        evidence = Evidence(round=round, candidates=poems, selected=ranked(poems)[0].id)
        patch = EmbeddedMemoryEditor().propose(brief, evidence, call).patch
        memory, _ = apply_patch(brief.memory, patch, brief, evidence, CONFIG.memory_settings)
        brief = brief.model_copy(update={"memory": memory})

    def points(brief: Brief) -> float:
        poems = judged_poems(brief, rounds + 1, call.child(rounds + 1))
        return fmean(((poem.informativeness or 0) + (poem.aesthetic or 0)) / 2 for poem in poems)

    return points(brief) - points(frozen)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=30)
    parser.add_argument("--rounds", type=int, default=4)
    args = parser.parse_args()
    gains = [gain(seed, args.rounds) for seed in range(args.seeds)]
    low, high = ttest_1samp(gains, 0).confidence_interval()
    print(f"gain over frozen memory: {fmean(gains):+.2f} points (95% interval {low:+.2f} to {high:+.2f})")


if __name__ == "__main__":
    main()
