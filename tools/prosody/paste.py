"""Finding the poem in text as people paste it: among titles, labels, prefaces and notes."""

import re
from typing import NamedTuple

from ...state.errors import InputError
from ...state.limits import MAX_POEM_CHARS
from .characters import HANZI

MAX_PASTE_CHARS = 10 * MAX_POEM_CHARS

_CLEAN = re.compile(f"(?:[{HANZI}□]++(?:[，。、；？！]\\n?)?)++")
# Talk about a poem hardly does without these, and looking for them is far quicker than for its words.
_TALK = re.compile("[的这這词詞您请請阕闋]")


class Pasted(NamedTuple):
    body: str
    """Chinese characters, □ for a lost one, full-width marks, spaces, and a line break between rows."""
    cipai_hint: str | None = None
    alternatives: tuple[str, ...] = ()
    """Other bodies, likeliest first, where only the tune can tell a title or preface from verse."""


def _is_verse_alone(text: str) -> bool:
    may_be_signed = "\n" in text and text[-1].isalpha()
    if may_be_signed or text.startswith("一、") or not _CLEAN.fullmatch(text):
        return False
    if not _TALK.search(text):
        return True
    from .paste_prose import prose_signs

    return not prose_signs(text)


def extract(text: str) -> Pasted:
    """The poem without its title, author, labels, Markdown, preface or notes."""
    text = text.rpartition("</think>")[2].replace("\r\n", "\n").strip()
    if len(text) > MAX_PASTE_CHARS:
        raise InputError(
            f"the text is over the limit of {MAX_POEM_CHARS:,} characters for a poem, "
            f"and of {MAX_PASTE_CHARS:,} with its title and notes"
        )
    if _is_verse_alone(text):
        return Pasted(text)
    from .paste_blocks import poems_in  # its patterns take a sixth of the checker's start-up to compile

    (body, *alternatives), tune = poems_in(text)
    return Pasted(body, tune, tuple(alternatives))
