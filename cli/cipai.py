"""`cipai`: the tunes, their variants, and the poems that stand behind them."""

from dataclasses import asdict
from typing import Any

import click

from ..state.errors import InputError
from ..tools.prosody import Line, Template
from ..tools.prosody.catalogue import Catalogue
from ..tools.prosody.checker import catalogue_of
from ..tools.prosody.display import in_stanzas
from .check_view import BLANK, PAUSE, counted, rhyme_label
from .output import json_option, print_json, say

NAME_WIDTH = 8
CELL = 5


def _summaries(catalogue: Catalogue) -> dict[str, dict[str, Any]]:
    tunes = {
        name: {
            "cipai": name,
            "aliases": [],
            "characters": entries[0].outline.length,
            "poems": sum(entry.poems for entry in entries),
            "variants": len(entries),
        }
        for name, entries in catalogue.tunes.items()
    }
    for alias in catalogue.aliases:
        for name in catalogue.meanings(alias):
            if name != alias:
                tunes[name]["aliases"].append(alias)
    return tunes


def _show_list(tunes: list[dict[str, Any]]) -> None:
    say(f"{'tune':<{2 * NAME_WIDTH}}  poems  variants  characters  aliases", bold=True)
    for tune in tunes:
        figures = "{poems:>7}{variants:>10}{characters:>12}".format_map(tune)
        say(f"{tune['cipai'].ljust(NAME_WIDTH, BLANK)}{figures}  {' '.join(tune['aliases'])}".rstrip())


def _lengths(template: Template) -> str:
    stanzas = in_stanzas(template, [str(len(line.tones)) for line in template.lines])
    return " / ".join(map(" ".join, stanzas)) + ("" if template.stanza_lines else "  (stanzas not known)")


def _cells(line: Line, cells: list[str], pause: str) -> str:
    return "".join((pause if index in line.pauses else "") + cell for index, cell in enumerate(cells))


def _show_form(template: Template) -> None:
    say(
        f"Variant {template.variant}. 中 is either tone, (平) and (仄) are custom only, and 、 is a pause.",
        bold=True,
    )
    for stanza in in_stanzas(template, list(enumerate(template.lines, 1))):
        say()
        for number, line in stanza:
            tones = [
                f" ({tone})" if n in line.advisory else f"  {tone} " for n, tone in enumerate(line.tones)
            ]
            say(f"{number:>2}    {_cells(line, tones, PAUSE)} {rhyme_label(template, line)}".rstrip())
            if line.other_tones:
                say(f"      or {' or '.join(line.other_tones)}")
            for tone, counts in ("平", line.level_poems), ("仄", line.oblique_poems):
                if counts:
                    say(
                        f"    {tone}{_cells(line, [f'{count:>{CELL - 1}} ' for count in counts], BLANK)}",
                        dim=True,
                    )


def _show_tune(summary: dict[str, Any], variants: list[Template], shown: Template) -> None:
    say(
        summary["cipai"] + (f" (also {'、'.join(summary['aliases'])})" if summary["aliases"] else ""),
        bold=True,
    )
    say(f"{counted(summary['variants'], 'variant')}, {counted(summary['poems'], 'poem')}\n")
    say("variant  poems  characters  lines", bold=True)
    for template in variants:
        figures = f"{template.variant:>7}{template.poems:>7}{template.grid.outline.length:>12}"
        say(f"{figures}  {_lengths(template)}")
    say()
    _show_form(shown)


@click.command()
@click.argument("name", required=False)
@click.option("--variant", type=int, help="The variant to lay out. By default the standard one.")
@click.option("--cipu", metavar="qinding|long|FILE", help="A fetched book, or your own templates.")
@json_option
def cipai(name: str | None, variant: int | None, cipu: str | None, as_json: bool) -> None:
    """List the tunes, or show one with the number of poems behind each variant and position."""
    catalogue = catalogue_of(cipu)
    tunes = _summaries(catalogue)
    if name is None:
        if variant is not None:
            raise InputError("--variant needs a tune's name")
        (print_json if as_json else _show_list)(list(tunes.values()))
        return
    summary = tunes[catalogue.named(name)[0].cipai]
    variants = [catalogue.template(entry) for entry in catalogue.tunes[summary["cipai"]]]
    chosen = [template for template in variants if variant in (None, template.variant)]
    if not chosen:
        numbers = ", ".join(str(template.variant) for template in variants)
        raise InputError(f"{summary['cipai']} has no variant {variant}; it has {numbers}")
    if as_json:
        print_json(summary | {"variants": [asdict(template) for template in chosen]})
    else:
        _show_tune(summary, variants, chosen[0])
