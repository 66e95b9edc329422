"""The playground in Chromium, from a plain server. Its values are compared with the library's."""

import re
from itertools import islice

import nbformat
import numpy as np
import pytest
from playwright.sync_api import expect

from lesson_lib import envs, solve
from lesson_lib.algorithms import value_iteration_steps
from lesson_lib.asynchronous import ordered_steps
from tools.site.browser import PATIENCE, open_page
from tools.site.build import ROOT

expect.set_options(timeout=PATIENCE // 3)
PAGE = "book/playground.html"
MAZE = "...#...G .#.#.##. .#...... .####.#. S.....#."
HOLD_PYTHON = """
const [post, allowed] = [Worker.prototype.postMessage, Promise.withResolvers()];
Worker.prototype.postMessage = function (m) { allowed.promise.then(() => post.call(this, m)) };
window.loadPython = allowed.resolve;
"""
# Version 1, as released. Never change it: links like this are in people's notes.
LINK = (
    "v=1&columns=4&cells=S.WGm.cX&arrows=D.......&gamma=0.8&slip=0.2&cost=0.5&k=3&goal=7"
    "&second_goal=1&pit=-9&coin=0.25&mud=-2&method=value&step=0&tab=optimum&check=cfcda213"
)
LINKED = envs.Grid.from_picture(
    "S.#G\nm.cX", 0.2, {".": -0.5, "G": 7, "X": -9, "c": 0.25, "m": -2}, "GX"
)


def signed(text):
    """A link with its checksum, which is 32-bit FNV-1a."""
    text, total = text.split("&check=")[0], 0x811C9DC5
    for byte in text.encode():
        total = (total ^ byte) * 0x01000193 % 2**32
    return f"{text}&check={total:08x}"


def optimum(rows, gamma=1, slip=0.1, **rewards):
    grid = envs.Grid.from_picture("\n".join(rows.split()), slip, rewards, "GX")
    return pytest.approx(solve(grid.mdp, gamma).values, abs=1e-5)


def cell(page, row, column):
    return page.locator(f'[data-cell="{row},{column}"]')


def values(page):
    expect(page.get_by_role("grid").first).to_have_attribute("aria-busy", "false")
    texts = page.locator("[data-cell]").evaluate_all("all => all.map(e => e.dataset.value)")
    return [float(text) for text in texts]


def picture(page):
    return page.locator(".dp-grid:has([data-cell]) > *").evaluate_all(
        "rows => rows.map(row => [...row.children].map(e => e.dataset.kind).join('')).join(' ')"
    )


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def choose(page, name):
    page.get_by_role("radio", name=name, exact=True).check()


def enter(page, label, number):
    field = page.get_by_role("spinbutton", name=label)
    field.fill(str(number))
    field.press("Enter")


def open_scene(page, name):
    page.get_by_label("World", exact=True).select_option(name)


def centre(page, row, column):
    box = cell(page, row, column).bounding_box()
    return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}


def save_answer(page, chapter, name, code):
    page.evaluate(
        """([key, code]) => {
            localStorage.setItem(`dp-course:1:/html/:text/${key}`, code);
            dispatchEvent(new StorageEvent("storage"));
        }""",
        [f"{chapter}/{name}", code],
    )


def solution(chapter, name):
    cells = nbformat.read(ROOT / "solutions" / f"{chapter}.ipynb", 4).cells
    return next(c.source for c in cells if c.source.startswith(f"def {name}("))


@pytest.fixture
def no_python(visit):
    """Opens the page with a Python that never finishes loading."""
    return lambda link="": visit(f"{PAGE}#{link}", HOLD_PYTHON)


