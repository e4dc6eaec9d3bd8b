"""Charts as inline SVG. Only numbers go into them: names stay in the page, as text."""

import math
import sys
from collections.abc import Collection, Mapping, Sequence
from typing import Any
from xml.etree.ElementTree import Element

import pygal
from markupsafe import Markup

MOST_DOTS = 40
MOST_TICKS = 6

# pygal's import hook serves only its maps, and lacks the `find_spec` that pytest and others call.
sys.meta_path[:] = [finder for finder in sys.meta_path if type(finder).__module__ != "pygal"]


def by_round(
    values: Mapping[int, float | None], ticks: Sequence[float], flagged: Collection[int] = ()
) -> Markup:
    """A line over the rounds, broken where a value is missing. The ticks span the scale."""
    last = max(values, default=1)
    step = next(step for step in (1, 2, 5, 10, 20, 50, 100, 200, last) if last <= step * MOST_TICKS)
    chart = _chart(
        height=150,
        range=(ticks[0], ticks[-1]),
        xrange=(min(values, default=1) - 0.3, last + 0.3),
        y_labels=ticks,
        x_labels=[number for number in range(0, last + 1, step) if number in values],
        dots_size=3 if len(values) <= MOST_DOTS else 1.2,
        classes=["chart", "sparse" if len(values) <= MOST_DOTS else "dense"],
    )
    chart.add("", list(values.items()), allow_interruptions=True, show_dots=len(values) <= MOST_DOTS)
    chart.add("", [(number, values[number]) for number in values if number in flagged], stroke=False)
    return _svg(chart)


def interval(
    point: float, inner: Sequence[float] | None, outer: Sequence[float] | None, ticks: Sequence[float]
) -> Markup:
    """One row of a forest plot: an estimate, and its two intervals."""
    chart = _chart(
        height=56,
        range=(-1, 1),
        xrange=(ticks[0], ticks[-1]),
        x_labels=ticks,
        show_y_labels=False,
        margin=4,
        margin_left=10,
        margin_right=10,
        dots_size=4.5,
        classes=["chart", "interval"],
    )
    for ends in (outer, inner):
        chart.add("", [(end, 0) for end in ends or ()], show_dots=False)
    chart.add("", [(point, 0)], stroke=False)
    return _svg(chart)


def around_zero(values: Collection[float | None]) -> list[float]:
    """Ticks that hold all the values, with 0 in the middle."""
    reach = math.ceil(max((abs(value) for value in values if value), default=1))
    return [-reach, -reach / 2, 0, reach / 2, reach]


def _chart(**options: Any) -> Any:
    shared = {"width": 320, "margin": 8, "margin_right": 14, "show_legend": False, "no_prefix": True}
    return pygal.XY(js=[], css=[], disable_xml_declaration=True, **shared | options)


def _svg(chart: Any) -> Markup:
    chart.add_xml_filter(_drawing_alone)
    return Markup(chart.render())


def _drawing_alone(root: Element) -> Element:
    """Without pygal's script, style, tooltips and dated comments: the page's style sheet draws it."""
    for parent in list(root.iter("*")):
        parent[:] = [child for child in parent if child.tag in ("g", "path", "circle", "text")]
    del root.attrib["id"]
    root.set("aria-hidden", "true")
    return root
