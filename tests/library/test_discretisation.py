"""The mesh against SciPy's interpolation, and the cart against its own Bellman equation."""

import numpy as np
import pytest
from scipy.interpolate import RegularGridInterpolator

from lesson_lib import ModelError, policy_iteration
from lesson_lib.discretisation import Mesh, discretise
from lesson_lib.envs import cart

STARTS = np.random.default_rng(0).uniform(-1, 1, (50, 2))


@pytest.mark.parametrize("d", [1, 2, 3])
def test_interpolation_agrees_with_scipy_inside_and_clips_outside(d):
    rng, mesh = np.random.default_rng(d), Mesh(4, d, 2)
    values, states = rng.normal(size=4**d), rng.uniform(-3, 3, (100, d))
    scipys = RegularGridInterpolator([np.linspace(-2, 2, 4)] * d, values.reshape((4,) * d))
    np.testing.assert_allclose(mesh.interpolate(values, states), scipys(states.clip(-2, 2)))
    np.testing.assert_allclose(mesh.interpolate(values, mesh.points), values)


def test_the_cart_obeys_newton():
    landing, reward = cart.step(np.array([1.0, 2.0]), 4)
    assert [*landing, reward] == [1 + 2 / 4 + 4 / 32, 3, -(1 + 4 + 16) / 4]


@pytest.mark.parametrize("gamma", [0, 0.5, 0.95, 1])
def test_the_carts_optimum_is_earned_and_no_other_force_beats_it(gamma):
    values, forces = cart.optimum(STARTS, gamma)
    for nudge in (-1, -0.01, 0.01, 1):
        landings, rewards = cart.step(STARTS, forces + nudge)
        assert (rewards + gamma * cart.optimum(landings, gamma)[0] < values).all()
    states, returns = STARTS, 0
    for t in range(100):
        states, rewards = cart.step(states, cart.optimum(states, gamma)[1])
        returns += gamma**t * rewards
    np.testing.assert_allclose(returns, values)


def test_finer_meshes_approach_the_exact_values():
    errors = []
    for n in (9, 17, 33):  # the last is stored sparse
        mesh = Mesh(n, 2, 2)
        values = policy_iteration(discretise(cart.step, mesh, np.linspace(-3, 3, n)), 0.95).values
        errors.append(np.abs(mesh.interpolate(values, STARTS) - cart.optimum(STARTS, 0.95)[0]))
    coarse, middle, fine = np.mean(errors, axis=1)
    assert fine < middle / 2.5 < coarse / 2.5**2


@pytest.mark.parametrize("arguments", [(1, 2, 1), (5, 0, 1), (5, 2, 0), (5, 2, np.nan)])
def test_a_bad_mesh_is_refused(arguments):
    with pytest.raises(ValueError, match="must be"):
        Mesh(*arguments)


def test_a_model_too_large_is_refused_before_it_is_built():
    with pytest.raises(ModelError, match="limits"):
        Mesh(10, 12, 1)
    with pytest.raises(ModelError, match="limits"):
        discretise(cart.step, Mesh(1000, 2, 2), np.zeros(1000))


@pytest.mark.parametrize("state", [[0.5], [0.5, np.nan]])
def test_a_state_that_is_not_a_point_of_the_plane_is_refused(state):
    with pytest.raises(ValueError, match="must be 2 numbers"):
        Mesh(3, 2, 1).corners(np.array(state))


def test_values_from_another_mesh_are_refused():
    with pytest.raises(ValueError, match="needs 9 values"):
        Mesh(3, 2, 1).interpolate(np.zeros(25), np.zeros(2))


def test_a_mesh_takes_lists():
    assert Mesh(n=3, d=1, reach=1).interpolate([0, 1, 5], [[0.5]]).tolist() == [3]
