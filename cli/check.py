"""`check`: one poem in the terminal, or a stream of them as JSON Lines."""

import gc
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import click
import orjson

from ..state.errors import InputError
from ..state.limits import MAX_REPLY_BYTES
from ..tools import prosody
from ..tools.allusions.matching import find_allusions
from ..tools.files import STDIN, read_json_lines, read_text
from ..tools.prosody.checker import Book
from ..tools.prosody.rhyme_books import BOOKS
from .output import json_option, print_json, printable, say

COLLECT_EVERY = 200_000
ROW_SHAPE = 'expected {"text": …} with an optional "cipai" and "rhyme_book", all strings'


class _Options(NamedTuple):
    cipai: str | None
    rhyme_book: str
    cipu: Book | None
    allusion_files: tuple[str, ...]

    def check(
        self, text: str, cipai: str | None = None, rhyme_book: str | None = None
    ) -> prosody.CheckResult:
        result = prosody.check(text, cipai or self.cipai, rhyme_book or self.rhyme_book, self.cipu)
        if self.allusion_files:
            result.allusions = find_allusions(result.text, self.allusion_files)
        return result


def _check_row(row: str | InputError, options: _Options) -> dict[str, Any]:
    if isinstance(row, InputError):
        raise row
    try:
        fields = orjson.loads(row)
    except orjson.JSONDecodeError as error:
        raise InputError(f"not JSON ({error.msg}); each row must be one whole object") from error
    if not isinstance(fields, dict):
        raise InputError(ROW_SHAPE)
    text, cipai, rhyme_book = fields.get("text"), fields.get("cipai") or "", fields.get("rhyme_book") or ""
    if not (isinstance(text, str) and isinstance(cipai, str) and isinstance(rhyme_book, str)):
        raise InputError(ROW_SHAPE)
    return options.check(text, cipai, rhyme_book).to_dict()


def _check_rows(file: str, options: _Options) -> int:
    """Writes one result a row, and returns the exit code."""
    outcomes: Counter[Any] = Counter()  # of `conforms`, which a bad row lacks
    out = sys.stdout.buffer
    is_awaited = file == STDIN and not sys.stdin.seekable()
    for number, row in enumerate(read_json_lines(file, MAX_REPLY_BYTES), 1):
        if isinstance(row, str) and (not row or row.isspace()):
            continue
        try:
            result = _check_row(row, options)
        except InputError as error:
            result = {"error": printable(f"row {number}: {error}")}
        outcomes[result.get("conforms")] += 1
        out.write(orjson.dumps(result, option=orjson.OPT_APPEND_NEWLINE))
        if is_awaited:
            out.flush()  # the writer may be waiting for this answer before it sends the next row
    out.flush()
    if outcomes[None]:
        say(f"{outcomes[None]:,} of {outcomes.total():,} rows could not be checked.", err=True)
    if outcomes[None] and outcomes[None] == outcomes.total():
        return InputError.exit_code
    return int(outcomes[True] < outcomes.total())


@contextmanager
def _seldom_collecting() -> Iterator[None]:
    """The tables last as long as the command and a check makes no cycles, so collecting finds nothing."""
    usual = gc.get_threshold()
    gc.set_threshold(COLLECT_EVERY)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _read_poem(file: str) -> str:
    if file == STDIN and sys.stdin.isatty():
        say("Paste the poem, then press Ctrl-D (Ctrl-Z and Enter on Windows).", err=True)
    text = read_text(file, MAX_REPLY_BYTES)
    if text.lstrip().startswith("{") and '"text"' in text:
        raise InputError("the input is JSON, not a poem; add --jsonl to check one object a row")
    return text


@click.command()
@click.argument("file", default=STDIN)
@click.option("--cipai", metavar="NAME", help="The tune. By default the title line's, or else the likeliest.")
@click.option("--rhyme-book", type=click.Choice(list(BOOKS)), default="cilin", show_default=True)
@click.option("--cipu", metavar="qinding|long|FILE", help="A fetched book, or your own templates.")
@click.option("--allusions", metavar="FILE", multiple=True, help="Find your own allusions too.")
@click.option("--jsonl", is_flag=True, help="Read {text, cipai?, rhyme_book?} rows; write one result a row.")
@json_option
def check(
    file: str,
    cipai: str | None,
    rhyme_book: str,
    cipu: str | None,
    allusions: tuple[str, ...],
    jsonl: bool,
    as_json: bool,
) -> None:
    """Check the structure, tones and rhyme of the ci in FILE, or on standard input.

    Exits with 0 if it conforms, 1 if it has faults and 2 if it cannot be checked.
    """
    click.get_current_context().with_resource(_seldom_collecting())
    book = None
    if cipu is not None:
        from ..tools.prosody.cipu import load_cipu

        book = load_cipu(cipu)
    find_allusions("", allusions)  # a bad file is reported once, not on every row
    options = _Options(cipai, rhyme_book, book, allusions)
    if jsonl:
        sys.exit(_check_rows(file, options))
    result = options.check(_read_poem(file))
    if as_json:
        print_json(result.to_dict())
    else:
        from .check_view import show_result

        show_result(result, rhyme_book)
    sys.exit(int(not result.conforms))
