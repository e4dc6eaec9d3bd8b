"""The embedded poet: a small language model, searched under the tune's template."""

import random
from collections.abc import Sequence

from ...state.brief import Brief
from ...state.errors import ModelError
from ..originality import copied_runs, copied_spans
from ..prosody import check, render, writing_template
from ..roles import EMBEDDED, Call
from .frame import Frame
from .language import language
from .network import one_core
from .outline import Outline
from .rhyming import choose_groups
from .search import Path, Search
from .taste import prepare

WIDTH = 14
KEPT = 2
"""How many ways of writing one line go on to the next."""
ATTEMPTS = 12
COPY_REACH = 10


class EmbeddedPoet:
    name = EMBEDDED

    def write(self, brief: Brief, call: Call, feedback: str = "") -> str:
        template = writing_template(brief.cipai)
        rng = random.Random(f"{call.seed}{feedback}")
        with one_core():
            for _ in range(ATTEMPTS):
                taste, material = prepare(brief, rng)
                appeal = taste.liking + taste.rhyme_liking
                groups = choose_groups(template, brief.rhyme_book, appeal, material.images[:8], rng)
                frame = Frame(template, brief.rhyme_book, groups, language().alphabet, rng)
                if text := _written(frame, Search(frame, taste, WIDTH), Outline(frame, material, rng)):
                    poem = render(template, [text[start:end] for start, end in frame.spans])
                    if check(poem, brief.cipai, brief.rhyme_book, strict=True).conforms and not copied_runs(
                        poem
                    ):
                        return poem
        raise ModelError(
            f"the embedded poet found no {template.cipai} that keeps to all that its memory forbids"
        )


def _written(frame: Frame, search: Search, outline: Outline) -> str | None:
    paths = [search.start()]
    for index in range(len(frame.spans)):
        starts = [
            path._replace(pattern=pattern) for path in paths for pattern in outline.patterns(index, path.text)
        ]
        paths = _kept(search.fill(index, starts), frame.spans[index][0])
        if not paths:
            return None
    return paths[0].text


def _kept(paths: Sequence[Path], start: int) -> list[Path]:
    """The best few whose new line copies nothing, and ends differently."""
    kept: list[Path] = []
    for path in paths:
        if all(path.text[-1] != other.text[-1] for other in kept) and not copied_spans(
            path.text[max(start - COPY_REACH, 0) :]
        ):
            kept.append(path)
            if len(kept) == KEPT:
                break
    return kept