@pytest.mark.parametrize("width", [1280, 390])
def test_values_follow_each_edit_and_are_the_librarys(visit, width):
    page = visit(PAGE, HOLD_PYTHON)
    page.set_viewport_size({"width": width, "height": 800})
    assert values(page) == optimum(MAZE)
    cell(page, 4, 2).click()
    expect(page.locator(".dp-status")).to_contain_text("Your changes are kept")
    expect(cell(page, 4, 0).locator(".dp-value")).to_be_hidden()
    page.evaluate("loadPython()")
    rows = MAZE.replace("S.....", "S.#...")
    assert values(page) == optimum(rows)

    choose(page, "Pit")
    enter(page, "Reward for entering", -7)
    cell(page, 1, 5).click()
    for label, number in [("Discount", 0.9), ("Slip", 0.3), ("Step cost", 2)]:
        enter(page, label, number)
    rows, rewards = rows.replace(".#.#.##.", ".#.#.X#."), {".": -2, "G": -1, "X": -7}
    assert picture(page) == rows
    assert values(page) == optimum(rows, 0.9, 0.3, **rewards)

    page.evaluate("navigator.clipboard.writeText = async text => { window.copied = text }")
    press(page, "Copy as Python")
    exec(page.evaluate("copied"), names := {})
    assert values(page) == pytest.approx(names["solution"].values, abs=1e-5)

    choose(page, "Watch")
    for method, steps in [
        ("value", value_iteration_steps(names["world"].mdp, 0.9)),
        ("in-place", ordered_steps(names["world"].mdp, 0.9)),
    ]:
        page.get_by_label("Method").select_option(method)
        expect(page.get_by_label("Timeline")).to_have_attribute(
            "max", re.compile(r"^([3-9]|\d\d+)$")
        )
        for name in ("Step", "Step", "Step", "Back"):
            press(page, name)
        expect(page.get_by_role("grid")).to_have_attribute("aria-label", re.compile(" 2$"))
        assert values(page) == pytest.approx(next(islice(steps, 2, None)).values)
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_mouse_and_a_keyboard_paint_lines_that_undo_whole(no_python):
    page = no_python("An-open-field")
    before = picture(page)
    page.mouse.move(**centre(page, 1, 1))
    page.mouse.down()
    page.mouse.move(**centre(page, 1, 4))
    page.mouse.up()
    assert picture(page).split()[1] == ".####......."
    for key in ("ArrowDown", "Space", "ArrowDown", "Home", "Shift+End"):
        page.keyboard.press(key)
    assert picture(page).split()[2:4] == ["....#.......", "#" * 12]
    for _ in range(3):
        page.keyboard.press("Control+z")
    assert picture(page) == before
    page.keyboard.press("Control+Shift+z")
    assert picture(page).count("#") == 4


def test_a_finger_taps_and_drags_sideways_to_paint_and_upwards_to_scroll(no_python):
    page = no_python("An-open-field")
    screen = page.context.new_cdp_session(page)
    screen.send("Emulation.setTouchEmulationEnabled", {"enabled": True})

    def touch(*places):
        points = [centre(page, *place) for place in places]
        for i, point in enumerate(points):
            kind = "touchMove" if i else "touchStart"
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    touch((0, 5))
    touch((1, 1), (1, 2), (1, 3), (2, 3))
    expect(page.locator('[data-cell][data-kind="#"]')).to_have_count(5)
    touch((9, 8), (8, 8), (6, 8), (4, 8))
    page.wait_for_function("scrollY > 0")
    assert picture(page).split()[:3] == ["S....#......", ".###........", "...#........"]
    assert picture(page).count("#") == 5


def test_a_phones_controls_are_tall_enough_for_a_finger(no_python):
    page = no_python()
    page.set_viewport_size({"width": 390, "height": 800})
    for tab in page.locator(".dp-tabs input").all():
        tab.check()
        controls = page.locator(".dp-playground :is(button, select, input):visible")
        heights = controls.evaluate_all(
            "all => all.map(e => e.closest('label, button') ?? e).map(e => e.offsetHeight)"
        )
        assert len(heights) > 20 and min(heights) >= 44


def test_back_reload_and_a_second_visit_keep_the_world(no_python):
    page = no_python()
    open_scene(page, "the-pits")
    page.go_back()
    expect(page.locator("[data-cell]")).to_have_count(40)
    cell(page, 0, 0).click()
    edited = picture(page)
    assert edited == "#" + MAZE[1:]
    page.reload()
    assert picture(page) == picture(no_python()) == edited
    from_a_lesson = no_python("The-lake")
    assert picture(from_a_lesson) == "S... .X.X ...X X..G"
    press(from_a_lesson, "Undo")
    assert picture(from_a_lesson) == edited


def test_an_older_tab_never_erases_what_a_newer_one_painted(no_python):
    older, newer = no_python(), no_python()
    cell(newer, 0, 0).click()
    cell(newer, 0, 1).click()
    choose(older, "Watch")
    assert picture(no_python()) == "##" + MAZE[2:]
    cell(older, 0, 2).click()
    later = no_python()
    assert picture(later) == "..#" + MAZE[3:]
    press(later, "Undo")
    assert picture(later) == picture(newer) == "##" + MAZE[2:]


