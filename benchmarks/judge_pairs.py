"""How often the embedded judge prefers a held-out real poem to a spoiled one. A tie counts against it.

Needs the corpus. Its ci have no titles, so titles are tried on held-out 诗 and on 纳兰性德's titled ci.
"""

import random
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from statistics import fmean, quantiles

sys.path.insert(0, str(Path(__file__).parents[1] / "scripts"))

import corpus
from train_judge import Text, splits

from poet_evolve.tools.embedded.judge import EmbeddedJudge
from poet_evolve.tools.embedded.judge_tables import clauses
from poet_evolve.tools.prosody.characters import fold
from poet_evolve.tools.roles import Call

PAIRS = 1_000


def total(text: Text) -> float:
    verdict = EmbeddedJudge().score("", text.title, "，".join(text.clauses), Call())
    return verdict.informativeness + verdict.aesthetic


def report(kind: str, pairs: Iterable[tuple[Text, Text]]) -> None:
    wins = [total(real) > total(spoiled) for real, spoiled in islice(pairs, PAIRS)]
    print(f"{kind}: {fmean(wins):.1%} of {len(wins):,}")


def shape(text: Text) -> tuple[int, ...]:
    return tuple(map(len, text.clauses))


def patchworks(poems: Sequence[Text], rng: random.Random) -> list[tuple[Text, Text]]:
    """Each line comes from the same place in a different poem of the same form."""
    forms = defaultdict(list)
    for poem in poems:
        forms[shape(poem)].append(poem)
    pairs = []
    for poem in poems:
        if len(others := [other for other in forms[shape(poem)] if other is not poem]) >= len(poem.clauses):
            lenders = rng.sample(others, len(poem.clauses))
            pairs.append((poem, Text(poem.title, [other.clauses[at] for at, other in enumerate(lenders)])))
    return pairs


def shuffled(poem: Text, rng: random.Random) -> Text:
    text = "".join(poem.clauses)
    characters = iter(rng.sample(text, len(text)))
    return Text(poem.title, ["".join(islice(characters, len(clause))) for clause in poem.clauses])


def reordered(poem: Text, rng: random.Random) -> Text:
    return Text(poem.title, rng.sample(poem.clauses, len(poem.clauses)))


def with_others(poems: Sequence[Text], rng: random.Random) -> list[tuple[Text, Text]]:
    return [(poem, other) for poem in poems if (other := rng.choice(poems)).title != poem.title]


def titled_later_ci() -> list[Text]:
    """Without those whose title is only their first words."""
    poems = [
        Text(fold(poem.name.partition("·")[2]), clauses(fold("，".join(poem.paragraphs))))
        for poem in corpus.later_ci()
    ]
    return [poem for poem in poems if poem.title and poem.title[:3] not in "".join(poem.clauses)[:8]]


def measure(ci: list[Text], shi: list[Text]) -> None:
    rng = random.Random(0)
    ci = [Text("", poem.clauses) for poem in rng.sample(ci, len(ci))]
    shi = rng.sample(shi, len(shi))
    report("ci, lines from different poems", patchworks(ci, rng))
    report("ci, characters shuffled", ((poem, shuffled(poem, rng)) for poem in ci))
    report("ci, lines shuffled", ((poem, reordered(poem, rng)) for poem in ci))
    for name, poems in (("诗", shi), ("later ci", titled_later_ci() * 10)):
        pairs = with_others(poems, rng)
        report(f"{name}, under another's title", ((a, Text(b.title, a.clauses)) for a, b in pairs))
        report(f"{name}, another poem under its title", ((a, Text(a.title, b.clauses)) for a, b in pairs))
    low, *_, high = quantiles(scores := [total(poem) / 2 for poem in ci[:PAIRS]], n=10)
    print(f"real ci score {fmean(scores):.1f}; eight in ten lie between {low:.1f} and {high:.1f}")


if __name__ == "__main__":
    (_, held_out_ci), (_, held_out_shi) = splits()
    measure(held_out_ci, held_out_shi)
