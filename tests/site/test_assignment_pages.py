"""A site that is built with assignments, from a first answer to the marks."""

import csv
import zipfile

import pytest
from playwright.sync_api import expect

from dp_course.cli import main
from dp_course.files import Refused
from tests.classroom.test_own_exercises import FIRST_STATE
from tests.site.sites import SECOND_ASSIGNMENT, serving
from tests.site.test_exercise_pages import answer, exercise, press
from tools.site.assignments import publish
from tools.site.browser import PATIENCE


@pytest.fixture(scope="module")
def served(instructors_copy):
    with serving(instructors_copy / "html") as address:
        yield address, instructors_copy


def test_the_site_has_no_solution_or_hidden_case(served):
    html = served[1] / "html"
    [archive] = html.glob("_static/python/course-*.zip")
    published = zipfile.ZipFile(archive).read("dp_course/material/own.json")
    for path in html.rglob("*"):
        if path.suffix in (".html", ".ipynb", ".js", ".toml", ".md"):
            published += path.read_bytes()
    assert b"a value that is too low" in published
    for secret in (b"def q(s, a)", b"residual_cases", b"first state only"):
        assert secret not in published


def test_each_page_has_its_own_progress_and_hand_in(served, browser, axe, tmp_path):
    address, folder = served
    page = browser.new_page(viewport={"width": 390, "height": 800})
    page.set_default_timeout(PATIENCE)
    page.goto(address + "book/assignment-homework-1.html")
    progress = page.get_by_role("navigation", name="Progress in this assignment")
    expect(progress).to_contain_text("0 of 4 passed, 0 of 20 points")
    page.get_by_role("table").get_by_role("link", name="Measure the residual").click()
    assert answer(exercise(page, "bellman_residual"), FIRST_STATE) == "passed"
    exercise(page, "error_bound").get_by_role("textbox").fill("0.5")
    press(exercise(page, "error_bound"), "Check")
    page.get_by_role("link", name="6 points in Homework 1").click()
    expect(progress).to_contain_text("2 of 4 passed, 8 of 20 points")
    assert axe(page, "article") == []

    page.get_by_label("Your name").fill("Ada")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download my work").click()
    download.value.save_as(tmp_path / "in/ada.zip")
    expect(page.get_by_role("status")).to_contain_text("This assignment: 2 of 4 passed, 8 of 20")
    options = ["--out", tmp_path / "out", "--assignment", folder / "hw/assignment.toml"]
    assert main(list(map(str, ["grade", tmp_path / "in", *options, "--no-isolation"]))) == 0
    [row] = csv.DictReader((tmp_path / "out/grades.csv").read_text().splitlines())
    assert (row["bellman_residual"], row["total"]) == ("0", "2")  # it fails a hidden case

    page.goto(address + "book/assignment-übung-b-2-b-new.html")
    expect(page.locator("article h1")).to_contain_text("Übung <b>2</b> *new*")
    expect(page.locator("article")).to_contain_text("Due 1 February 2027, 23:59 UTC-05:00")
    expect(page.locator("article")).to_contain_text("earn no points here: Count the sweeps")
    expect(progress).to_contain_text("0 of 2 passed, 0 of 8.5 points")
    page.close()


def test_two_assignments_cannot_share_a_page(tmp_path):
    (tmp_path / "a.toml").write_text(SECOND_ASSIGNMENT, "utf-8")
    (tmp_path / "b.toml").write_text(SECOND_ASSIGNMENT.replace("7.5", "3"), "utf-8")
    with pytest.raises(Refused, match="another assignment has the title"):
        publish(sorted(tmp_path.iterdir()))
