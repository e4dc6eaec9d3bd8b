"""How often the experiment's intervals find a gain that is not there, and one that is.

Simulated poems are judged in both orders with whole-number scores, and the ballots go through the
experiment's own code. Run: python benchmarks/experiment_power.py [EXPERIMENTS]
"""

import random
import sys
from itertools import product
from typing import NamedTuple

from poet_evolve.lab.experiment.comparing import judged
from poet_evolve.lab.experiment.intervals import Effect, effect, finding
from poet_evolve.lab.experiment.jobs import SIDES
from poet_evolve.state.verdict import Ballot, Verdict

TUNES, TITLES = 8, 6
JUDGE_NOISE = 0.5
FIRST_PLACE_BONUS = 0.5
GAIN = 0.5


class World(NamedTuple):
    """Standard deviations, in points: of a winner's merit, and of the arm's gain by task, tune and title."""

    name: str
    winner: float = 0.6
    task: float = 0.0
    tune: float = 0.0
    title: float = 0.0
    seeds: int = 1


WORLDS = [
    World("winners differ by 0.6"),
    World("winners differ by 1.0", winner=1.0),
    World("winners differ by 1.0, two seeds", winner=1.0, seeds=2),
    World("gain varies by task (0.5), three seeds", task=0.5, seeds=3),
    World("gain varies by tune and title (0.3 each)", tune=0.3, title=0.3),
]


def ballot(merits: dict[str, float], order: list[str], rng: random.Random) -> Ballot:
    verdicts = {}
    for place, side in enumerate(order):
        seen = merits[side] + FIRST_PLACE_BONUS * (place == 0) + rng.gauss(0, JUDGE_NOISE)
        points = min(max(round(seen), 1), 10)
        verdicts[side] = Verdict(informativeness=points, aesthetic=points)
    return Ballot(judge="simulated", mode="relative", order=order, verdicts=verdicts)


def experiment(world: World, gain: float, rng: random.Random) -> Effect:
    tunes = [rng.gauss(0, world.tune) for _ in range(TUNES)]
    titles = [rng.gauss(0, world.title) for _ in range(TITLES)]
    differences = []
    for tune, title in product(range(TUNES), range(TITLES)):
        level, lead = rng.gauss(6, 0.7), gain + tunes[tune] + titles[title] + rng.gauss(0, world.task)
        for _ in range(world.seeds):
            merits = {side: rng.gauss(level + lead * (side == SIDES[0]), world.winner) for side in SIDES}
            ballots = [ballot(merits, list(SIDES[::step]), rng) for step in (1, -1)]
            differences.append((str(tune), str(title), judged(ballots, same_text=False)["difference"]))
    return effect(differences)


def shares(world: World, gain: float, count: int) -> list[float]:
    """For the interval by task and the crossed one: how often it finds the gain, or with none, anything."""
    rng = random.Random(f"{world.name}/{gain}")
    effects = [experiment(world, gain, rng) for _ in range(count)]
    found = ("better",) if gain else ("better", "worse")
    return [
        sum(finding(getattr(one, interval)) in found for one in effects) / count
        for interval in ("interval", "crossed_interval")
    ]


def main(count: int) -> None:
    print("| world | no gain: by task | crossed | gain of 0.5: by task | crossed |\n" + "| --- " * 5 + "|")
    for world in WORLDS:
        cells = [f"{share:.1%}" for gain in (0.0, GAIN) for share in shares(world, gain, count)]
        print(f"| {world.name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000)
