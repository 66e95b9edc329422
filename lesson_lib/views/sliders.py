"""Sliders that work with a kernel and without one, from a single drawing function.

A slider has two forms: a live widget, and HTML that holds every frame, drawn in advance.
A notebook gets both, and shows the widget for as long as its kernel lives.
"""

import json
import math
import re
from collections.abc import Callable, Iterable
from html import escape
from itertools import islice, product
from numbers import Integral
from os import PathLike
from typing import Any
from zlib import crc32

from lesson_lib.views.figures import as_picture
from lesson_lib.views.numbers import short
from lesson_lib.views.picture import Picture, asset, output_html, save_page

MAX_FRAMES = 1000
WIDGET = "application/vnd.jupyter.widget-view+json"


class Control:
    """One slider: its label, the values it stops at, and where it starts (or else the first)."""

    def __init__(self, label: str, values: Iterable[Any], default: Any = None) -> None:
        self.label = label
        self.values = list(values)
        self.names = [_name(value) for value in self.values]
        if len(self.names) < 2 or len(set(self.names)) < len(self.names):
            raise ValueError(f"the slider {label!r} needs two or more values, all different")
        if default is not None and _name(default) not in self.names:
            raise ValueError(f"the default {default!r} is not a value of the slider {label!r}")
        self.start = 0 if default is None else self.names.index(_name(default))


def _name(value: object) -> str:
    if isinstance(value, Integral) and not isinstance(value, bool):
        return f"{int(value):,}"
    return short(value, 10) if isinstance(value, float) else str(value)


class Slider:
    """A picture that is redrawn when its controls move. Made by `slider`."""

    def __init__(self, draw: Callable[..., Any], controls: dict[str, Control]) -> None:
        count = math.prod(len(control.values) for control in controls.values())
        if not controls or count > MAX_FRAMES:
            raise ValueError(f"give at least one control, and at most {MAX_FRAMES} frames in all")
        self.draw = draw
        self.controls = controls
        self._drawn: dict[tuple[int, ...], Picture] = {}

    def frame(self, positions: Iterable[int]) -> Picture:
        """The picture for these positions of the controls.

        Each is drawn once, so a later cell that reuses a name cannot change it.
        """
        key = tuple(positions)
        if key not in self._drawn:
            settings = zip(self.controls.items(), key, strict=True)
            values = {name: control.values[i] for (name, control), i in settings}
            self._drawn[key] = as_picture(self.draw(**values))
        return self._drawn[key]

    def _first_frame(self) -> Picture:
        return self.frame(control.start for control in self.controls.values())

    def widget(self) -> Any:
        """The live widget, which asks Python for each picture."""
        import ipywidgets

        inputs = [
            ipywidgets.SelectionSlider(
                options=control.names,
                index=control.start,
                description=control.label,
                style={"description_width": "11em"},
                layout={"width": "min(98%, 36em)", "margin": "2px auto"},
            )
            for control in self.controls.values()
        ]
        picture = ipywidgets.HTML(self._first_frame()._repr_html_())

        def redraw(_change: object) -> None:
            picture.value = self.frame(each.index for each in inputs)._repr_html_()

        for each in inputs:
            each.observe(redraw, names="index")
        return ipywidgets.VBox([*inputs, picture])

    def _css_class(self) -> str:
        """What the two forms of this slider share, and other sliders do not."""
        return f"dp-{crc32(repr(self).encode()):x}"

    def _ipython_display_(self) -> None:
        # These are two outputs, because JupyterLab would never fall back from a dead widget to
        # HTML in the same one. A live widget hides the HTML, and slider.css hides a dead widget.
        import ipywidgets
        from IPython.display import display

        own = self._css_class()
        rule = f":has(.dp-widget.{own}:not(.jupyter-widgets-disconnected)) + * .dp-slider.{own}"
        live = self.widget().add_class("dp-widget").add_class(own)
        live.children += (ipywidgets.HTML(f"<style>{rule} {{ display: none }}</style>"),)
        display({WIDGET: live.get_view_spec()}, raw=True)
        display({"text/html": self._repr_html_(), "text/plain": repr(self)}, raw=True)

    def _repr_html_(self) -> str:
        stops = product(*(range(len(control.values)) for control in self.controls.values()))
        data = _pack(self.frame(positions).markup for positions in stops)
        data["names"] = [control.names for control in self.controls.values()]
        payload = json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("</", "<\\/")
        first = self._first_frame()
        html = (
            f"<style>{asset('slider.css')}</style><div class='dp-slider {self._css_class()}'>"
            f"{''.join(map(_control_html, self.controls.values()))}"
            f"<div class='dp-frame'>{first.markup}</div>"
            f"<script type='application/json'>{payload}</script>"
            f"<script>{asset('slider.js')}</script></div>"
        )
        return output_html(html, first.alt)

    def save(self, path: str | PathLike[str]) -> None:
        """Write an `.html` file that needs no other, and in which the sliders still move."""
        save_page(path, self._repr_html_(), self._first_frame().alt)

    def __repr__(self) -> str:
        settings = [f"{c.label} = {c.names[c.start]}" for c in self.controls.values()]
        return f"Sliders at {', '.join(settings)}\n{self._first_frame().text}"


def slider(draw: Callable[..., Any], /, **controls: Control | Iterable[Any]) -> Slider:
    """Show `draw(name=value, ...)` under one slider for each keyword.

    `draw` returns a picture or a Matplotlib figure. Each keyword's value is a list of the values to
    stop at, or a `Control`. Every combination is drawn in advance, so that the slider works without
    a kernel, and there may be at most 1,000.
    """
    return Slider(draw, {name: _as_control(name, given) for name, given in controls.items()})


def _as_control(name: str, given: Control | Iterable[Any]) -> Control:
    if isinstance(given, Control):
        return given
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise ValueError(f"the slider {name!r} needs a list of values, not {given!r}")
    return Control(name, islice(given, MAX_FRAMES + 1))


def _pack(frames: Iterable[str]) -> dict[str, Any]:
    """Frames share most of their markup, so store each piece once and a frame as their numbers."""
    pieces: dict[str, int] = {}
    packed = [
        [pieces.setdefault(piece, len(pieces)) for piece in re.split("(?<=>)|(?= fill=)", frame)]
        for frame in frames
    ]
    return {"pieces": list(pieces), "frames": packed}


def _control_html(control: Control) -> str:
    label, name = escape(control.label), escape(control.names[control.start])
    return (
        f"<div class='dp-control'><span>{label} <output>{name}</output></span>"
        f"<button type='button' value='-1' aria-label='{label}: previous'>‹</button>"
        f"<input type='range' min='0' max='{len(control.values) - 1}' value='{control.start}'"
        f" aria-label='{label}' aria-valuetext='{name}' autocomplete='off'>"
        f"<button type='button' value='1' aria-label='{label}: next'>›</button></div>"
    )
