"""Gives plain Markdown, which JupyterLab shows well, a textbook's look on the site."""

import re

from docutils import nodes
from sphinx.application import Sphinx

SHORT_CODE = 26  # characters: two thirds of a phone's line

# The bold word that opens a block quote, and the style that it earns.
CALLOUTS = {
    "Theorem": "theorem",
    "Lemma": "theorem",
    "Proposition": "theorem",
    "Corollary": "theorem",
    "Definition": "definition",
    "Algorithm": "definition",
    "Pitfall": "pitfall",
}


def jupyter_anchor(heading: str) -> str:
    """The anchor that JupyterLab gives a heading, so that one link works there and on the site."""
    return heading.replace(" ", "-")


def style_callouts(app: Sphinx, doctree: nodes.document) -> None:
    for quote in doctree.findall(nodes.block_quote):
        lead = quote.next_node(nodes.strong)
        if lead is not None and quote.astext().startswith(lead.astext()):
            word = re.split(r"\W", lead.astext())[0]
            quote["classes"] += ["dp-callout", f"dp-{CALLOUTS.get(word, 'note')}"]


def unwrap_maths(app: Sphinx, doctree: nodes.document) -> None:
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


def bind_short_code(app: Sphinx, doctree: nodes.document) -> None:
    """Keep `len(P) - 1` on one line. A table's columns are too narrow for that."""
    for code in doctree.findall(nodes.literal):
        if len(code.astext()) <= SHORT_CODE and not isinstance(code.parent.parent, nodes.entry):
            code["classes"].append("dp-unbroken")


def describe_figures(app: Sphinx, doctree: nodes.document) -> None:
    """MyST-NB ignores an output's alt text, so take it from the text face beside the image."""
    for bundle in doctree.findall(nodes.container):
        if bundle.get("nb_element") == "mime_bundle":
            faces = {
                face["mime_type"]: face
                for face in bundle.children
                if isinstance(face, nodes.Element)
            }
            if {"image/png", "text/plain"} <= faces.keys():
                for image in faces["image/png"].findall(nodes.image):
                    image["alt"] = faces["text/plain"].astext()
