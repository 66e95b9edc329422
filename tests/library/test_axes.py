"""State-first and action-first layouts give one model, and an ambiguous layout is refused."""

import numpy as np
import pytest
from scipy import sparse

from lesson_lib import MDP, ModelError, envs, solve
from lesson_lib.discretisation import Mesh, discretise

# The first example in pymdptoolbox's documentation, which is P[a, s, s'] and R[s, a].
TOOLBOX = [[[0.5, 0.5], [0.8, 0.2]], [[0.0, 1.0], [0.1, 0.9]]], [[5, 10], [-1, 2]]


def per_action(array, kind=sparse.csr_array):
    return [kind(array[:, a]) for a in range(array.shape[1])]


def as_objects(matrices):
    array = np.empty(len(matrices), dtype=object)
    array[:] = matrices
    return array


LAYOUTS = {
    "dense sat": (lambda x: x, "sat"),
    "dense ast": (lambda x: x.transpose(1, 0, 2).copy(), "ast"),
    **{
        f"dense {axes}": (lambda x, axes=axes: np.einsum(f"sat->{axes}", x).copy(), axes)
        for axes in ("sta", "ats", "tsa", "tas")
    },
    "stacked": (lambda x: sparse.csr_array(np.vstack(x)), None),
    "stacked sat": (lambda x: sparse.coo_array(np.vstack(x)), "sat"),
    "stacked ast": (lambda x: sparse.vstack(per_action(x)), "ast"),
    "list": (per_action, None),
    "list ast": (lambda x: per_action(x, sparse.csc_matrix), "ast"),
    "objects": (lambda x: as_objects(per_action(x, sparse.csr_matrix)), None),
    "mixed tuple": (lambda x: (x[:, 0], *per_action(x)[1:]), None),
}


def random_arrays(S, A):
    rng = np.random.default_rng(0)
    P = rng.random((S, A, S)) * (rng.random((S, A, S)) < 2 / S) + np.eye(S)[:, None]
    allowed = (rng.random((S, A)) < 0.7) | (np.arange(A) == 1)
    return P / P.sum(axis=2, keepdims=True), rng.normal(size=P.shape), allowed


def test_the_toolbox_example():
    # Its best policy is (1, 0): v0 = 10 + 0.9 v1, and v1 = -1 + 0.9 (0.8 v0 + 0.2 v1).
    exact = np.linalg.solve([[1, -0.9], [-0.72, 0.82]], [10, -1])
    assert exact[0] == pytest.approx(42.44, abs=0.005)
    P, R = TOOLBOX
    for mdp in MDP.from_arrays(P, R, axes="ast"), MDP.from_arrays([*map(sparse.csr_array, P)], R):
        assert solve(mdp, 0.9).values == pytest.approx(exact)
    with pytest.raises(ModelError, match='axes="sat" if .* axes="ast" if'):
        MDP.from_arrays(P, R)


@pytest.mark.parametrize(("S", "A"), [(4, 3), (3, 3), (800, 2)])
@pytest.mark.parametrize(("layout", "axes"), LAYOUTS.values(), ids=LAYOUTS)
def test_every_layout_gives_the_same_model(layout, axes, S, A):
    P, R3, allowed = random_arrays(S, A)
    R = (P * R3).sum(axis=2)
    R3[~allowed] = np.nan
    for rewards in R, layout(R3):
        mdp = MDP.from_arrays(layout(P), rewards, allowed, axes)
        assert abs(mdp.P - np.vstack(P * allowed[..., None])).max() < 1e-15
        assert abs(mdp.R - R * allowed).max() < 1e-14


@pytest.mark.parametrize(("layout", "axes"), LAYOUTS.values(), ids=LAYOUTS)
def test_every_layout_names_the_same_fault(layout, axes):
    P, R3, _ = random_arrays(4, 3)
    R3[2, 1, P[2, 1].argmax()] = np.inf
    with pytest.raises(ModelError, match="state 2, action 1 has a reward"):
        MDP.from_arrays(layout(P), layout(R3), axes=axes)
    P[3, 1] /= 2
    with pytest.raises(ModelError, match="state 3, action 1 sums to 0.5"):
        MDP.from_arrays(layout(P), np.ones((4, 3)), axes=axes)


def test_row_starts_are_checked_before_rows_are_reordered():
    matrices = [sparse.eye_array(3, format="csr") for _ in "ab"]
    stacked = sparse.vstack(matrices, format="csr")
    matrices[1].indptr[2] = stacked.indptr[5] = 10**6
    for P in matrices, stacked:
        with pytest.raises(ModelError, match="state 2, action 1 .*indptr"):
            MDP.from_arrays(P, np.ones((3, 2)), axes="ast")


def test_axes_are_needed_only_where_the_readings_differ():
    P, R3 = np.full((2, 2, 2), 0.5), np.arange(8.0).reshape(2, 2, 2)
    assert MDP.from_arrays(P, [[1, 2], [3, 4]]).R.tolist() == [[1, 2], [3, 4]]
    assert MDP.from_arrays(P, R3 + R3.transpose(1, 0, 2)).R.tolist() == [[1, 7], [7, 13]]
    for transitions in P, per_action(P):
        with pytest.raises(ModelError, match=r"R has shape \(2, 2, 2\).*two ways"):
            MDP.from_arrays(transitions, R3)


def test_the_librarys_own_square_models_need_no_axes():
    assert envs.jacks_rental(max_cars=2, max_move=4).R.shape == (9, 9)
    mdp = discretise(lambda s, a: (s + a[:, None], s[..., 0] + a), Mesh(2, 1, 1), np.array([2, -2]))
    assert mdp.P.tolist() == [[0, 1], [1, 0]] * 2


P, R3, _ = random_arrays(4, 3)
R = R3[..., 0]


@pytest.mark.parametrize(
    ("P", "R", "axes", "message"),
    [
        (P, R, "sas", "axes cannot be 'sas'"),
        (sparse.csr_array(np.vstack(P)), R, "sta", 'axes must be "sat" for rows'),
        (P, R, "ast", 'swapped.*axes="sat"'),
        (P.transpose(1, 0, 2), R.T, "ast", "pass `R.T`"),
        (P.transpose(1, 0, 2), R3, "ast", r"R\[a, s, s'\].*transpose\(1, 0, 2\)"),
        (P, R3.transpose(1, 0, 2), None, r"R\[s, a, s'\].*transpose\(1, 0, 2\)"),
        (per_action(P), R, "sat", 'Pass axes="ast"'),
        ([*map(sparse.csr_array, P)], R, None, r"P\[0\] has shape \(3, 4\)"),
        ([*per_action(P), sparse.eye_array(5)], R, None, r"P\[3\] has shape \(5, 5\)"),
        (per_action(P), per_action(R3)[:2], None, r"of shape \(3, 4, 4\)"),
    ],
)
def test_wrong_layouts_are_named(P, R, axes, message):
    with pytest.raises(ValueError, match=message):
        MDP.from_arrays(P, R, axes=axes)
