"""Chapters 0 to 2: each prediction's answer and each picture's claim, worked out afresh."""

import re
from functools import cache
from itertools import product
from xml.etree import ElementTree

import nbformat
import numpy as np
import pytest
from matplotlib.path import Path

from tests.notebooks.predictions import accepted
from tools.refresh_outputs import ROOT

# The machine, from its story: REWARD[s, a], and GOOD[s, a] is the chance that it is good tomorrow.
REWARD, GOOD = np.array([[16, 14], [4, -10]]), np.array([[0.5, 1], [0, 0.5]])


def cells(chapter):
    return nbformat.read(next(ROOT.glob(f"lessons/{chapter:02}_*.ipynb")), 4).cells


def number(chapter, words):
    return float(accepted(chapter, words))


def lookaheads(v, gamma=0.8):
    return REWARD + gamma * (GOOD * v[0] + (1 - GOOD) * v[1])


def values(service, gamma=0.8):
    """The values of servicing with these two probabilities."""
    v, policy = np.zeros(2), np.column_stack([1 - np.array(service), service])
    for _ in range(400):
        v = (policy * lookaheads(v, gamma)).sum(axis=1)
    return v


def test_two_services():
    good = GOOD[1, 1]
    assert number(0, "two days in a row") == good * GOOD[0, 1] + (1 - good) * GOOD[1, 1]


def test_staying_in_the_corner():
    moves = {(-1, 0): 0.9, (0, -1): 0.05, (0, 1): 0.05}
    stays = sum(p for move, p in moves.items() if min(move) < 0)
    assert number(0, "tries to move up") == pytest.approx(stays)


def test_the_backup_by_hand():
    assert number(1, "new guess for a worn") == lookaheads([20, 10])[1].mean()


def test_an_error_of_ten():
    truth = values([0.5, 0.5])
    assert lookaheads(truth + 10).mean(axis=1) - truth == pytest.approx(number(1, "too high by 10"))


def test_where_a_slow_loop_stops():
    old, new = 0, 1
    while new - old >= 0.01:
        old, new = new, 1 + 0.999 * new
    assert number(1, "where do we stop") == round(new)


def test_the_coins_other_advantage():
    v = values([0.5, 0.5])
    assert lookaheads(v)[0] - v[0] == pytest.approx([-5, number(2, "advantage of servicing")])


def test_the_second_greedy_step():
    assert values([1, 0]) == pytest.approx([70, 20])
    assert lookaheads(values([1, 0])).argmax(axis=1).tolist() == [1, 1]
    assert accepted(2, "second greedy step") == "She services worn machines too"


def test_heading_for_the_best_neighbour():
    v = np.zeros((4, 4))
    reward = np.full((4, 4), -1)
    reward[3, 1:3] = -20
    for _ in range(300):
        worth = np.pad(reward + 0.9 * v, 1, mode="edge")
        v = (worth[:-2, 1:-1] + worth[2:, 1:-1] + worth[1:-1, :-2] + worth[1:-1, 2:]) / 4
        v[3, 1:] = 0
    assert v[3, 1] > max(v[2, 0], v[3, 0])  # so S heads for the pit
    change = "It falls" if reward[3, 1] < v[3, 0] else "It rises"
    assert accepted(2, "neighbour with the highest") == change


@cache
def drawn_by(chapter, *functions):
    """What a lesson's first cell defines, and the cells that define these functions."""
    names = {}
    code = [cell.source for cell in cells(chapter) if cell.cell_type == "code"]
    for source in code[:1] + [c for c in code if any(f"def {f}(" in c for f in functions)]:
        exec(source, names)
    return names


def shapes(picture, tag, **look):
    """The points of the marks that have these attributes, in the drawing's own units."""
    marks = ElementTree.fromstring(f"<div>{picture.markup}</div>").iter(tag)
    marks = [m for m in marks if all(m.get(k.replace("_", "-")) == v for k, v in look.items())]
    listed = [mark.get("points") or f"{mark.get('cx')},{mark.get('cy')}" for mark in marks]
    return [np.array([p.split(",") for p in each.split()], dtype=float) for each in listed]


@pytest.mark.parametrize(("gamma", "k"), [(0.5, 1), (0.8, 0), (0.8, 3), (0.9, 2)])
def test_swept_guesses_land_in_the_drawn_shape_and_the_square_is_tight(gamma, k):
    picture = drawn_by(1, "draw_contraction", "draw_bound")["draw_contraction"](gamma, k)
    (first,), (shape,) = (shapes(picture, "polygon", fill_opacity=o) for o in ("0.08", "0.3"))
    (square,) = shapes(picture, "polyline", stroke_dasharray="5 4")
    centre, scale = (first.min(0) + first.max(0)) / 2, np.ptp(first, axis=0) / (60, -60)
    truth = values([0.5, 0.5], gamma)
    for guess in truth + np.random.default_rng(0).uniform(-29, 29, (50, 2)):
        for _ in range(k):
            guess = lookaheads(guess, gamma).mean(axis=1)
        assert Path(shape).contains_point(centre + scale * (guess - truth))
    assert np.ptp(square, axis=0) == pytest.approx(gamma**k * np.ptp(first, axis=0), abs=0.3)
    assert np.ptp(shape, axis=0) == pytest.approx(np.ptp(square, axis=0), abs=0.3)


@pytest.mark.parametrize(("gamma", "k"), list(product([0.5, 0.8, 0.9], [1, 3, 10])))
def test_the_stopping_box_holds_the_true_values(gamma, k):
    picture = drawn_by(1, "draw_contraction", "draw_bound")["draw_bound"](gamma, k)
    (box,) = shapes(picture, "polygon", fill_opacity="0.12")
    ((truth,),) = shapes(picture, "circle", r="3.5")
    assert (box.min(0) <= truth).all() and (truth <= box.max(0)).all()
    shown = float(re.search(r"reaches ([\d.]+) each", picture.text)[1])
    old = new = values([0.5, 0.5], gamma) - (30, 12)
    for _ in range(k):
        old, new = new, lookaheads(new, gamma).mean(axis=1)
    assert shown == pytest.approx(gamma * np.abs(new - old).max() / (1 - gamma), abs=0.0051)


@pytest.mark.parametrize("service", list(product([0, 0.4, 1], repeat=2)))
def test_improvement_is_drawn_up_and_to_the_right_to_the_greedy_policy(service):
    picture = drawn_by(2, "draw_improvement")["draw_improvement"](*service)
    (chain,) = shapes(picture, "polyline", stroke_width="1.6")
    assert (np.diff(chain, axis=0) * (1, -1) >= 0).all()  # a drawing's y runs down the page
    new = values(lookaheads(values(service)).argmax(axis=1))
    assert picture.text.endswith(f"to ({new[0]:.0f}, {new[1]:.0f}).")
