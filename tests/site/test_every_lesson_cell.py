"""Every code cell of the lessons and the book's notebooks, run on its page in Chromium.

These take minutes, so they run only on request: pytest -m browsers
"""

import ast
import re

import nbformat
import pytest

from tools.refresh_outputs import ROOT, stored_notebooks
from tools.site.browser import PATIENCE
from tools.site.lessons import NEEDS_INSTALL

PAGES = [path.relative_to(ROOT).as_posix() for path in stored_notebooks()]
# The words of an output, and what its pictures tell a screen reader. Then the same again, as each
# of its sliders goes to its first stop, one on from there, and its last.
READ = """output => {
    const read = () => {
        const copy = output.cloneNode(true);
        for (const each of copy.querySelectorAll("style, script, .copybtn")) each.remove();
        for (const each of copy.querySelectorAll("[aria-label]")) each.append(each.ariaLabel);
        for (const each of copy.querySelectorAll("div, p, pre, td, th, text")) each.append(" ");
        return copy.textContent.trim().split(/\\s+/).join(" ");
    };
    const texts = [read()];
    for (const input of output.querySelectorAll(".dp-control input")) {
        for (const stop of [0, input.max]) {
            input.value = stop;
            input.dispatchEvent(new Event("input", { bubbles: true }));
            texts.push(read());
            input.nextElementSibling.click();
            texts.push(read());
        }
    }
    return texts;
}"""
RUN = """async cell => {
    [...cell.querySelectorAll("button")].find(each => each.textContent === "Run").click();
    while (cell.matches(".dp-busy")) await new Promise(done => setTimeout(done, 20));
}"""


def tags(cell):
    return cell.metadata.get("tags", [])


def open_cell(page, number):
    cell = page.locator(f"#code-{number}")
    cell.evaluate("cell => cell.querySelector('details')?.setAttribute('open', '')")
    cell.get_by_role("button", name="Edit and run").dispatch_event("click")
    cell.get_by_role("textbox").wait_for()
    return cell


def names_set_by(source):
    nodes = list(ast.walk(ast.parse(source)))
    assigned = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    return assigned | {getattr(n, "asname", None) or getattr(n, "name", None) for n in nodes}


@pytest.mark.parametrize("path", PAGES)
def test_each_cell_gives_its_stored_output_or_says_that_it_cannot(browser, live, path):
    cells = [cell for cell in nbformat.read(ROOT / path, 4).cells if cell.cell_type == "code"]
    page = browser.new_page()
    page.set_default_timeout(PATIENCE)
    page.route("**/tex-*.js", lambda route: route.fulfill(body=""))  # typesetting is slow
    page.goto(live[0] + path.replace(".ipynb", ".html"))
    page.evaluate("document.querySelectorAll('.dp-result').forEach(fold => fold.open = true)")
    differences, editor, since_editor, missing = {}, None, [], set()
    for number, cell in enumerate(cells, 1):
        on_page, is_shown = page.locator(f"#code-{number}"), "remove-input" not in tags(cell)
        if NEEDS_INSTALL in tags(cell):
            assert on_page.locator(".dp-offer").count() == 0
            assert on_page.locator(".dp-needs-install").count() == is_shown
            if editor:  # with no cell to type in, the page offers nothing either way
                assert_cannot_run(editor, [*since_editor, cell.source], missing)
            missing |= names_set_by(cell.source)
        elif is_shown:
            nothing = ["It ran, and showed nothing. To see a value, put it on the last line."]
            stored = on_page.locator(".cell_output").evaluate(READ) if cell.outputs else nothing
            editor, since_editor = open_cell(page, number), [cell.source]
            editor.evaluate(RUN)
            if (ran := editor.locator(".dp-output").evaluate(READ)) != stored:
                differences[number] = stored, ran
        else:
            since_editor.append(cell.source)
    page.close()
    for number, (stored, ran) in differences.items():
        assert ran == stored, f"code cells {list(differences)} differ; this is cell {number}"


def assert_cannot_run(editor, sources, missing):
    """A marked cell lacks a package, or a name that only a marked cell above it gives."""
    editor.get_by_role("textbox").fill("\n".join(sources))
    editor.evaluate(RUN)
    output = editor.locator(".dp-output").text_content()
    name = re.search(r"NameError: name '(\w+)'", output)
    needs_more = "ModuleNotFoundError" in output or (name and name[1] in missing)
    assert needs_more, f"This cell may not need its tag {NEEDS_INSTALL}:\n{sources[-1]}\n{output}"
    editor.get_by_role("button", name="Reset").dispatch_event("click")
