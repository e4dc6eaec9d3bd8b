"""Recorded chat drafts through the repair: conformity before and after, and calls per poem.

Only first drafts were recorded. So the reviser here never helps, which costs the most calls and leaves the
mending to the search. A draft that must be written again counts as one more call, and stays as it is.
"""

import argparse
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from rapidfuzz.distance import LCSseq

from poet_evolve.state.brief import Brief
from poet_evolve.state.config import RepairSettings
from poet_evolve.state.errors import ModelError
from poet_evolve.state.poem import LineEdit
from poet_evolve.tools.critic import Suggestion
from poet_evolve.tools.prosody.characters import hanzi
from poet_evolve.tools.repair import compose
from poet_evolve.tools.roles import Call

DRAFTS = Path(__file__).parents[1] / "tests" / "fixtures" / "recorded" / "drafts.jsonl"


@dataclass
class Recording:
    """Plays the poet and the reviser for one draft, and counts their calls."""

    reply: str
    name: str = "recorded"
    calls: int = 0

    def write(self, brief: Brief, call: Call, feedback: str = "") -> str:
        self.calls += 1
        if feedback:
            raise ModelError("no second draft was recorded")
        return self.reply

    def revise(
        self, brief: Brief, lines: Sequence[str], suggestions: Sequence[Suggestion], call: Call
    ) -> list[LineEdit]:
        self.calls += 1
        return []


def main(path: Path) -> None:
    rows = [json.loads(row) for row in path.read_text(encoding="utf-8").splitlines() if row.strip()]
    models = [Recording(row["reply"]) for row in rows]
    poems = [
        compose(Brief(cipai=row["cipai"], title=row["title"]), model, model, RepairSettings(), Call())
        for row, model in zip(rows, models, strict=True)
    ]
    print(f"{len(rows)} drafts over {len({row['cipai'] for row in rows})} tunes")
    for name, forms in (("before", [poem.draft for poem in poems]), ("after", [poem.form for poem in poems])):
        print(
            f"{name}: {fmean(form.conforms for form in forms):.1%} conform, "
            f"{fmean(form.structure_ok for form in forms):.1%} have the structure, "
            f"tonal {fmean(form.tonal_score for form in forms):.3f}, "
            f"rhyme {fmean(form.rhyme_score for form in forms):.3f}"
        )
    kinds = Counter(fault["kind"] for poem in poems for fault in poem.draft.faults)
    print(
        "faults in the drafts:", ", ".join(f"{count} {kind}" for kind, count in kinds.most_common()) or "none"
    )
    if mended := [poem for poem in poems if poem.edits]:
        kept = fmean(LCSseq.normalized_similarity(hanzi(p.draft.text), hanzi(p.form.text)) for p in mended)
        print(f"mended: {len(mended)}, keeping {kept:.1%} of their characters")
    again, copied = sum(not poem.sound for poem in poems), sum(bool(poem.copied) for poem in poems)
    print(f"to be written again: {again}, of which {copied} for a copied run")
    print(f"calls per poem: {fmean(model.calls for model in models):.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("drafts", nargs="?", type=Path, default=DRAFTS, help="rows of {cipai, title, reply}")
    main(parser.parse_args().drafts)
