"""Each worked case passes its own check. nbval proves that these stored outputs are current."""

import re

import nbformat
import pytest

from tools.refresh_outputs import ROOT

CELLS = nbformat.read(ROOT / "book/cases.ipynb", 4).cells
PRINTED = "".join(output.get("text", "") for cell in CELLS for output in cell.get("outputs", []))


def numbers_after(words):
    (line,) = re.findall(f"{words}(.*)", PRINTED)
    return [float(number) for number in re.findall(r"-?\d+\.?\d*", line)]


@pytest.mark.parametrize(
    ("model", "check"),
    [
        ("Solver:", "By hand:"),
        ("From the model:", "From the equation:"),
        ("day in the model:", "from one cycle:"),
    ],
)
def test_an_exact_check_gives_the_same_number(model, check):
    assert numbers_after(model) == numbers_after(check) != []


@pytest.mark.parametrize(
    ("model", "check"),
    [("game in the model:", "games:"), ("shop in the model:", "simulated shops:")],
)
def test_a_simulation_is_within_its_range(model, check):
    (value,), (mean, spread) = numbers_after(model), numbers_after(check)
    assert abs(value - mean) <= spread


def test_blackjack_matches_the_books_figure_in_every_state():
    assert numbers_after("The figure agrees in") == [280, 280]
