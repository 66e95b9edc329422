"""Turn the bytes of a notebook or a script into cells."""

import json
import re
from dataclasses import dataclass
from importlib.util import decode_source

from dp_course.grading.entries import Unreadable
from dp_course.grading.source import Cell

NOTEBOOK_START = re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*"(cells|metadata|nbformat)"')
CELL_MARK = re.compile(r"^(?=# In\[|# ?%%)", re.MULTILINE)


@dataclass(frozen=True)
class Document:
    cells: list[Cell]
    kind: str = ""  # with `chapter`, set in the course's own notebooks
    chapter: str = ""


def read_document(name: str, data: bytes) -> Document:
    # A notebook renamed to .py is valid Python that defines nothing, and would score 0.
    is_script = name.lower().endswith(".py") and not NOTEBOOK_START.match(data)
    return read_script(data) if is_script else read_notebook(data)


def read_script(data: bytes) -> Document:
    advice = "it is not UTF-8 text; save it as UTF-8"
    try:
        text = decode_source(data)
    except (SyntaxError, UnicodeDecodeError) as error:
        raise Unreadable(advice) from error
    if "\0" in text:
        raise Unreadable(advice)
    cells, line = [], 1
    for part in CELL_MARK.split(text):
        cells.append(Cell("", part, line))
        line += part.count("\n")
    return Document(cells)


def read_notebook(data: bytes) -> Document:
    cells = []
    try:
        notebook = json.loads(data)
        about = notebook.get("metadata", {}).get("dp_course", {})
        for number, cell in enumerate(notebook["cells"], start=1):
            if cell["cell_type"] == "code":
                cells.append(Cell(f"cell {number}", "".join(cell["source"])))
        return Document(cells, str(about.get("kind", "")), str(about.get("chapter", "")))
    except (json.JSONDecodeError, KeyError, TypeError, AttributeError) as error:
        raise Unreadable(f"it is not a whole Jupyter notebook ({error})") from error
