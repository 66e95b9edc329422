"""Finding Chromium, and opening a built page in it."""

import shutil
from pathlib import Path

from playwright.sync_api import Page

PATIENCE = 180_000  # milliseconds: a busy machine can take a minute to typeset a long lesson
# The first is Chromium without its windows, which needs a third less time.
PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")


def find_chromium() -> str | None:
    return next(filter(None, map(shutil.which, PROGRAMS)), None)


def open_page(page: Page, path: Path) -> None:
    """Open a file from disk, and wait until its maths is typeset."""
    page.set_default_timeout(PATIENCE)
    page.goto(path.resolve().as_uri())
    page.evaluate(
        "async () => { await window.MathJax?.startup?.promise; await document.fonts.ready }"
    )
