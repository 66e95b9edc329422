"""Editing and running a lesson's cells, in Chromium. Each test types its own code."""

from functools import partial

import pytest
from playwright.sync_api import expect

from tools.site.browser import PATIENCE

expect.set_options(timeout=PATIENCE // 3)


@pytest.fixture
def lesson(live):
    return next(live[1].glob("lessons/01*.html"))


@pytest.fixture
def open_lesson(visit, lesson):
    profile = visit("licences.txt").context
    profile.route("**/tex-*.js", lambda route: route.fulfill(body=""))  # typesetting is slow
    return partial(visit, f"lessons/{lesson.name}")


def offered(page, count):
    """The first cells whose code is unfolded, and that have a stored output."""
    page.evaluate("document.querySelectorAll('.dp-result').forEach(fold => fold.open = true)")
    found = page.locator(".cell:has(> .dp-offer):has(.cell_output)")
    ids = found.evaluate_all("cells => cells.map(cell => cell.id)")
    return [page.locator(f"#{each}") for each in ids[:count]]


def press(cell, name):
    cell.get_by_role("button", name=name, exact=True).click()


def code(cell):
    return "\n".join(cell.locator(".cm-line").all_text_contents())


def run(cell, text=None):
    if text is not None:
        cell.get_by_role("textbox").fill(text)
    press(cell, "Run")
    expect(cell).not_to_contain_class("dp-busy")
    return cell.locator(".dp-output").inner_text().strip()


def test_edit_run_stop_and_reset(open_lesson):
    page = open_lesson()
    first, second = offered(page, 2)
    given = first.locator(".cell_input pre").text_content().strip()
    for cell in (first, second):
        press(cell, "Edit and run")
    first.get_by_role("textbox").fill(f"{given}\nmine = [1]\nprint('unseen')")
    assert run(second, "mine.append(2)\nmine") == run(second) == "[1, 2]"
    expect(second.locator(".cell_output")).to_be_hidden()
    outdated = second.locator("> .dp-out-of-date")
    expect(outdated).to_be_hidden()
    expect(second).to_contain_text("Your edits above run first")
    assert "line 2, in <module>\n    mine[5]" in run(second, "\nmine[5]")

    second.get_by_role("textbox").fill("print('looping')\nwhile True: pass")
    press(second, "Run")
    expect(second.locator(".dp-output")).to_contain_text("looping")
    press(second, "Stop")
    expect(second.locator(".dp-output")).to_contain_text("Stopped.")
    assert run(second, "mine") == "[1]"

    first.get_by_role("textbox").fill("1 / 0")
    expect(outdated).to_be_visible()
    assert "ZeroDivisionError" in (said := run(second)) and "Code further up failed" in said
    press(first, "Reset")
    assert code(first) == given
    assert "NameError" in run(second)
    press(second, "Reset")
    expect(second.locator(".cell_output")).to_be_visible()
    expect(second.locator(".dp-output")).to_be_hidden()
    press(second, "Undo")
    assert code(second) == "mine"


def test_an_edit_outdates_every_output_from_there_on_opened_or_not(open_lesson):
    page = open_lesson()
    _, cell = offered(page, 2)
    marked = "all => all.map(output => output.textContent.includes('Out of date'))"
    outputs = page.locator(".cell_output")
    above = outputs.evaluate_all("all => all.map(each => each.closest('.cell').id)").index(
        cell.get_attribute("id")
    )
    press(cell, "Edit and run")
    cell.get_by_role("textbox").fill("1")
    for _ in range(2):
        assert outputs.evaluate_all(marked) == [n >= above for n in range(outputs.count())]
        page.reload()
        offered(page, 0)
        cell.get_by_role("textbox").wait_for()
    press(cell, "Reset")
    assert not any(outputs.evaluate_all(marked))


def test_reading_fetches_no_editor_and_a_saved_edit_no_python(open_lesson):
    page = open_lesson()
    fetched = "performance.getEntriesByType('resource').map(each => each.name).join()"
    assert "lesson-cells.js" not in page.evaluate(fetched) and page.workers == []
    [cell] = offered(page, 1)
    press(cell, "Edit and run")
    cell.get_by_role("textbox").fill("'mine'")
    again = open_lesson()
    expect(again.get_by_role("textbox", name="Code")).to_have_text("'mine'")
    assert "lesson-cells.js" in again.evaluate(fetched) and again.workers == []


def test_an_edit_in_format_1_whose_cell_has_gone_is_shown_as_text(open_lesson, lesson):
    key = f"dp-course:1:/html/:edit/lessons/{lesson.stem}/00000000-1"
    page = open_lesson(before=f"localStorage['{key}'] = '<b>old</b>'")
    page.get_by_text("Your edits to an earlier edition").click()
    assert page.locator(".dp-old-edits pre").inner_text() == "<b>old</b>"
    press(page, "Delete these edits")
    assert page.evaluate("key => localStorage.getItem(key)", key) is None


def test_the_keyboard_is_enough_on_a_phone_in_either_theme(open_lesson, axe):
    page = open_lesson()
    address, [cell] = page.url, offered(page, 1)
    cell.get_by_role("button", name="Edit and run").press("Enter")
    expect(cell.get_by_role("textbox")).to_be_focused()
    page.keyboard.press("Control+A")
    page.keyboard.insert_text("print('wide' * 99)\n1 / 0")
    for key in ("ArrowLeft", "ArrowRight", "/", "Backspace", "Shift+Enter", "Tab"):
        page.keyboard.press(key)  # the theme has its own uses for the first three
    expect(cell.locator(".dp-output")).to_contain_text("ZeroDivisionError")
    assert page.locator(":focus").inner_text() == "Run" and page.url == address
    assert cell.evaluate("cell => cell.scrollWidth - cell.clientWidth") <= 1
    page.add_style_tag(content="* { transition: none !important }")
    for theme in ("light", "dark"):
        page.evaluate(f"document.documentElement.dataset.theme = '{theme}'")
        assert axe(page, ".dp-lesson-cell") == []


def test_from_disk_the_button_says_what_to_do(phone, lesson):
    phone.goto(lesson.as_uri())
    [cell] = offered(phone, 1)
    press(cell, "Edit and run")
    expect(cell.get_by_role("status")).to_contain_text("make serve")
