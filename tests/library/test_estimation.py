"""Models estimated from samples."""

import gymnasium as gym
import numpy as np
import pytest

from lesson_lib import MDP, ModelError
from lesson_lib.estimation import estimated_model

COIN = [[[(0.25, 0, 4.0, False), (0.75, 0, 0.0, True)]]]


def test_rewards_and_endings_come_from_the_same_draws():
    rng = np.random.default_rng(0)
    models = [estimated_model(COIN, 1, rng) for _ in range(40)]
    assert {(m.P.item(), m.R.item(), m.ends.item()) for m in models} == {(1, 4, 0), (0, 0, 1)}


def test_frequencies_have_the_binomial_mean_and_spread():
    rng = np.random.default_rng(0)
    frequencies = [estimated_model(COIN, 12, rng).P.item() for _ in range(400)]
    assert np.mean(frequencies) == pytest.approx(0.25, abs=0.02)
    assert np.std(frequencies) == pytest.approx(np.sqrt(0.25 * 0.75 / 12), rel=0.15)


def test_much_data_recovers_frozen_lake():
    env = gym.make("FrozenLake-v1")
    estimate = estimated_model(env.unwrapped.P, 10**6, np.random.default_rng(0))
    truth = MDP.from_gymnasium(env)
    np.testing.assert_allclose(estimate.P, truth.P, atol=0.003)
    np.testing.assert_allclose(estimate.R, truth.R, atol=0.003)


def test_missing_probability_is_refused_and_not_given_to_the_last_outcome():
    leaky = [[[(0.3, 0, 1.0, True), (0.3, 0, 0.0, True)]]]
    with pytest.raises(ModelError, match="sum to 1"):
        estimated_model(leaky, 10, np.random.default_rng(0))


def test_states_keep_the_actions_that_they_offer():
    table = {0: {1: [(1.0, 1, 2.0, False)]}, 1: {0: [(1.0, 1, 0.0, True)]}}
    estimate = estimated_model(table, 10, np.random.default_rng(0))
    assert estimate.allowed.tolist() == [[False, True], [True, False]]
    assert estimate.R[0, 1] == 2


def test_what_rounding_left_below_zero_is_never_drawn():
    table = [[[(0.9, 0, 1), (1 - 0.9 - 0.1, 0, 99), (0.1, None, 1)]]]
    assert estimated_model(table, 10, np.random.default_rng(0)).R.item() == pytest.approx(1)


def test_no_data_is_refused():
    with pytest.raises(ValueError, match="n must be"):
        estimated_model(COIN, 0, np.random.default_rng(0))
