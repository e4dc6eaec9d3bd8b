"""The checker's accuracy on poems that its tunes were not induced from, beside couyun's on the same poems.

python benchmarks/checker_accuracy.py COUYUN_CHECKOUT
"""

import random
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from statistics import fmean

import click
from checker_trials import BOOK, Figures, Trial
from couyun_peer import Couyun

sys.path.insert(0, str(Path(__file__).parents[1] / "scripts"))
import corpus
from build_tunes import induce, write
from tune_samples import Names, first_printings, sample

from poet_evolve.state.errors import InputError
from poet_evolve.tools.prosody import Template, check, templates, tune_names
from poet_evolve.tools.prosody.characters import hanzi
from poet_evolve.tools.prosody.cipu_notation import parse_templates
from poet_evolve.tools.prosody.cipu_printed import transcribe
from poet_evolve.tools.prosody.tunes import induced, is_tune, read_catalogue

FOLDS = 10


class Column(defaultdict[str, list[float]]):
    def __init__(self) -> None:
        super().__init__(list)

    def add(self, figures: Figures) -> None:
        for name, value in figures:
            self[name].append(value)

    def cell(self, name: str) -> str:
        return f"{fmean(self[name]):.4f} ({len(self[name]):,})" if self.get(name) else ""


def held_out(poems: list[corpus.Poem], folds: int) -> Iterator[Trial]:
    """Each poem of the first `folds` tenths, with tunes from the other nine. Reprints share a fold."""
    labelled = [(poem.name, sample(poem)) for poem in poems]
    fold_of = [
        random.Random(first).randrange(FOLDS) for first in first_printings([s.chars for _, s in labelled])
    ]
    names = Names(poem.name for poem in poems)
    for fold in range(folds):
        with tempfile.TemporaryDirectory() as folder:
            write(
                *induce([pair for pair, own in zip(labelled, fold_of, strict=True) if own != fold]),
                Path(folder),
            )
            catalogue = read_catalogue(Path(folder))
        for poem, own in zip(poems, fold_of, strict=True):
            if own == fold and hanzi(poem.text):
                yield Trial(poem.text, poem.name, names.tunes(poem.name), catalogue)


def later() -> Iterator[Trial]:
    """纳兰性德's ci. His 诗 share the file, so a title that is no known tune is left out."""
    for poem in corpus.later_ci():
        if is_tune(name := poem.name.partition("·")[0].strip()):
            yield Trial("。".join(poem.paragraphs) + "。", name, induced().meanings(name), induced())


def _in_sample(poems: list[corpus.Poem]) -> Figures:
    """With the tunes that ship. couyun's figures are of this kind: its book was drawn from these poems."""
    for poem in poems:
        if is_tune(name := poem.name.rpartition("・")[2]) and hanzi(poem.text):
            fits = False
            with suppress(InputError):
                fits = check(poem.text, name).structure_ok
            yield "fits a tune that was induced with it", fits


def _breaks(form: Template) -> list[int]:
    return [form.grid.spans[lines - 1][1] for lines in accumulate(form.stanza_lines or ())]


def stanza_figures(checkout: Path) -> Figures:
    """Over the forms of 钦定词谱 that give their stanzas and have the lines of one of our variants."""
    folder = checkout / "couyun" / "ci_pu"
    book = parse_templates(transcribe("qinding", lambda name: (folder / name).read_bytes()), "qinding")
    for printed in {id(form): form for forms in book.values() for form in forms}.values():
        if printed.stanza_lines and is_tune(printed.cipai):
            theirs = printed.grid.outline
            for form in templates(printed.cipai):
                ours = form.grid.outline
                if form.stanza_lines and ours.length == theirs.length and not ours.stops & ~theirs.marks:
                    yield "known stanza breaks that agree with 钦定词谱", _breaks(form) == _breaks(printed)
                    break
    for rank, name in enumerate(tune_names()):
        known = templates(name)[0].stanza_lines is not None
        yield "tunes whose stanzas are known", known
        if rank < 200:
            yield "the 200 commonest tunes whose stanzas are known", known


@click.command(help=__doc__)
@click.argument("checkout", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--folds", type=click.IntRange(1, FOLDS), default=FOLDS, help="How many of the ten folds to run."
)
@click.option(
    "--couyun-every", type=click.IntRange(1), default=20, help="couyun is slow: it gets every nth poem."
)
def main(checkout: Path, folds: int, couyun_every: int) -> None:
    poems, peer, synonyms = corpus.ci(), Couyun(checkout), induced().synonyms()
    titles = ["held out", "same poems as couyun", "couyun", "纳兰性德", "couyun on 纳兰性德"]
    everything, ours, theirs, ours_later, theirs_later = columns = [Column() for _ in titles]
    for count, trial in enumerate(held_out(poems, folds)):
        figures = list(trial.figures())
        everything.add(iter(figures))
        if count % couyun_every == 0:
            ours.add(iter(figures))
            theirs.add(trial.couyun_figures(peer, synonyms))
    for trial in later():
        ours_later.add(trial.figures())
        theirs_later.add(trial.couyun_figures(peer, synonyms))

    print(f"| mean (count) | {' | '.join(titles)} |\n{'| --- ' * (len(titles) + 1)}|")
    for name in everything:
        print(f"| {name} | {' | '.join(column.cell(name) for column in columns)} |")
    tables = Column()
    tables.add(stanza_figures(checkout))
    tables.add(_in_sample(poems))
    tables.add(("characters with a known tone", bool(BOOK.readings(c))) for p in poems for c in hanzi(p.text))
    print(f"\n{len(tune_names())} tunes, {len(induced().entries)} variants")
    for name in tables:
        print(f"{name}: {tables.cell(name)}")


if __name__ == "__main__":
    main()
