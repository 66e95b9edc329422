"""Sets exercises for a reader who has a page, and not a notebook."""

import re

import nbformat
from docutils import nodes
from nbformat.v4 import new_markdown_cell
from sphinx.application import Sphinx

READ_ONLY = (
    "This page is for reading. To write answers and have them checked, "
    "[open the notebook on your computer](../book/setup.md)."
)
NO_RESULT = "In your notebook, this cell shows its result once you have written the answers above."


def aside(text: str) -> str:
    """Markdown for a remark that only the site makes."""
    return f'<div class="dp-aside">\n\n{text}\n\n</div>'


def explain(app: Sphinx, docname: str, source: list[str]) -> None:
    """Before an exercises notebook is parsed, say what the page cannot do."""
    if not docname.startswith("exercises/"):
        return
    notebook = nbformat.reads(source[0], as_version=4)
    title, _, introduction = notebook.cells[0].source.partition("\n")
    cells = [new_markdown_cell(f"{title}\n\n{aside(READ_ONLY)}\n{introduction}")]
    for cell in notebook.cells[1:]:
        cells.append(cell)
        if cell.cell_type == "code" and "with when_ready():" in cell.source:
            cells.append(new_markdown_cell(aside(NO_RESULT)))
    notebook.cells = cells
    source[0] = nbformat.writes(notebook)


def lift_points(app: Sphinx, doctree: nodes.document) -> None:
    """Move an exercise's points from the end of its statement to just under its heading."""
    for paragraph in list(doctree.findall(nodes.paragraph)):
        text, section = paragraph.astext(), paragraph.parent
        if isinstance(section, nodes.section) and re.fullmatch(r"\d+ points?", text):
            section.remove(paragraph)
            section.insert(1, nodes.paragraph(text=text, classes=["dp-aside", "dp-points"]))


def style_options(app: Sphinx, doctree: nodes.document) -> None:
    """A question's options have letters, so they need no bullets."""
    for options in doctree.findall(nodes.bullet_list):
        if options.astext().startswith("(a) "):
            options["classes"].append("dp-options")
