"""Train the embedded poet's language model, and write data/embedded/poet_network.npz.

A one-layer LSTM over characters, told each clause's length, mark, rhyme and keyword, and the poem's topic.
Needs torch. Every draw is seeded; floating-point sums differ a little between processors.
"""

import argparse
import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from poet_corpus import CLAUSE, Lessons, lessons
from torch import Tensor, nn
from torch.nn import functional

from poet_evolve.tools.embedded.cues import CUES, MAX_KEYWORD, OWED, SHI, START, STOP, Setting, stage_of

OUTPUT = Path(__file__).parents[1] / "data" / "embedded" / "poet_network.npz"
EMBEDDING, SIDE, HIDDEN = 224, 128, 512
ROWS, WINDOW, TOPIC = 40, 80, 12
STEPS, WARM_UP, COOL_DOWN = 2200, 40, 0.35
HELD_OUT = 100
"""One ci in so many is kept for measuring."""


class Network(nn.Module):
    def __init__(self, frequencies: Tensor) -> None:
        super().__init__()
        self.characters = nn.Parameter(torch.randn(len(frequencies), EMBEDDING) * 0.1)
        self.cues = nn.Parameter(torch.randn(CUES, SIDE) * 0.25)
        self.bias = nn.Parameter(frequencies.log())
        self.hints = nn.Linear(3 * EMBEDDING, SIDE, bias=False)
        self.lstm = nn.LSTM(EMBEDDING + SIDE, HIDDEN, batch_first=True)
        self.output = nn.Linear(HIDDEN + SIDE, EMBEDDING, bias=False)
        self.topic = nn.Linear(EMBEDDING, EMBEDDING, bias=False)
        self.urge = nn.Linear(HIDDEN + SIDE, 1, bias=False)

    def forward(self, rows: Tensor, topics: Tensor) -> Tensor:
        """The mean loss. A row holds: target, previous, two owed characters, the poem's number, cues."""
        target, owed, cues = rows[..., 0], rows[..., 2], rows[..., 5:]
        present = (topics > 0).unsqueeze(-1)
        bags = (functional.embedding(topics, self.characters) * present).sum(1)
        topic = functional.embedding(rows[..., 4], bags / present.sum(1).clamp(min=1).sqrt())
        seen = functional.embedding(rows[..., 1:4], self.characters)
        side = functional.embedding_bag(cues.flatten(0, 1), self.cues, mode="sum").view(*target.shape, -1)
        side = side + 3 * self.hints(torch.cat([seen[:, :, 1:].flatten(2), topic], -1))
        hidden, _ = self.lstm(torch.cat([4 * seen[:, :, 0], side], -1).bfloat16())
        state = torch.cat([2 * hidden, 0.5 * side.bfloat16()], -1)
        logits = functional.linear(self.output(state) + self.topic(topic), self.characters, self.bias).float()
        logits.scatter_add_(2, owed.unsqueeze(-1), 4 * self.urge(state).float() * (owed > 0).unsqueeze(-1))
        return functional.cross_entropy(logits.flatten(0, 1), target.flatten(), ignore_index=0)


class Examples:
    def __init__(self, source: Lessons) -> None:
        self.source = source
        self.index = {char: number for number, char in enumerate(source.alphabet)}
        ci = [poem for poem in source.poems if poem[0] != SHI]
        self.held_out = ci[::HELD_OUT]
        self.ci = [poem for number, poem in enumerate(ci) if number % HELD_OUT]
        self.shi = [poem for poem in source.poems if poem[0] == SHI]

    def batch(self, poems: Iterator[tuple[int, str, str]], rng: random.Random, hints: bool) -> list[Tensor]:
        rows: list[tuple[int, ...]] = []
        topics: list[list[int]] = []
        while len(rows) < ROWS * WINDOW:
            style, title, text = next(poems)
            rows += self._rows(style, text, len(topics), rng, rng.choice((0, 0.3, 0.6)) * hints)
            topic = self._topic(title, text, rng) if hints and rng.random() < 0.8 else ""
            topics.append([self.index.get(char, 0) for char in topic.ljust(TOPIC)[:TOPIC]])
        return [
            torch.from_numpy(np.array(rows[: ROWS * WINDOW])).view(ROWS, WINDOW, -1),
            torch.tensor(topics),
        ]

    def _rows(
        self, style: int, text: str, number: int, rng: random.Random, keyed: float
    ) -> list[tuple[int, ...]]:
        rows, previous, before = [], 0, START
        clauses = CLAUSE.findall(text)
        for place, (clause, after) in enumerate(clauses):
            ids = [self.index.get(char, 0) for char in clause]
            rhyme = self.source.rhyme_classes[ids[-1]] if after == STOP and rng.random() < 0.9 else 0
            setting = Setting(len(ids), before, after, stage_of(place, len(clauses)), rhyme, style)
            start, end = self._keyword(clause, rng) if rng.random() < keyed else (0, 0)
            for position, target in enumerate(ids):
                owed = ids[max(start, position) : end]
                first, second = [*owed, 0, 0][:2]
                rows.append(
                    (target, previous, first, second, number, *setting.cues(position), OWED + len(owed))
                )
                previous = target
            before = after
        return rows

    def _keyword(self, clause: str, rng: random.Random) -> tuple[int, int]:
        starts = self._word_starts(clause)
        if not starts or rng.random() < 0.15:
            start = max(range(len(clause)), key=lambda at: self.index.get(clause[at], 0) * rng.random())
            return start, start + 1
        start = rng.choice(starts)
        if rng.random() < 0.2:
            if start + 2 in starts:
                return start, start + MAX_KEYWORD
            if len(clause) - start in (2, 3) and len(clause) % 2 and len(clause) >= 3:
                return len(clause) - 3, len(clause)
        return start, start + 2

    def _word_starts(self, text: str) -> list[int]:
        return [at for at in range(len(text) - 1) if text[at : at + 2] in self.source.words]

    def _topic(self, title: str, text: str, rng: random.Random) -> str:
        starts = self._word_starts(text)
        words = [text[at : at + 2] for at in rng.sample(starts, min(len(starts), rng.randint(1, 5)))]
        return "".join(words) + (title if len(title) <= 5 else "")


