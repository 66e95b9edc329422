"""The exercises' checks. Package ch01_evaluation holds those of chapter 01_evaluation, and so on.

The modules beside those packages are what the chapters share. See docs/exercises.md.
"""

import pkgutil
import re
from functools import cache
from importlib import import_module

from dp_course.files import MATERIAL
from dp_course.spec.course import Chapter, Course, read_chapter


@cache
def whole_course() -> Course:
    """Our own chapters, with every exercise set for its default points."""
    packages = sorted(module.name for module in pkgutil.iter_modules(__path__))
    return Course.of(chapter(name[2:]) for name in packages if re.match(r"ch\d\d", name))


def chapter(name: str) -> Chapter:
    package = import_module(f"{__name__}.ch{name}")
    found = pkgutil.iter_modules(package.__path__, f"{package.__name__}.")
    values = [value for module in found for value in vars(import_module(module.name)).values()]
    path = MATERIAL / "exercises" / f"{name}.ipynb"
    return read_chapter(name, values, path.read_text("utf-8") if path.exists() else "")