def test_a_bad_link_is_explained_and_costs_no_work(no_python):
    page = no_python()
    cell(page, 0, 0).click()
    for link, words in [
        (LINK[:-20], "incomplete"),
        (LINK.replace("S.W", "SWW"), "has been changed"),
        (LINK.replace("v=1", "v=2") + "&more=" + "x" * 5000, "newer edition"),
        (LINK + "." * 100_000, "too long"),
        (signed(LINK.replace("gamma=0.8", "gamma=1.5")), "gamma must be a number from 0 to 1"),
        (signed(LINK.replace("columns=4", "columns=21")), "columns must be"),
        (signed(LINK.replace("columns=4", "columns=3")), "do not fill a grid"),
        (signed(LINK.replace("S.W", "S'W")), "make no map"),
    ]:
        page.evaluate("link => { location.hash = link }", link)
        expect(page.get_by_role("alert")).to_contain_text(words)
        assert picture(page) == "#" + MAZE[1:]
    page.evaluate("link => { location.hash = link }", LINK + ".")
    expect(page.locator("[data-cell]")).to_have_count(8)
    assert page.url.endswith(LINK)


def test_worlds_that_d7e5adf_stored_still_open(no_python):
    page = no_python()
    stored = f"{LINK}\n{signed(LINK.replace('S.W', 'SWW'))}"
    page.evaluate(
        "text => localStorage.setItem('dp-course:1:/html/:playground/history', text)", stored
    )
    later = no_python()
    assert picture(later) == "S##G m.cX"
    press(later, "Undo")
    assert picture(later) == "S.#G m.cX"


def test_a_link_of_version_1_and_worlds_with_no_finite_value(visit):
    page = visit(f"{PAGE}#{LINK}")
    assert values(page) == pytest.approx(solve(LINKED.mdp, 0.8).values, abs=1e-5)
    choose(page, "Your policy")
    policy = solve(LINKED.mdp, 0.8).policy.copy()
    policy[0] = 2
    P, r = LINKED.mdp.follow(policy)
    assert values(page) == pytest.approx(np.linalg.solve(np.eye(8) - 0.8 * P, r), abs=1e-4)
    press(page, "Release a robot")
    expect(page.locator(".dp-robot-bar")).to_contain_text("with a return of")

    open_scene(page, "the-maze")
    choose(page, "Wall")
    cell(page, 3, 0).click()
    cell(page, 0, 1).click()
    assert np.flatnonzero(np.isneginf(values(page))).tolist() == [0, 8, 16]
    expect(page.locator(".dp-status")).to_contain_text("3 cells marked −∞")
    choose(page, "Coin")
    enter(page, "Reward for entering", 5)
    cell(page, 1, 0).click()
    assert np.flatnonzero(np.isposinf(values(page))).tolist() == [0, 8, 16]
    expect(cell(page, 0, 0)).to_have_text("+∞")


def test_axe_finds_nothing_serious(no_python, axe):
    page = no_python("The-right-k")
    page.add_style_tag(content="* { transition: none !important }")
    for theme, scene in [("light", "the-right-k"), ("dark", "the-pits")]:
        open_scene(page, scene)
        page.evaluate(f"document.documentElement.dataset.theme = '{theme}'")
        assert axe(page, {"include": ["article"], "exclude": [".dp-thumbnail"]}) == []


def test_from_disk_the_scenes_are_solved_and_an_edit_says_what_to_do(phone, live):
    open_page(phone, live[1] / PAGE)
    assert values(phone) == optimum(MAZE)
    cell(phone, 0, 0).click()
    expect(phone.locator(".dp-status")).to_contain_text("must come from a web server")


