"""`Picture`: HTML for notebooks and pages, with plain text for terminals and nbval."""

from dataclasses import dataclass
from html import escape
from importlib.resources import files
from os import PathLike
from pathlib import Path

from lesson_lib.views import svg
from lesson_lib.views.numbers import typeset

PANEL_WIDTH = 340  # two fit side by side on a laptop, and one fits a phone


def asset(name: str) -> str:
    """A stylesheet or script of this package, on one line."""
    return " ".join(files(__package__).joinpath(name).read_text(encoding="utf-8").split())


def require_alt(alt: str) -> None:
    if not alt.strip():
        raise ValueError("alt must say what the picture shows, for readers who cannot see it")


def output_html(html: str, alt: str) -> str:
    """A self-contained notebook output.

    JupyterLab strips styles and SVG from a notebook that it does not yet trust. The picture is
    therefore hidden until our stylesheet reveals it, and its description is shown instead.
    """
    return (
        f"<div class='dp-view'><style>{asset('picture.css')}</style>"
        f"<p class='dp-stand-in'><em>Run this cell to see: {escape(alt)}</em></p>"
        f"<div class='dp-drawn' style='display:none'>{html}</div></div>"
    )


@dataclass(frozen=True, repr=False)
class Picture:
    """A drawing or a table. It is displayed when it is the last line of a notebook cell.

    Attributes:
        markup: Its HTML without the stylesheet, for use inside another picture.
        text: Its form in a terminal.
        alt: A sentence that says what it shows.
    """

    markup: str
    text: str
    alt: str

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return output_html(self.markup, self.alt)

    @property
    def html(self) -> str:
        """The picture with its styles, to paste into any page."""
        html = f"<div class='dp-view'><style>{asset('picture.css')}</style>{self.markup}</div>"
        return html.encode("ascii", "xmlcharrefreplace").decode()  # right in any page's encoding

    @property
    def svg(self) -> str:
        """The whole picture as one SVG image, with its titles, legends and caption."""
        from lesson_lib.views.saving import standalone_svg

        return standalone_svg(self.markup, self.alt)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a file that needs no other. Its name must end in `.svg` or `.html`."""
        if Path(path).suffix.lower() == ".svg":
            Path(path).write_text(self.svg, encoding="utf-8")
        else:
            save_page(path, self.html, self.alt)


def save_page(path: str | PathLike[str], html: str, title: str) -> None:
    """Write a whole HTML page."""
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise ValueError(
            f"cannot save as {Path(path).name!r}: use .html, or .svg for a picture with no slider"
        )
    page = (
        "<!doctype html><html lang='en'><meta charset='utf-8'>"
        "<meta name='viewport' content='width=device-width, initial-scale=1'>"
        f"<title>{escape(title)}</title><body>{html}</body></html>"
    )
    Path(path).write_text(page, encoding="utf-8", errors="xmlcharrefreplace")


def heading(title: str) -> str:
    return f"<div class='dp-title'>{escape(typeset(title))}</div>" if title else ""


def drawing(
    body: str,
    width: float,
    height: float,
    *,
    alt: str,
    title: str = "",
    legend: str = "",
    numbers: str = "",
    overlay: str = "",
    shown_width: float | None = None,
) -> Picture:
    """A panel made from SVG elements.

    `legend` is HTML to go below them, and `overlay` is HTML to lie over them. `numbers` goes in the
    panel's plain text. With `shown_width`, the drawing is scaled to that many pixels.
    """
    require_alt(alt)
    image = svg.element(
        "svg", body, viewBox=f"0 0 {width:.0f} {height:.0f}", role="img", aria_label=alt
    )
    key = f"<div class='dp-legend'>{legend}</div>" if legend else ""
    parts = heading(title) + overlay + image + key
    html = f"<div class='dp-panel' style='width:{shown_width or width:.0f}px'>{parts}</div>"
    return Picture(html, "\n".join(filter(None, [title, alt, numbers])), alt)


def panels(*pictures: Picture, caption: str = "") -> Picture:
    """Pictures side by side, wrapping on a narrow screen, above a plain-text caption."""
    row = "".join(picture.markup for picture in pictures)
    below = f"<p class='dp-caption'>{escape(typeset(caption))}</p>" if caption else ""
    return Picture(
        f"<div class='dp-row'>{row}</div>{below}",
        "\n\n".join(filter(None, [*(picture.text for picture in pictures), caption])),
        " ".join(picture.alt for picture in pictures),
    )
