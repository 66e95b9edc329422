"""Sets maths on the site as a typesetter would, on a page of any width."""

import re

from docutils import nodes
from sphinx.application import Sphinx

BREAK = r"\allowbreak"


def broken(equation: str) -> str:
    """The equation with a new, indented line at each BREAK, and its tag beside the whole."""
    body, tag, number = equation.partition(r"\tag")
    lines = body.replace(BREAK, r"\\ & \quad {}")
    return rf"\begin{{aligned}} & {lines} \end{{aligned}} {tag}{number}"


def offer_breaks(app: Sphinx, doctree: nodes.document) -> None:
    """MathJax 3 never breaks a line, so set an equation both ways, and let the CSS choose."""
    for block in list(doctree.findall(nodes.math_block)):
        if BREAK in (equation := block.astext()):
            forms = {"dp-wide": equation.replace(BREAK, ""), "dp-narrow": broken(equation)}
            block.replace_self(
                [
                    nodes.container(
                        "", nodes.math_block("", form, **block.attributes), classes=[name]
                    )
                    for name, form in forms.items()
                ]
            )


def unwrap(app: Sphinx, doctree: nodes.document) -> None:
    """Hand display maths to MathJax as it was written, as JupyterLab does.

    Sphinx would put anything with a line break in a `split`, where a tag is an error.
    """
    opening, closing = app.config.mathjax_display
    for block in doctree.findall(nodes.math_block):
        if not block["nowrap"] and not block["number"]:  # only Sphinx can place its own numbers
            block["nowrap"] = True  # which drops the delimiters too
            block[:] = [nodes.Text(opening + block.astext() + closing)]


def bind_punctuation(app: Sphinx, doctree: nodes.document) -> None:
    """A browser may break a line on either side of inline maths, which strands a comma."""
    for maths in list(doctree.findall(nodes.math)):
        siblings, at = maths.parent, maths.parent.index(maths)
        before = siblings[at - 1] if at else None
        after = siblings[at + 1] if at + 1 < len(siblings) else None
        group = nodes.inline(classes=["dp-unbroken"])
        siblings[at] = group
        if isinstance(before, nodes.Text) and before.endswith("("):
            siblings[at - 1] = nodes.Text(before[:-1])
            group += nodes.Text("(")
        group += maths
        if isinstance(after, nodes.Text) and (marks := re.match(r"[.,;:?)]+", after)):
            siblings[at + 1] = nodes.Text(after[marks.end() :])
            group += nodes.Text(marks[0])
