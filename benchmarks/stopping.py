"""How often judge noise stops a run that is still improving, and how soon a true plateau is seen.

Each judging of each poem is its true quality plus Gaussian noise. No model is called.
"""

import argparse
import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from statistics import fmean

from poet_evolve.state.config import Config, ConvergenceSettings
from poet_evolve.state.poem import Candidate, Form
from poet_evolve.state.trace import Progress
from poet_evolve.tools.progress import advance
from poet_evolve.tools.stopping import Rule, decide

NOISE, GAIN = 0.5, 0.2
LAST_GAIN, GRACE = 5, 4
OUT_OF_REACH = 100.0

_FORM = Form(text="", structure_ok=True, tonal_score=1, rhyme_score=1, conforms=True)
_POEM = Candidate(**dict(_FORM), id="", round=0, model="simulated", draft=_FORM)


@dataclass(frozen=True)
class Outcome:
    plateau_round: int | None
    extra_judgings: int = 0


Simulation = Callable[[random.Random, int, int], Outcome]
"""Takes the rounds allowed and the last round that truly gains."""


def plain_rule(rng: random.Random, rounds: int, last_gain: int) -> Outcome:
    """The critic loop's rule on one noisy score a round."""
    rule, history = Rule(OUT_OF_REACH, max_rounds=rounds), []
    for round in range(1, rounds + 1):
        history.append({"score": rng.gauss(GAIN * min(round, last_gain), NOISE)})
        if decide(rule, history) == "plateau":
            return Outcome(round)
    return Outcome(None)


def poets_rule(k: int, rng: random.Random, rounds: int, last_gain: int) -> Outcome:
    """The best of k meets the champion once, and takes its seat on a positive margin."""
    config = Config(convergence=ConvergenceSettings(target_score=OUT_OF_REACH, max_rounds=rounds))
    judgings = 0

    def judged(text: str) -> float:
        return rng.gauss(GAIN * min(int(text), last_gain), NOISE)

    def rejudge(new: str, old: str, times: int) -> float:
        nonlocal judgings
        judgings += times
        return fmean(judged(new) - judged(old) for _ in range(times))

    progress, champion = Progress(), None
    for round in range(1, rounds + 1):
        selected = _POEM.model_copy(update={"id": str(round), "text": str(round)})
        margin = champion and max(judged(selected.text) for _ in range(k)) - judged(champion.text)
        if champion is None or (margin or 0) > 0:
            champion = selected
        progress, event = advance(progress, config, round, selected, champion, margin, rejudge, False)
        if event.verdict == "plateau":
            return Outcome(round, judgings)
    return Outcome(None, judgings)


def measure(simulate: Simulation, runs: int) -> dict[str, float]:
    rng = random.Random(0)
    five, ten = ([simulate(rng, rounds, rounds) for _ in range(runs)] for rounds in (5, 10))
    # Of the runs that reach the plateau: one that stopped before it is no success.
    flat = [simulate(rng, LAST_GAIN + GRACE, LAST_GAIN).plateau_round for _ in range(runs)]
    return {
        "early_of_5": fmean((run.plateau_round or 5) < 5 for run in five),
        "early_of_10": fmean((run.plateau_round or 10) < 10 for run in ten),
        "plateau_seen": fmean(round is not None for round in flat if round is None or round > LAST_GAIN),
        "extra_judgings_of_5": fmean(run.extra_judgings for run in five),
        "extra_judgings_of_10": fmean(run.extra_judgings for run in ten),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=4_000)
    runs = parser.parse_args().runs
    rules = {"plain": plain_rule} | {f"poet, k={k}": partial(poets_rule, k) for k in (1, 3, 8)}
    for name, simulate in rules.items():
        print(
            f"{name:10}", *(f"{key} {value:.3f}" for key, value in measure(simulate, runs).items()), sep="  "
        )


if __name__ == "__main__":
    main()
