"""Doing the exercises on the site, in Chromium, from a plain server."""

import json
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

from dp_course.checks import whole_course
from tools.site.browser import PATIENCE
from tools.site.build import ROOT

expect.set_options(timeout=PATIENCE // 3)
CHAPTER = "exercises/01_evaluation.html"
NAME = "evaluate_policy"
RIGHT = """def evaluate_policy(P, policy, gamma, theta):
    V = np.zeros(len(P))
    while True:
        new = np.array([backup(P[s], policy[s], V, gamma) for s in P])
        if np.abs(new - V).max() < theta:
            return new
        V = new
"""
HELPER = """def backup(table, chances, V, gamma):
    return sum(
        chances[a] * p * (r + gamma * V[t] * (not done))
        for a in table for p, t, r, done in table[a]
    )
"""
WRONG = RIGHT + HELPER.replace(" * (not done)", "")


def exercise(page, name=NAME):
    return page.locator(f"[data-exercise={name}]")


def scratch(page, name=NAME):
    cell = page.locator(f"[data-slot=scratch-{name}]")
    cell.evaluate("cell => cell.parentElement.open = true")
    return cell


def press(cell, name):
    cell.get_by_role("button", name=name, exact=True).click()
    expect(cell).not_to_contain_class("dp-busy")


def answer(cell, text, button="Check"):
    cell.get_by_role("textbox").fill(text)
    press(cell, button)
    return cell.get_attribute("data-status")


def code(cell):
    return "\n".join(cell.locator(".cm-line").all_text_contents())


def open_file(page, path):
    page.locator("[type=file]").set_input_files(path)
    report = page.locator(".dp-hand-in [role=status]")
    expect(report).not_to_have_text("Working…")
    return report.inner_text()


def test_feedback_comes_into_view_from_the_foot_of_the_screen(visit):
    cell = exercise(visit())
    cell.get_by_role("textbox").fill(WRONG)
    check = cell.get_by_role("button", name="Check", exact=True)
    check.evaluate(
        """button => {
            button.scrollIntoView({ block: "end", behavior: "instant" });
            button.click();
        }"""
    )
    expect(cell.get_by_text("Likely mistake")).to_be_in_viewport()


def test_from_the_site_alone_to_a_graded_zip_and_back(visit, browser, live, tmp_path):
    page = visit()
    assert answer(exercise(page), WRONG) == "failed"
    assert "Likely mistake" in exercise(page).inner_text()
    link = exercise(page).locator(".dp-verdict a").last.evaluate("a => a.href")
    assert visit(link.removeprefix(live[0])).locator(":target").count() == 1
    scratch(page).get_by_role("textbox").fill(HELPER)
    assert answer(exercise(page), RIGHT) == "passed"
    assert answer(exercise(page, "backup_by_hand"), "11 / 2") == "passed"
    exercise(page, "why_it_converges").get_by_role("radio").first.check()
    exercise(page, "must_it_converge").get_by_role("radio").first.check()  # and never checked
    page.get_by_label("Your name").fill("Zoë O'Neil")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download my work").click()
    expect(page.locator(".dp-hand-in")).to_contain_text("The whole course: 2 of")
    for place in (page.locator(".dp-progress"), page.locator(".dp-score")):
        expect(place).to_contain_text("2 of 7 passed, 12.5 of 31 points")
        expect(place).to_contain_text("Next: Why does the iteration converge?")
    assert "2/7" in visit("lessons/01_evaluation.html").locator(".bd-docs-nav").text_content()

    handed_in = tmp_path / "class" / download.value.suggested_filename
    download.value.save_as(handed_in)
    assert handed_in.name == "Zoë-O-Neil-dp-course.zip"
    with zipfile.ZipFile(handed_in) as archive:
        for chapter in whole_course().chapters:
            nbformat.validate(json.loads(archive.read(f"exercises/{chapter}.ipynb")))
    command = [Path(sys.executable).with_name("dp-course")]
    marks = json.loads(subprocess.check_output([*command, "check", handed_in, "--json"]))
    for each in whole_course().chapters["01_evaluation"]:
        shown = exercise(page, each.id).get_attribute("data-status")
        assert shown == marks["exercises"][each.id]["status"]
    command += ["grade", "class", "--out", "out", "--chapters", "1", "--no-isolation"]
    subprocess.run(command, cwd=tmp_path, check=True)
    row = (tmp_path / "out/grades.csv").read_text("utf-8").splitlines()[1].split(",")
    assert row[0] == "Zoë O'Neil" and "12.5" in row

    other = visit(f"../other/{CHAPTER}")  # another course on the same origin
    assert "NotImplementedError" in code(exercise(other))
    assert "Opened your work on chapter 1." in open_file(other, handed_in)
    assert code(exercise(other)) == RIGHT and code(scratch(other)) == HELPER
    assert exercise(other, "backup_by_hand").get_by_role("textbox").input_value() == "11 / 2"
    assert exercise(other, "must_it_converge").get_by_role("radio").first.is_checked()
    assert other.get_by_label("Your name").input_value() == "Zoë O'Neil"


def test_run_shows_prints_pictures_and_tracebacks_and_keeps_no_state(visit):
    cell = scratch(visit())
    drawing = "from lesson_lib import views\nviews.grid((1, 2), np.array([-1e-9, 2]), alt='Two')"
    answer(cell, f"x = 1\nprint('<b>x</b>')\n{drawing}", "Run")
    assert cell.locator(".dp-output-text").inner_text().strip() == "<b>x</b>"
    assert cell.get_by_role("img", name="Two").locator("text").all_text_contents() == ["0.0", "2.0"]
    for text, said in [
        ("\nx", "line 2, in <module>\n    x\nNameError"),
        ("def f(:", "SyntaxError"),
        ("import matplotlib.pyplot", "matplotlib is not available in the browser"),
        ("input()", "EOFError"),
        ("for _ in range(10**5): print('many')", "The rest of what it prints is left out."),
    ]:
        answer(cell, text, "Run")
        assert said in cell.locator(".dp-output").inner_text()


def test_a_slider_moves_and_its_frames_run_no_script(visit):
    page = visit()
    cell = scratch(page)
    slider = """from lesson_lib import views
markup = "<img src='data:,' onerror='window.ran = 1'><script>window.ran = 1</script>"
draw = lambda k: views.Picture(f"{markup}<b>frame {k}</b>", "", "A frame")
views.slider(draw, k=views.Control("k", range(3)))"""
    answer(cell, slider, "Run")
    cell.get_by_role("button", name="k: next").click()
    assert cell.locator(".dp-frame b").inner_text() == "frame 1"
    cell.get_by_role("slider").press("ArrowRight")
    assert cell.locator(".dp-frame b").inner_text() == "frame 2"
    assert cell.locator(".dp-output :is(script, [onerror])").count() == 0
    assert page.evaluate("window.ran") is None


def test_code_that_never_ends_or_kills_python_costs_nothing(visit):
    page = visit()
    cell, head = exercise(page, "sweeps_for_tolerance"), "def sweeps_for_tolerance(*args):\n"
    assert answer(cell, f"{head}    while True: pass") == "timed_out"
    assert "line 2:\n    while True: pass" in cell.inner_text()
    swallowing = "    try:\n        while True: pass\n    except:\n        while True: pass"
    assert answer(cell, head + swallowing) == "timed_out" and "line 5:" in cell.inner_text()
    assert answer(cell, f"{head}    return sum(range(10**9, -10**15, -1))") == "timed_out"
    assert answer(cell, f"{head}    import os; os._exit(1)") == "failed"
    assert "Python itself stopped" in cell.inner_text()

    cell.get_by_role("textbox").fill("print('begun')\nwhile True: pass")
    cell.get_by_role("button", name="Run").click()
    expect(cell.locator(".dp-output")).to_contain_text("begun")
    press(cell, "Stop")
    assert "Stopped." in cell.inner_text() and "while True" in code(cell)
    assert answer(exercise(page), RIGHT + HELPER) == "passed"


def test_work_survives_a_reload_a_second_tab_and_a_reset(visit):
    first, second = visit(), visit()
    exercise(first).get_by_role("textbox").fill("one")
    exercise(second, "evaluate_exactly").get_by_role("textbox").fill("two")
    expect(exercise(second).get_by_role("textbox")).to_have_text("one")
    first.reload()
    assert [code(exercise(first, name)) for name in (NAME, "evaluate_exactly")] == ["one", "two"]
    press(exercise(first), "Reset")
    assert "NotImplementedError" in code(exercise(first))
    first.reload()
    press(exercise(first), "Undo")
    assert code(exercise(first)) == "one"


def test_work_in_format_1_is_read(visit):
    key = "dp-course:1:/html/:text/01_evaluation/evaluate_policy"
    assert code(exercise(visit(before=f"localStorage['{key}'] = 'kept'"))) == "kept"


@pytest.mark.parametrize(
    "fault",
    [
        "Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError') }",
        "Object.defineProperty(window, 'localStorage', { get() { throw new Error('blocked') } })",
    ],
    ids=["full", "blocked"],
)
def test_a_browser_that_will_not_store_is_reported_at_once(browser, live, fault):
    page = browser.new_page()  # the theme's own scripts throw here, which `visit` would report
    page.add_init_script(fault)
    page.goto(live[0] + CHAPTER)
    assert "not saving your work" in page.locator(".dp-not-saving").inner_text()
    cell = exercise(page, "why_it_converges")
    cell.get_by_role("radio").nth(1).check()
    press(cell, "Check")
    assert cell.get_attribute("data-status") == "passed"
    page.close()


def test_lessons_and_choices_fetch_no_python_and_an_edit_withdraws_a_mark(visit):
    page, fetched = visit("book/setup.html"), []
    page.context.on("request", lambda request: fetched.append(request.url))
    visit("lessons/01_evaluation.html")
    cell = exercise(visit(), "why_it_converges")
    for index, status in [(0, "failed"), (1, "passed")]:
        cell.get_by_role("radio").nth(index).check()
        assert cell.get_attribute("data-status") == "not_attempted"
        press(cell, "Check")
        assert cell.get_attribute("data-status") == status
    assert fetched and not [url for url in fetched if "/python/" in url]


def test_a_failed_download_of_python_is_reported_and_can_be_tried_again(visit):
    page = visit()
    page.context.route("**/interpreter-*", lambda route: route.fulfill(status=503))
    cell = exercise(page, "backup_by_hand")
    assert answer(cell, "5.5") == "not_attempted"
    assert "Python did not load" in cell.inner_text()
    page.context.unroute("**/interpreter-*")
    assert answer(cell, "5.5") == "passed"


def test_opening_a_file_asks_first_runs_nothing_and_keeps_text_as_text(visit, tmp_path):
    markup = "<img src=x onerror='window.ran = 1'>"
    notebook = nbformat.read(ROOT / "exercises/01_evaluation.ipynb", 4)
    cells = {cell.id: cell for cell in notebook.cells}
    cells["evaluate-policy"].source = theirs = f"import os; os._exit(1)  # {markup}"
    cells["why-it-converges"].source = "why_it_converges = 'ab'[1]"
    nbformat.write(notebook, path := tmp_path / "work (1).ipynb")
    page = visit()
    exercise(page).get_by_role("textbox").fill("mine")
    page.once("dialog", lambda dialog: dialog.dismiss())
    assert open_file(page, path) == "Nothing was changed." and code(exercise(page)) == "mine"
    page.once("dialog", lambda dialog: dialog.accept())
    assert open_file(page, path).startswith("Opened") and code(exercise(page)) == theirs
    press(exercise(page), "Undo")
    assert code(exercise(page)) == "mine"
    press(exercise(page, "why_it_converges"), "Check")  # code that no radio button stands for
    assert exercise(page, "why_it_converges").get_attribute("data-status") == "passed"
    (damaged := tmp_path / f"{markup}.ipynb").write_text("{")
    assert f"{markup}.ipynb cannot be read" in open_file(page, damaged)
    assert page.evaluate("window.ran") is None


def test_the_keyboard_is_enough_and_axe_finds_nothing_serious(visit, axe):
    page = visit()
    editor = exercise(page).get_by_role("textbox")
    editor.focus()
    page.keyboard.press("Control+A")
    page.keyboard.insert_text(WRONG + "print(1 / 1)\n1 / 0")
    for key in ("ArrowLeft", "ArrowRight", "/", "Backspace", "Control+Enter"):
        page.keyboard.press(key)  # the theme has its own uses for the first three
    expect(exercise(page)).to_have_attribute("data-status", "failed")
    page.keyboard.press("Shift+Enter")
    expect(exercise(page).locator(".dp-output")).to_contain_text("ZeroDivisionError")
    page.keyboard.press("Tab")
    assert page.locator(":focus").inner_text() == "Check"
    exercise(page, "why_it_converges").get_by_role("radio").first.focus()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(exercise(page, "why_it_converges")).to_have_attribute("data-status", "passed")

    page.add_style_tag(content="* { transition: none !important }")
    for theme, options in (("light", {}), ("dark", {"runOnly": ["color-contrast"]})):
        page.evaluate(f"document.documentElement.dataset.theme = '{theme}'")
        assert (
            axe(page, {"include": ["article"], "exclude": ["mjx-container > *"]}, **options) == []
        )


@pytest.mark.parametrize("chapter", whole_course().chapters)
def test_a_live_page_fits_a_phone_and_keeps_the_fixed_names(visit, chapter):
    page = visit(f"exercises/{chapter}.html")
    page.evaluate("async () => { await window.MathJax?.startup?.promise }")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.locator(".math:not(:has(mjx-container))").count() == 0
    assert page.locator(".dp-options").count() == 0
    for each in whole_course().chapters[chapter]:
        cell = exercise(page, each.id)
        assert cell.get_by_role("button", name="Check").count() == 1
        assert cell.get_by_role("textbox").count() + bool(cell.locator("fieldset").count()) == 1
    assert page.get_by_label("Your name").count() == 1
    assert page.get_by_role("button", name="Download my work").count() == 1
