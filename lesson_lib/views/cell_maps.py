"""Coloured cells, and the map of them whose rows and columns have names, as in `policy_map`."""

from collections.abc import Iterable
from itertools import groupby
from math import ceil
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from lesson_lib._internal.names import label
from lesson_lib.views import svg
from lesson_lib.views.axes import axis_titles
from lesson_lib.views.lettering import HYPHEN, SMALLEST_TEXT, Lettering
from lesson_lib.views.numbers import short
from lesson_lib.views.palette import ColourScale, ThemedColour
from lesson_lib.views.picture import PANEL_WIDTH
from lesson_lib.views.readouts import Labels, readout

TICK_LETTERS, LETTER = 12, 7  # the longest label on an axis, and the pixels that a letter takes


class Layout(NamedTuple):
    """The two axes that all the panels share. Each gives the place of a component's value."""

    columns: dict[Any, int]
    rows: dict[Any, int]
    x_label: str
    y_label: str

    @property
    def is_number_line(self) -> bool:
        """Whether there is only one axis, of numbers, so that a chart can be drawn over it."""
        return [*self.rows] == [None] and are_numbers(self.columns)


class Mark(NamedTuple):
    """One cell of a map: its colour's number, what is written in it, and what pointing shows."""

    shade: float
    word: str
    reading: str = ""
    tied: bool = False


NO_STATE = Mark(np.nan, "")


def are_numbers(items: Iterable[Any]) -> bool:
    return all(isinstance(item, Real) and not isinstance(item, bool) for item in items)


def cell_map(
    marks: dict[Any, Mark], name: str, scale: ColourScale, layout: Layout, keyed: bool
) -> tuple[str, float, str]:
    """Cells between labelled axes, their height, and a readout that calls their contents `name`."""
    x_ticks = [label(x, TICK_LETTERS) for x in layout.columns]
    y_ticks = [label(y, TICK_LETTERS) for y in layout.rows] if [*layout.rows] != [None] else [""]
    left = 24 + max(map(_length, y_ticks))
    across = PANEL_WIDTH - 2 - left
    width, height = across / len(x_ticks), min(40, 294 / len(y_ticks))
    bottom = height * len(y_ticks)
    rows = [[marks.get((x, y), NO_STATE) for x in layout.columns] for y in layout.rows]
    body = ""
    if len(marks) < len(x_ticks) * len(y_ticks):  # it shows through the cells that have no state
        body = svg.element("g", svg.hatch(left, 0, across, bottom, 9), stroke="#8884")
    body += coloured_cells(rows, scale, left, across, bottom, least_font=SMALLEST_TEXT)
    names, foot = _column_names(x_ticks, are_numbers(layout.columns), left, width, bottom)
    body += names
    for i in _spaced(y_ticks, 15 / height):
        body += svg.text(left - 4, bottom - (i + 0.5) * height, y_ticks[i], text_anchor="end")
    middle = max(bottom, LETTER * len(layout.y_label)) / 2
    body += axis_titles(layout.x_label, layout.y_label, left + across / 2, middle, foot + 20)
    overlay = readout(
        Labels(layout.x_label, [label(x) for x in layout.columns]),
        Labels(layout.y_label, [label(y) for y in layout.rows] if any(y_ticks) else [""]),
        name,
        [[mark.reading for mark in row] for row in rows],
        left=left,
        width=across,
        height=bottom,
    )
    if keyed:
        return body + colour_key(scale, "", foot + 28, left, across), foot + 56, overlay
    return body, foot + 22, overlay


def coloured_cells(
    rows: list[list[Mark]],
    scale: ColourScale,
    left: float,
    across: float,
    bottom: float,
    least_font: float = 0,
) -> str:
    """Framed cells, with the first row at the bottom. Words under `least_font` are left out."""
    width, height = across / len(rows[0]), bottom / len(rows)
    words = {mark.word: mark.word.replace("-", HYPHEN) for row in rows for mark in row}
    lettering = Lettering.for_map(words.values(), width, height)
    cells = writing = ""
    for i, row in enumerate(rows):
        top, fills = bottom - (i + 1) * height, [scale(float(mark.shade)) for mark in row]
        cells += _cell_row(fills, left, top, width, height)
        for j, (mark, fill) in enumerate(zip(row, fills, strict=True)):
            ink, right = fill.text_colour().attributes("fill"), left + (j + 1) * width
            if lettering.font >= least_font:
                centre = right - width / 2, top + height / 2
                writing += lettering.text(*centre, words[mark.word], **ink)
            if mark.tied:
                side = 0.3 * min(width, height)
                corner = [(right - side, top), (right, top), (right, top + side)]
                writing += svg.element("polygon", points=svg.coordinates(corner), **ink)
                writing += svg.rect(right - width, top, width, height, fill="none", stroke="#8888")
    frame = svg.rect(left, 0, across, bottom, fill="none", stroke="#8888")
    return cells + svg.element("g", writing, font_size=lettering.font) + frame


def _cell_row(
    fills: list[ThemedColour], left: float, top: float, width: float, height: float
) -> str:
    """A row of cells. Neighbours of one colour share a rectangle, which keeps sliders small."""
    cells = ""
    for fill, run in groupby(fills):
        length = width * len(list(run))
        cells += svg.rect(left, top, length + 0.4, height + 0.4, **fill.attributes("fill"))
        left += length
    return cells


def colour_key(scale: ColourScale, label: str, top: float, left: float, width: float) -> str:
    """The scale's colours in a bar, above its two ends and a label."""
    fills = [scale(value) for value in np.linspace(scale.low, scale.high, 21)]
    return (
        _cell_row(fills, left, top, width / len(fills), 9)
        + svg.text(left, top + 20, short(scale.low, 2), text_anchor="start")
        + svg.text(left + width / 2, top + 20, label)
        + svg.text(left + width, top + 20, short(scale.high, 2), text_anchor="end")
    )


def _length(tick: str) -> int:
    """In pixels. Capitals, as in the names of an enum, are wider than other letters."""
    return LETTER * len(tick) + 2 * sum(map(str.isupper, tick))


def _column_names(
    ticks: list[str], numbered: bool, left: float, width: float, top: float
) -> tuple[str, float]:
    """The labels under the columns, and the height at which they end.

    A reader can fill in a number that is left out, but not a word. So crowded words are turned.
    """
    longest, names = max(map(_length, ticks)), ""
    if longest + 6 > width and not numbered:
        for j in _spaced(ticks, 15 / width):
            middle = left + (j + 0.5) * width
            names += svg.text(
                -top - 4, middle, ticks[j], text_anchor="end", transform="rotate(-90)"
            )
        return names, top + longest + 4
    for j in _spaced(ticks, (longest + 6) / width):
        middle, half = left + (j + 0.5) * width, _length(ticks[j]) / 2
        if half <= middle <= PANEL_WIDTH + 2 - half:
            names += svg.text(middle, top + 10, ticks[j])
    return names, top + 16


def _spaced(ticks: list[str], crowding: float) -> range:
    """Every first, second, fifth or tenth tick, and so on, so that their labels do not touch."""
    step = next((n for n in (1, 2, 5) if n >= crowding), 10 * ceil(crowding / 10))
    return range(0, len(ticks), step)
