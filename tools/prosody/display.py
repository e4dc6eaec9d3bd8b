"""A template and its poem, written out."""

from collections.abc import Sequence
from typing import TypeVar

from .template import Line, Refrain, Template

T = TypeVar("T")
STANZA_NAMES = {1: ["单调"], 2: ["上片", "下片"]}


def in_stanzas(template: Template, items: Sequence[T]) -> list[list[T]]:
    stanzas, start = [], 0
    for count in template.stanza_lines or (len(template.lines),):
        stanzas.append(list(items[start : start + count]))
        start += count
    return stanzas


def _paused(text: str, line: Line) -> str:
    if len(text) == len(line.tones):
        for pause in reversed(line.pauses):
            text = f"{text[:pause]}、{text[pause:]}"
    return text


def render(template: Template, lines: Sequence[str]) -> str:
    """One stanza a row, with 。 at each required rhyme, ， at each other line and 、 at each pause."""
    marked = [
        text
        and (_paused(text, line) if line.pauses else text)
        + ("，" if line.rhyme is None or line.rhyme_optional else "。")
        for text, line in zip(lines, template.lines, strict=True)
    ]
    rows = ["".join(stanza) for stanza in in_stanzas(template, marked)]
    return "\n".join([row[:-1] + "。" for row in rows if row])


def _describe_refrain(refrain: Refrain, index: int, template: Template) -> str:
    def part(line: int, start: int) -> str:
        if refrain.length == len(template.lines[line].tones):
            return "全句"
        return f"第{start + 1}字" if refrain.length == 1 else f"第{start + 1}至{start + refrain.length}字"

    source = "本句" if refrain.source_line == index else f"第{refrain.source_line + 1}句"
    verb = "可" if refrain.optional else "须"
    return f"{part(index, refrain.start)}{verb}重复{source}{part(refrain.source_line, refrain.source_start)}"


def _describe_line(index: int, template: Template, labels: dict[int, str]) -> str:
    line = template.lines[index]
    parts = [f"第{index + 1}句 {len(line.tones)}字：{_paused(line.tones, line)}"]
    if line.rhyme is not None:
        tone = line.tones[-1].replace("中", "")
        parts.append(f"{'可' if line.rhyme_optional else ''}押{tone}韵{labels[line.rhyme]}")
    parts += [_describe_refrain(refrain, index, template) for refrain in line.refrains]
    return "，".join(parts)


def describe(template: Template) -> str:
    """The form in Chinese, line by line, for a prompt."""
    grid = template.grid
    labels = {number: chr(ord("A") + order) for order, number in enumerate(grid.rhyme_sets)}
    rows = [
        f"《{template.cipai}》共{grid.outline.length}字，{len(template.lines)}句。「中」可平可仄，「、」是句中停顿，不计字数。"
    ]
    stanzas = in_stanzas(template, range(len(template.lines)))
    names = STANZA_NAMES.get(len(stanzas)) or [f"第{number + 1}片" for number in range(len(stanzas))]
    for name, stanza in zip(names, stanzas, strict=True):
        if template.stanza_lines:
            rows.append(f"{name}：")
        rows += [_describe_line(index, template, labels) for index in stanza]
    for number, (required, optional) in grid.rhyme_sets.items():
        places = "、".join(str(index + 1) for index in required or optional)
        mixed = {"平", "仄"} <= {template.lines[index].tones[-1] for index in required}
        rule = "须同一韵部" if required else "可另押一韵，也可不押"
        rows.append(f"韵{labels[number]}：第{places}句末字{rule}{'，平仄通叶' if mixed else ''}。")
    if template.prefers_entering:
        rows.append("此调宜用入声韵。")
    return "\n".join(rows)
