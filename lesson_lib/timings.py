"""Times and memory for the lessons to plot.

A clock reads differently on every run, so no lesson times itself. `benchmarks/` measures, and
writes these files.
"""

import json
from importlib.resources import files
from typing import Any


def load(name: str) -> dict[str, Any]:
    """The `machine`, `command` and `rows` of "methods", "schedules" or "scaling"."""
    return json.loads((files("lesson_lib") / "measured" / f"{name}.json").read_text("utf-8"))
