"""How far a judge that favours the first place moves each candidate's chance of selection.

The judge sees true quality plus Gaussian noise, and adds a bonus to the poem shown first. No model is called.
"""

import argparse
import random
from collections import Counter
from collections.abc import Sequence

from poet_evolve.state.config import RunSettings
from poet_evolve.state.poem import Candidate, Form
from poet_evolve.state.verdict import Ballot, Verdict
from poet_evolve.tools.judging import plan_ballots, ranked, tally

NOISE = 0.5
CHAMPION = "champion"
_FORM = Form(text="", structure_ok=True, tonal_score=1, rhyme_score=1, conforms=True)


def chances(
    qualities: Sequence[float], champion: bool, judges: int, bonus: float, rounds: int
) -> list[float]:
    quality = {f"c{number}": value for number, value in enumerate(qualities, 1)}
    poems = [Candidate(**dict(_FORM), id=id, round=1, model="simulated", draft=_FORM) for id in quality]
    if champion:
        quality[CHAMPION] = max(qualities)
    rng, run, wins = random.Random(0), RunSettings(), Counter[str]()
    for turn in range(rounds):
        ballots = []
        for seat, order in plan_ballots(list(quality), judges, "relative", turn):
            seen = {id: rng.gauss(quality[id], NOISE) + bonus * (id == order[0]) for id in order}
            verdicts = {
                id: Verdict(informativeness=(points := min(seen[id], 10)), aesthetic=points, rank=rank)
                for rank, id in enumerate(sorted(order, key=seen.__getitem__, reverse=True), 1)
            }
            ballots.append(Ballot(judge="biased", seat=seat, mode="relative", order=order, verdicts=verdicts))
        wins[ranked(tally(poems, ballots, run, False), turn)[0].id] += 1
    return [wins[poem.id] / rounds for poem in poems]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=6_000)
    rounds = parser.parse_args().rounds
    print("largest move in points, for a bonus of 0.5, 1 and 3")
    for qualities in ((5, 5, 5), (5.3, 5, 4.7)):
        for judges in (1, 3):
            for champion in (False, True):
                fair = chances(qualities, champion, judges, 0, rounds)
                biased = (chances(qualities, champion, judges, bonus, rounds) for bonus in (0.5, 1, 3))
                moves = [100 * max(abs(a - b) for a, b in zip(fair, each, strict=True)) for each in biased]
                print(f"{qualities!s:14} {judges=} {champion=!s:5}", *(f"{move:5.1f}" for move in moves))


if __name__ == "__main__":
    main()
