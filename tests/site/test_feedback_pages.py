"""The pages that `dp-course grade` writes, on a phone."""

import pytest

from tests.classroom.helpers import BAD, grade, put

ANSWERS = 'why_it_converges = "a"\nmust_it_converge = dict.fromkeys(ROWS, "must")'
ROWS = ["wild start", "exit exists", "no exit", "exit taken", "shuffled", "bounded"]


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    work = put(folder / "work", {"a.py": f"{BAD}\nROWS = {ROWS}\n{ANSWERS}"})
    [row] = grade(work, folder / "out", "--chapters", "1", "--no-isolation")
    return folder / "out" / row["feedback"], folder / "out/summary.html"


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_tables_fit_and_axe_finds_nothing_serious(phone, pages, axe, theme):
    phone.emulate_media(color_scheme=theme)
    for page in pages:
        phone.goto(page.as_uri())
        assert axe(phone) == []
        for box in phone.locator("html, .scroll").all():
            assert box.evaluate("e => e.scrollWidth - e.clientWidth") == 0


def test_what_is_wrong_stands_out_without_colour(phone, pages):
    phone.goto(pages[0].as_uri())
    assert phone.locator("#must_it_converge strong").all_text_contents() == [
        "✗ must_it_converge: failed (2/3)",
        "exit exists: wrong.",
        "bounded: wrong.",
    ]
    assert "(a) is wrong." in phone.locator("#why_it_converges strong").all_text_contents()