def drawn(examples: Examples, rng: random.Random, ci_share: float) -> Iterator[tuple[int, str, str]]:
    while True:
        yield rng.choice(examples.ci if rng.random() < ci_share else examples.shi)


def train(examples: Examples, steps: int, checkpoint: Path) -> Network:
    torch.manual_seed(0)
    counts = np.bincount(
        [examples.index.get(char, 0) for poem in examples.ci for char in poem[2] if char > "㏿"],
        minlength=len(examples.index),
    )
    counts[0] = 0
    network = Network(torch.tensor((counts + 3) / counts.sum(), dtype=torch.float32))
    matrices = [network.lstm.weight_ih_l0, network.lstm.weight_hh_l0, network.output.weight]
    others = [weights for weights in network.parameters() if all(weights is not m for m in matrices)]
    optimisers = [
        torch.optim.Muon(
            matrices, weight_decay=0.05, momentum=0.9, ns_steps=3, adjust_lr_fn="match_rms_adamw"
        ),
        torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.02, fused=True),
    ]
    parts, first = [network, *optimisers], 0
    if checkpoint.exists():
        first, states = torch.load(checkpoint)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    for step in range(first, steps):
        cooling = min(1, (steps - step) / (COOL_DOWN * steps))
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = 5e-3 * min((step + 1) / WARM_UP, cooling)
        rng = random.Random(step)
        # The 诗 teach the language; the ci, which are too few for that, come to the fore at the end.
        with torch.autocast("cpu", torch.bfloat16):
            loss = network(*examples.batch(drawn(examples, rng, 0.65 - 0.45 * cooling), rng, hints=True))
        network.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        for optimiser in optimisers:
            optimiser.step()
        if (step + 1) % 100 == 0:
            torch.save((step + 1, [part.state_dict() for part in parts]), checkpoint)
            print(
                f"step {step + 1}: held-out perplexity {perplexity(network, examples):.1f}",
                flush=True,
            )
    return network


def perplexity(network: Network, examples: Examples) -> float:
    """Of ci that were never trained on, with no topic and no keywords."""
    poems, rng = iter(examples.held_out), random.Random(0)
    with torch.no_grad(), torch.autocast("cpu", torch.bfloat16):
        return (
            torch.stack([network(*examples.batch(poems, rng, hints=False)) for _ in range(3)])
            .mean()
            .exp()
            .item()
        )


def export(weights: dict[str, Tensor], output: Path) -> None:
    """Constant factors are multiplied in, and each matrix is kept as bytes with a scale for each row."""
    reading = weights["lstm.weight_ih_l0"]
    mixing = torch.cat([torch.full((HIDDEN,), 2.0), torch.full((SIDE,), 0.5)])
    matrices = {
        "characters": weights["characters"],
        "cues": weights["cues"],
        "hints": 3 * weights["hints.weight"],
        "gates": torch.cat(
            [4 * reading[:, :EMBEDDING], weights["lstm.weight_hh_l0"], reading[:, EMBEDDING:]], 1
        ),
        "output": torch.cat([weights["output.weight"], 4 * weights["urge.weight"]]) * mixing,
        "topic": weights["topic.weight"],
    }
    arrays = {"bias": weights["bias"], "gate_bias": weights["lstm.bias_ih_l0"] + weights["lstm.bias_hh_l0"]}
    for name, matrix in matrices.items():
        scale = matrix.abs().amax(1, keepdim=True) / 127
        arrays |= {name: (matrix / scale).round().to(torch.int8), f"{name}_scale": scale}
    np.savez(output, allow_pickle=False, **{name: array.numpy() for name, array in arrays.items()})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path, help="where progress is kept, to go on from after a stop")
    parser.add_argument("--steps", type=int, default=STEPS)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    export(train(Examples(lessons()), arguments.steps, arguments.checkpoint).state_dict(), OUTPUT)
