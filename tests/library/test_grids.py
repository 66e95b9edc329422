"""A grid's start and pits, and the graph searches that small models do without SciPy."""

import subprocess
import sys

import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from lesson_lib import ModelError, envs
from lesson_lib._internal.graphs import components


def test_a_picture_knows_its_start():
    assert envs.Grid.from_picture("..G\n.S.").start == 4
    assert envs.Grid.from_picture("S.G\n.S.").starts == (0, 4)
    assert envs.Grid.from_picture("SGS.").mdp.starts.tolist() == [0.5, 0, 0.5, 0]
    assert envs.Grid.from_picture("..G").mdp.starts is None
    for picture in ("..G", "SSG"):
        with pytest.raises(ModelError, match="starts, not one"):
            _ = envs.Grid.from_picture(picture).start


@pytest.mark.parametrize("start", [0, 2, -1, 0.5])
def test_a_start_must_be_an_open_cell(start):
    with pytest.raises(ValueError, match="start"):
        envs.Grid([[True, False]], [[False, False]], [[0, 0]], starts=(start,))


@pytest.mark.parametrize(
    ("picture", "rewards", "pits"),
    [
        ("X.G", {}, []),
        ("X.G", {"X": -20}, [0]),
        ("X..", {"X": -20}, [0]),
        ("X.G", {".": 0, "G": 1}, [0]),  # FrozenLake's holes
        ("X.G", {".": 0, "X": 1, "G": 10}, []),  # a small prize
        (".cG", {"c": 3}, []),
        ("XG", {}, []),
    ],
)
def test_pits_are_the_bad_endings(picture, rewards, pits):
    grid = envs.Grid.from_picture(picture, rewards=rewards, terminals="GX")
    assert np.flatnonzero(grid.pits).tolist() == pits


def test_components_agree_with_scipy():
    rng = np.random.default_rng(0)
    for _ in range(200):
        n = rng.integers(1, 40)
        tails, heads = rng.integers(n, size=(2, rng.integers(3 * n)))
        tails.sort()
        graph = coo_array((np.ones(len(tails)), (tails, heads)), (n, n)).tocsr()
        theirs = connected_components(graph, connection="strong")[1]
        ours = components(tails, heads, n)
        assert np.array_equal(ours[:, None] == ours, theirs[:, None] == theirs)


def test_a_20_by_20_grid_needs_no_scipy_even_at_gamma_1():
    code = """
import sys
sys.modules["scipy"] = None
from lesson_lib import audit, envs, policy_iteration
picture = ("." * 20 + "\\n") * 19 + "." * 19 + "G"
for rewards in ({}, {".": 0, "G": 1}):
    mdp = envs.Grid.from_picture(picture, 0.2, rewards).mdp
    policy_iteration(mdp, 1), audit(mdp, 1, [0] * 400), audit(mdp, 0.99, mdp.uniform_policy())
"""
    subprocess.run([sys.executable, "-c", code], check=True)
