"""A matrix as coloured cells between labelled axes, such as a policy over two state variables."""

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib.views import svg
from lesson_lib.views.axes import Axis, axis_titles
from lesson_lib.views.cell_maps import Mark, colour_key, coloured_cells
from lesson_lib.views.numbers import fmt
from lesson_lib.views.palette import ColourScale
from lesson_lib.views.picture import PANEL_WIDTH, Picture, drawing
from lesson_lib.views.readouts import Labels, reading, readout

LEFT, SIDE = 44, 294


def heatmap(
    matrix: ArrayLike,
    *,
    alt: str,
    x_label: str,
    y_label: str,
    title: str = "",
    key_label: str = "",
    colours: str = "values",
    limits: tuple[float, float] | None = None,
    digits: int | None = None,
    x_range: tuple[float, float] | None = None,
    y_range: tuple[float, float] | None = None,
) -> Picture:
    """Draw `matrix[y, x]` with row 0 at the bottom, above a colour key.

    `digits` writes each cell's number in it. `x_range` and `y_range` give the coordinates of the
    first and last cells, where those are not simply their indices. Pointing at a cell, or tapping
    it, shows its coordinates and its number.
    """
    data = np.asarray(matrix, dtype=float)
    if data.ndim != 2:
        raise ValueError(f"a heatmap needs a matrix, not an array of shape {data.shape}")
    rows, columns = data.shape
    scale = ColourScale.fit(data, colours, limits)
    width, height = SIDE / columns, SIDE / rows
    marks = [
        [Mark(v, "" if digits is None or np.isnan(v) else fmt(v, digits)) for v in row]
        for row in data
    ]
    body = coloured_cells(marks, scale, LEFT, SIDE, SIDE)

    x_range, y_range = x_range or (0, columns - 1), y_range or (0, rows - 1)
    x = _axis(x_range, LEFT + width / 2, LEFT + SIDE - width / 2)
    y = _axis(y_range, SIDE - height / 2, height / 2)
    body += "".join(svg.text(at, SIDE + 10, label) for at, label in x.ticks(narrow=True))
    for at, label in y.ticks(narrow=True):
        body += svg.text(LEFT - 4, at, label, text_anchor="end")
    body += axis_titles(x_label, y_label, LEFT + SIDE / 2, SIDE / 2, SIDE + 36)
    body += colour_key(scale, key_label, SIDE + 44, LEFT, SIDE)
    summary = f"from {fmt(np.nanmin(data))} to {fmt(np.nanmax(data))}"
    overlay = readout(
        Labels(x_label, [reading(at, 4) for at in np.linspace(x_range[0], x_range[1], columns)]),
        Labels(y_label, [reading(at, 4) for at in np.linspace(y_range[0], y_range[1], rows)]),
        key_label or "value",
        [["" if np.isnan(v) else reading(v, max(2, digits or 0)) for v in row] for row in data],
        left=LEFT,
        width=SIDE,
        height=SIDE,
    )
    return drawing(
        body, PANEL_WIDTH, SIDE + 72, alt=alt, title=title, numbers=summary, overlay=overlay
    )


def _axis(ends: tuple[float, float], start: float, end: float) -> Axis:
    return Axis.fit(np.array(ends), ends, False, (start, end))