def test_the_learners_own_code_right_wrong_broken_and_endless(visit):
    page = visit(f"{PAGE}#The-lake")
    choose(page, "Your code")
    expect(page.get_by_role("button", name="Run value_iteration")).to_be_disabled()
    expect(page.get_by_role("link", name="Write it first")).to_have_count(2)
    truth, root = values(page), page.locator("#dp-playground")
    for chapter in ("03_policy_iteration", "04_value_iteration"):
        name, right = chapter[3:], solution(chapter, chapter[3:])
        save_answer(page, chapter, name, right)
        press(page, f"Run {name}")
        expect(root).to_contain_text(f"Your {name} agrees with the truth")
        assert values(page) == pytest.approx(truth, abs=1e-3)
    start = "def value_iteration(P, gamma, theta):\n    "
    for code, words in [
        (start + "return 1 / 0", "ZeroDivisionError"),
        (start + "return (", "SyntaxError"),
        (start + "raise NotImplementedError", "still blank"),
        (start + "return np.zeros(16)", "must return two arrays"),
        (start + "while True: pass", "ran out of time"),
        (right.replace("gamma * future", "future"), "differ from the truth: 11 values"),
    ]:
        save_answer(page, chapter, name, code)
        press(page, "Run value_iteration")
        expect(root).to_contain_text(words)
    expect(page.locator("[data-cell].dp-marked")).to_have_count(11)
    for slot in ("scratch-value_iteration", name):
        press(page, "Run value_iteration")
        expect(root).to_contain_text("differ from the truth")
        save_answer(page, chapter, slot, start + "while True: pass" if slot == name else "x = 1")
        expect(root).to_contain_text("Out of date: your code has changed")
        expect(page.locator("[data-cell].dp-marked")).to_have_count(0)
    press(page, "Run value_iteration")
    press(page, "Stop")
    expect(root).to_contain_text("Stopped.")
    enter(page, "Slip", 0)
    assert values(page)[0] == pytest.approx(0.99**5, abs=1e-5)


def test_each_challenge_fails_then_passes_and_is_remembered(visit):
    page = visit(f"{PAGE}#The-long-way-round")
    verdict = page.locator(".dp-outcome")
    expect(page.locator(".secondary-toggle:visible")).to_have_count(0)
    somebody_elses = signed(page.url.split("#")[1].replace("slip=0&", "slip=0.25&"))
    page.evaluate("link => { location.hash = link }", somebody_elses)
    expect(verdict).to_contain_text("came already solved")
    for name in ("Reset", "Undo"):
        press(page, name)
    choose(page, "Your policy")
    expect(verdict).to_contain_text("came already solved")
    expect(page.locator(".dp-card", has_text="✓")).to_have_count(0)
    press(page, "Reset")
    snake = [(1, c) for c in range(5)] + [(3, c) for c in range(1, 6)]
    answers = [
        lambda: enter(page, "Slip", 0.3),
        lambda: enter(page, "Discount", 0.6),
        lambda: enter(page, "Step cost", 3),
        lambda: [cell(page, 4, 0).click() for _ in range(3)],
        lambda: [cell(page, *place).click() for place in snake],
        lambda: enter(page, "Sweeps k", 12),
    ]
    for answer in answers:
        expect(verdict).to_contain_text("Not yet.")
        answer()
        expect(verdict).to_contain_text("Solved!")
        sliders = page.locator(".dp-setting [type=range]:enabled:visible")
        control = (sliders if sliders.count() else page.get_by_role("grid")).bounding_box()
        assert 0 <= verdict.bounding_box()["y"] - control["y"] - control["height"] < 60
        if answer is not answers[-1]:
            press(page, "Next challenge")
    page.reload()
    expect(page.locator(".dp-card", has_text="✓")).to_have_count(6)


def test_a_race_plays_to_the_truth_and_the_largest_world_solves(visit):
    page = visit(f"{PAGE}#The-race")
    press(page, "Play")
    expect(page.locator(".dp-status")).to_contain_text(re.compile("Done.*Done", re.DOTALL))
    played = values(page)
    page.get_by_role("grid").last.get_by_role("gridcell").nth(10).click()
    expect(page.locator(".dp-backup b")).to_have_text([re.compile("row 1, column 2")] * 2)
    for board, said in zip(
        page.get_by_role("grid").all(), page.locator(".dp-backup p").all(), strict=True
    ):
        worth = board.locator("[aria-selected]").get_attribute("aria-label").split("value ")[1]
        made, shown = (re.findall(r"−?\d+\.\d+", t)[0] for t in (said.inner_text(), worth))
        assert abs(float(made.replace("−", "-")) - float(shown.replace("−", "-"))) <= 0.055
    choose(page, "Solution")
    assert played == pytest.approx(values(page), abs=1e-3)
    open_scene(page, "the-maze")
    enter(page, "rows", 20)
    enter(page, "columns", 99)
    assert len(values(page)) == 400
    assert values(page) == optimum(picture(page))
