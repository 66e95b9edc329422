"""The compiled paths, against linear algebra written here, and against `solve` without Numba."""

import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import spsolve

from benchmarks import workloads
from lesson_lib import MDP, ConvergenceError, ModelError, envs, policy_evaluation, solve
from lesson_lib.solver import sweepers
from lesson_lib.solver.compiled import ordered
from lesson_lib.solver.forecast import Forecast
from lesson_lib.solver.improving import improve
from lesson_lib.solver.task import Task
from lesson_lib.steps import Step

from .support import awkward_table, brute_force, distance, earned, is_refused


@pytest.fixture
def all_large(monkeypatch):
    """Treat every model as large, so that small ones exercise the kernels."""
    for module in ("storage", "parsing.arrays"):
        monkeypatch.setattr(f"lesson_lib._internal.{module}.suits_dense", lambda *_: False)
    monkeypatch.setattr(sweepers, "COMPILED_FROM", 1)
    monkeypatch.setattr(ordered, "BLOCK", 16)


def optimum(mdp, policy, gamma):
    """Plain policy iteration from the policy: what it earns, and what the best one earns."""
    S, A = mdp.R.shape
    history = []
    while True:
        rows = np.arange(S) * A + policy
        system = sparse.eye_array(S) - gamma * mdp.P[rows]
        history.append(spsolve(system.tocsc(), mdp.R.ravel()[rows]))
        q = np.where(mdp.allowed, mdp.R + gamma * (mdp.P @ history[-1]).reshape(S, A), -np.inf)
        better = q.max(axis=1) > q.ravel()[rows] + 1e-11
        if not better.any():
            return history[0], history[-1]
        policy = np.where(better, q.argmax(axis=1), policy)


def assert_optimal(mdp, result, gamma):
    for exact in optimum(mdp, result.policy, gamma):
        assert np.abs(result.values - exact).max() <= result.error_bound + 1e-9
    assert result.error_bound <= 1e-6


def lake(size):
    holes = np.random.default_rng(0).random((size, size)) < 0.02
    rewards = np.zeros((size, size))
    holes[-1, -1] = rewards[-1, -1] = 1
    return workloads.arrays_of(envs.Grid(np.zeros_like(holes), holes, rewards, 0.2).mdp)


CASES = {
    "grid": (lambda: workloads.open_grid(40, 39), 0.99, "where episodes end"),
    "grid, gamma 1": (lambda: workloads.open_grid(40, 0), 1, "where episodes end"),
    "grid, gamma 0": (lambda: workloads.open_grid(40, 0), 0, "where episodes end"),
    "rough": (lambda: workloads.rough_grid(40), 0.99, "where episodes end"),
    "lake": (lambda: lake(20), 0.999, "from the prizes"),
    "random": (lambda: workloads.random_sparse(500), 0.999, "Compiled modified"),
    "queue": (lambda: workloads.tandem_queue(30), 0.99, "from the best state"),
    "inventory": (lambda: workloads.warehouse(3000, 25, 4), 0.99, "from the best state"),
}


@pytest.mark.parametrize("slabs", [1, 3])
@pytest.mark.parametrize(("build", "gamma", "method"), CASES.values(), ids=CASES)
def test_compiled_sweeps_reach_the_optimum_unaided(
    all_large, monkeypatch, build, gamma, method, slabs
):
    mdp = MDP.from_arrays(*build())
    monkeypatch.setattr(ordered, "SLAB", mdp.R.size * mdp.n_successors // slabs)
    monkeypatch.setattr(Forecast, "favours_solving", lambda *_: False)
    result = solve(mdp, gamma)
    assert method in result.method.name
    assert not result.finished_exactly
    assert_optimal(mdp, result, gamma)


@pytest.mark.parametrize(("build", "gamma", "_"), CASES.values(), ids=CASES)
def test_without_numba_the_answers_are_the_same(all_large, monkeypatch, build, gamma, _):
    mdp = MDP.from_arrays(*build())
    compiled = solve(mdp, gamma)
    monkeypatch.setitem(sys.modules, "numba", None)
    plain = solve(mdp, gamma)
    assert "Compiled" not in plain.method.name
    assert np.abs(plain.values - compiled.values).max() <= plain.error_bound + compiled.error_bound


@pytest.mark.parametrize("gamma", [0.9, 1])
def test_awkward_models_on_the_compiled_path(all_large, gamma):
    compiled = 0
    for seed in range(80):
        table = awkward_table(np.random.default_rng(seed))
        best, swings = brute_force(table, gamma)
        if is_refused(MDP.from_table(table), best):
            with pytest.raises(ModelError):
                solve(MDP.from_table(table), gamma)
        elif not swings:
            result = solve(MDP.from_table(table), gamma)
            assert distance(result.values, best) <= result.error_bound <= 1e-6, table
            assert distance(result.values, earned(table, result.policy, gamma)) <= 1e-6, table
            compiled += "Compiled" in result.method.name
    assert compiled > 30


def test_idling_on_a_large_lake_at_gamma_1(all_large):
    mdp = MDP.from_arrays(*lake(20))
    result = solve(mdp, 1)
    assert result.values[0] > 0.9
    assert_optimal(mdp, result, 1)


def test_overflow_in_compiled_code_is_an_error(all_large):
    P, R, allowed = workloads.open_grid(10, 0)
    with pytest.raises(ConvergenceError, match="overflow"):
        solve(MDP.from_arrays(P, R * -1e308, allowed), 0.99)


def test_a_real_large_grid_has_its_closed_form():
    steps = np.add.outer(np.arange(400), np.arange(400)).ravel()
    result = solve(envs.gridworld(400, terminals=[(0, 0)]), 0.99)
    assert "Compiled" in result.method.name
    assert np.abs(result.values + (1 - 0.99**steps) / 0.01).max() <= 1e-6


def test_exact_evaluation_of_a_well_mixed_chain_needs_no_factors(monkeypatch):
    monkeypatch.setattr("scipy.sparse.linalg.splu", None)
    P, R, _ = workloads.random_sparse(5000, A=1)
    values = policy_evaluation(MDP.from_arrays(P, R), [0] * 5000, 0.99, method="exact").values
    assert np.abs(R[:, 0] + 0.99 * P @ values - values).max() < 1e-9


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        (
            "[solve(m, g) for m in (envs.gridworld(8, 0.1), envs.gambler(0.4)) for g in (0.9, 1)]",
            ["scipy", "numba", "matplotlib", "ipywidgets", "gymnasium"],
        ),
        ("solve(envs.gridworld(50, 0.1), 0.9); solve(envs.jacks_rental(), 0.9)", ["numba"]),
    ],
)
def test_small_models_import_nothing_heavy(code, unwanted):
    script = f"import sys; from lesson_lib import *; {code}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "numpy" in loaded
    assert not set(unwanted) & set(loaded)


def test_the_report_names_no_sweeps_that_were_not_made(all_large):
    mdp = MDP.from_table([[[(1.0, 1, 0.0, False)]], [[(1.0, 0, 0.0, False)]]])
    assert solve(mdp, 1).method.name == "Policy iteration"


def test_the_exact_finish_solves_once_for_a_policy_that_is_already_best():
    """Compiled sweeps hand over 32-bit actions, which must not pass for another policy."""
    start = Step(np.zeros(1), np.zeros(1, np.int32))
    assert improve(Task.checked(envs.gridworld(1), 0.9, None, False), start).solves == 1
