"""What a page shows of a cell: its prints, its pictures and its tracebacks."""

import io
import traceback
from collections.abc import Collection
from typing import Any

from dp_course.hosts.browser.runtime import Page

MAX_CHARACTERS = 20_000
MAX_PICTURES = 50


class Screen(io.TextIOBase):
    """Sends output to the page as it comes, up to an amount that a page can bear.

    With no page nothing is drawn, so a slider costs no frames.
    """

    def __init__(self, page: Page | None) -> None:
        self.page, self.characters, self.pictures = page, 0, 0

    def write(self, text: str) -> int:
        if self.page and text and self.characters <= MAX_CHARACTERS:
            self.page.show(kind="text", text=text[: MAX_CHARACTERS - self.characters])
            self.characters += len(text)
            if self.characters > MAX_CHARACTERS:
                self.page.show(kind="note", text="The rest of what it prints is left out.")
        return len(text)

    def display(self, *values: Any) -> None:
        if not self.page:
            return
        for value in values:
            if hasattr(type(value), "_repr_html_") and self.pictures < MAX_PICTURES:
                self.pictures += 1
                self.page.show(kind="html", text=value._repr_html_())
            else:
                self.write(f"{value!r}\n")


def describe(error: BaseException, labels: Collection[str]) -> str:
    """The traceback, through the cells alone."""
    report = traceback.TracebackException.from_exception(error)
    report.__notes__ = []  # Pyodide's advice on installing packages does not hold here
    frames = [frame for frame in report.stack if frame.filename in labels]
    lines = traceback.StackSummary.from_list(frames).format()
    if isinstance(error, KeyboardInterrupt):
        lines.append("It ran out of time here, and was stopped. Can every loop end?")
    else:
        lines += report.format_exception_only()
    return "".join(lines).replace('  File "', 'In "')[-MAX_CHARACTERS:]
