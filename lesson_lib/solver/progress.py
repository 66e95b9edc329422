"""A progress bar that appears only once a solve has proved slow."""

import os
import sys
from time import monotonic
from typing import Any

import numpy as np

DELAY = 2.0  # seconds


class CellLine:
    """A line of a notebook's output that each write replaces.

    tqdm's own widget would stay in the saved notebook, as a bar stuck at its first reading.
    """

    encoding = "utf-8"

    def __init__(self) -> None:
        from IPython.display import display

        self._handle = display({"text/plain": ""}, raw=True, display_id=True)

    def write(self, text: str) -> None:
        """Show this text in place of the last."""
        self._handle.update({"text/plain": text.strip()}, raw=True)


def _screen() -> Any:
    """Where the bar goes: the running cell in a notebook, or else standard error."""
    ipython = sys.modules.get("IPython")
    return CellLine() if ipython and hasattr(ipython.get_ipython(), "kernel") else sys.stderr


class Progress:
    """A context manager. The bar shows in a terminal or notebook, and never in a log file."""

    def __init__(self, enabled: bool) -> None:
        # tqdm's own switch. Stored outputs are made with it, so that the clock cannot change them.
        enabled = enabled and not os.environ.get("TQDM_DISABLE")
        self._due = monotonic() + DELAY if enabled else np.inf
        self._bar: Any = None
        self._largest = 0.0

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None

    def show(self, fraction: float, text: str) -> None:
        """Report the fraction of the current stage that is done."""
        if monotonic() < self._due:
            return
        if self._bar is None:
            from tqdm import tqdm

            layout = "{l_bar}{bar}| {elapsed}"
            self._bar = tqdm(
                total=1, desc=text, leave=False, disable=None, bar_format=layout, file=_screen()
            )
        self._bar.n = min(max(fraction, 0), 1)
        self._bar.set_description(text)
        self._due = monotonic() + 0.1

    def shrinking(self, change: float, target: float, sweeps: int) -> None:
        """Report a change on its way to a target. It falls geometrically, so count digits."""
        if 0 < target < change < np.inf:
            self._largest = max(self._largest, change)
            if monotonic() >= self._due:
                fraction = np.log(self._largest / change) / np.log(self._largest / target)
                self.show(fraction, f"sweep {sweeps:,}, change {change:.0e}")
