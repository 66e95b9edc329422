"""The few SVG elements that the pictures are made of, with every coordinate rounded."""

import math
from collections.abc import Iterable
from html import escape
from itertools import groupby

from lesson_lib.views.numbers import short, typeset


def element(tag: str, content: str = "", /, **attributes: float | str) -> str:
    """One element. Underscores in attribute names become hyphens; `content` is markup."""
    pairs = "".join(
        f" {name.replace('_', '-')}='{escape(value) if isinstance(value, str) else short(value)}'"
        for name, value in attributes.items()
    )
    return f"<{tag}{pairs}>{content}</{tag}>" if content else f"<{tag}{pairs}/>"


def text(x: float, y: float, words: str, **attributes: float | str) -> str:
    """Text centred on a point, with a proper minus sign."""
    return element("text", escape(typeset(words)), x=x, y=y, **attributes) if words else ""


def rect(x: float, y: float, width: float, height: float, **attributes: float | str) -> str:
    """A rectangle with its top left corner at (x, y)."""
    return element("rect", x=x, y=y, width=width, height=height, **attributes)


def hatch(x: float, y: float, width: float, height: float, gap: float, slope: int = 1) -> str:
    """Diagonal strokes that fill a rectangle. An SVG pattern would need an id, and ids clash."""
    strokes = ""
    for n in range(1, math.ceil(float(short((width + height) / gap)))):
        offset = n * gap
        across = (max(0, offset - height), min(offset, width))
        ends = [(x + (a if slope > 0 else width - a), y + offset - a) for a in across]
        strokes += "M" + coordinates(ends)
    return element("path", d=strokes)


def coordinates(points: Iterable[Iterable[float]]) -> str:
    """The points as SVG lists them, leaving out those that repeat the one before."""
    return " ".join(pair for pair, _ in groupby(f"{short(x)},{short(y)}" for x, y in points))


def line(points: Iterable[Iterable[float]], stroke: str, **attributes: float | str) -> str:
    """A line through the points, in the colour `stroke`."""
    return element("polyline", points=coordinates(points), fill="none", stroke=stroke, **attributes)
