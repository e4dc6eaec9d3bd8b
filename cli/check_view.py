"""A checked poem in the terminal: each line over its pattern, with its faults marked beneath."""

from typing import Any

import click

from ..tools.prosody import CheckResult, Fault, Line, Template
from ..tools.prosody.display import in_stanzas
from ..tools.prosody.rhyme_books import BOOKS
from .output import printable, say

BLANK, POINTER, PAUSE = "\u3000", "＾", "、"
MARGIN = " " * 4


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def rhyme_label(template: Template, line: Line) -> str:
    if line.rhyme is None:
        return ""
    sets = list(template.grid.rhyme_sets)
    letter = chr(ord("A") + sets.index(line.rhyme)) if len(sets) > 1 else ""
    return f"{'可' if line.rhyme_optional else ''}韵{letter}{' 叠' if line.refrains else ''}"


def _paused(cells: list[str], pauses: tuple[int, ...], mark: str = PAUSE) -> str:
    return "".join(mark * (index in pauses) + cell for index, cell in enumerate(cells))


def _show_line(result: CheckResult, index: int, rhyme_book: str) -> None:
    text, line = result.lines[index], result.template.lines[index]
    last = len(result.lines)
    remarks = [
        (remark, colour)
        for found, colour in ((result.advice, "yellow"), (result.faults, "red"))
        for remark in found
        if min(max(remark.line, 1), last) == index + 1
    ]
    colours = {remark.column: colour for remark, colour in remarks}
    pauses = line.pauses if len(text) == len(line.tones) else ()
    characters = [
        click.style(char, fg=colours[column], bold=True) if column in colours else char
        for column, char in enumerate(printable(text), 1)
    ]
    click.echo(f"{index + 1:>2}  {_paused(characters, pauses)}")
    say(
        f"{MARGIN}{_paused(list(line.tones), pauses)}  {rhyme_label(result.template, line)}".rstrip(),
        dim=True,
    )
    for remark, colour in sorted(remarks, key=lambda pair: pair[0].column):
        indent = MARGIN + _paused([BLANK] * (remark.column - 1) + [""], pauses, BLANK)
        is_fault = colour == "red"
        say(f"{indent}{POINTER} {remark.kind if is_fault else 'advice'}: {remark.message}", fg=colour)
        if remark.suggestions:
            examples = _examples(result, remark, rhyme_book) if is_fault and remark.kind == "tone" else ""
            say(f"{indent}{BLANK} → {' '.join(remark.suggestions)}{examples}")


def _examples(result: CheckResult, fault: Fault, rhyme_book: str) -> str:
    from ..tools.embedded.substitutes import substitutes  # loads numpy and the embedded poet's tables

    words = substitutes(result, fault, rhyme_book)
    return f"，如 {' '.join(words)}" if words else ""


def _places(found: list[dict[str, Any]]) -> str:
    return "  ".join(f"{place['char']} {place['line']}:{place['column']}" for place in found)


def show_result(result: CheckResult, rhyme_book: str) -> None:
    template = result.template
    support = f" ({counted(template.poems, 'poem')})" if template.poems else ""
    say(f"{result.cipai}, variant {result.variant}{support}, {BOOKS[rhyme_book][0]}", bold=True)
    for stanza in in_stanzas(template, range(len(template.lines))):
        say()
        for index in stanza:
            _show_line(result, index, rhyme_book)
    say()
    notes = [
        ("Stanzas", "" if result.stanzas_known else "the breaks of this variant are not known"),
        ("Rhyme", result.rhyme_feedback),
        ("Either tone", _places(result.ambiguous)),
        ("Unknown tone", _places(result.unknown)),
        *(("Allusion", "{form}: {name} {source}".format_map(found).strip()) for found in result.allusions),
        ("Similar tunes", "、".join(result.similar_cipai)),
    ]
    for label, note in notes:
        if note:
            say(f"{label:<14}{note}")
    verdict = "Conforms" if result.conforms else counted(len(result.faults), "fault")
    say(
        f"{verdict}: structure {'fits' if result.structure_ok else 'does not fit'}, "
        f"tones {result.tonal_score:.2f}, rhyme {result.rhyme_score:.2f}",
        fg="green" if result.conforms else "red",
        bold=True,
    )
