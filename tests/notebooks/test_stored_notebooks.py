"""Rules that every committed notebook keeps. New chapters are found by glob."""

import json
import re

import nbformat
import pytest

from tools.refresh_outputs import METADATA, ROOT, stored_notebooks
from tools.site.build import pages

stored = pytest.mark.parametrize("path", stored_notebooks(), ids=lambda path: path.name)
BAD_MARKUP = {
    "a MyST directive": r"^\s*(```+|:::+)\s*\{",
    "a MyST role": r"\{[a-z:-]+\}`",
    "a MyST target": r"^\(\S+\)=$",
    "a MyST equation label": r"\$\$ *\([\w:-]+\)$",
    "display maths over several lines of a quote": r"^> *\$\$(?!.*\$\$)",
    "no blank line after </summary>": r"</summary>(?!\n>?\n)",
}


def code_cells(path):
    return [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


def outputs(path):
    return [output for cell in code_cells(path) for output in cell.outputs]


@stored
def test_it_was_saved_by_make_outputs(path):
    counts = [cell.execution_count for cell in code_cells(path)]
    assert counts == list(range(1, len(counts) + 1))
    assert nbformat.read(path, 4).metadata == METADATA
    kinds = {kind for output in outputs(path) for kind in output.get("data", {})}
    assert not any("widget" in kind for kind in kinds), "a widget dies with its kernel"


@stored
def test_no_cell_escapes_nbval(path):
    for cell in code_cells(path):
        marks = cell.source + " ".join(cell.metadata.get("tags", []))
        assert not re.search("nbval.(skip|ignore)|skip-execution", marks, re.IGNORECASE)


@stored
def test_outputs_hold_no_warning_traceback_path_or_address(path):
    for output in outputs(path):
        assert output.get("name") != "stderr" and output.output_type != "error", output
        text = json.dumps([output.get("text"), output.get("data", {}).get("text/plain")])
        assert not re.search(r"/(home|tmp|Users|usr)/|site-packages| at 0x", text)
        assert f"{ROOT}/" not in text


@stored
def test_every_figure_has_alt_text(path):
    for output in outputs(path):
        if "image/png" in output.get("data", {}):
            assert output.metadata.get("image/png", {}).get("alt"), "use views.figure"


@pytest.mark.parametrize("page", [page for page in pages() if page.endswith(".ipynb")])
def test_markup_reads_well_in_jupyterlab(page):
    for cell in nbformat.read(ROOT / page, 4).cells:
        if cell.cell_type == "markdown":
            for fault, pattern in BAD_MARKUP.items():
                assert not re.search(pattern, cell.source, re.MULTILINE), f"{fault}:\n{cell.source}"


@pytest.mark.parametrize("page", [page for page in pages() if page.endswith(".ipynb")])
def test_panels_are_named_by_order_since_a_phone_stacks_them(page):
    by_side = r"\b(?:left|right)(?:-hand)? (?:panel|picture|chart|map)|On the (?:left|right),"
    assert re.findall(by_side, (ROOT / page).read_text("utf-8")) == []
