"""The accepted option of each prediction in chapters 6 and 7 is the one that is computed here."""

from math import exp

import gymnasium as gym
import numpy as np
import pytest

from lesson_lib import envs
from tests.notebooks.predictions import accepted


def action_values(P, R, gamma, policy):
    """Of a policy, from P[s, a, s'] and R[s, a]."""
    states = np.arange(len(R))
    values = np.linalg.solve(np.eye(len(R)) - gamma * P[states, policy], R[states, policy])
    return R + gamma * P @ values


def optimal_action_values(P, R, gamma):
    q = R
    for _ in range(30):
        q, before = action_values(P, R, gamma, q.argmax(axis=1)), q
        if np.allclose(q, before, rtol=0, atol=1e-10):
            return q
    raise AssertionError("policy iteration did not settle")


def test_a_guess_that_is_too_high_stays():
    v = 3
    for _ in range(100):
        v = max(0 + v, 1)
    assert accepted(6, "from the guess $v = 3") == f"It stays at {v}"


def test_an_estimated_model_promises_too_much():
    table = gym.make("FrozenLake-v1", map_name="8x8").unwrapped.P

    def arrays(chances):
        P, R = np.zeros((64, 4, 64)), np.zeros((64, 4))
        for s, a in np.ndindex(64, 4):
            listed = [outcome[0] for outcome in table[s][a]]
            for p, (_, t, reward, ends) in zip(chances(listed), table[s][a], strict=True):
                P[s, a, t] += p * (not ends)
                R[s, a] += p * reward
        return P, R

    rng, truth, lower = np.random.default_rng(11), arrays(list), []
    for _ in range(40):
        q = optimal_action_values(*arrays(lambda p: rng.multinomial(10, p) / 10), 0.99)
        policy = q.argmax(axis=1)
        lower.append(action_values(*truth, 0.99, policy)[0, policy[0]] < q[0].max())
    assert np.mean(lower) > 0.8
    assert accepted(6, "earnings compare") == "Nearly always lower"


def test_a_larger_computer_buys_few_variables():
    products = max(d for d in range(100) if 10**d <= 1000 * 10**7)
    assert accepted(6, "a thousand times") == str(products)


@pytest.fixture(scope="module")
def rental():
    mdp = envs.jacks_rental()
    return mdp.P.reshape(441, 11, 441), np.where(mdp.allowed, mdp.R, -1e9), 0.9


def test_one_car_earns_a_little_under_its_price():
    assert 9 < 10 * (1 - exp(-3)) < 10
    assert accepted(7, "opens with one car") == "A little under 10"


def test_the_first_greedy_policy_moves_cars_most_often(rental):
    candidates = {
        "Round 2's policy": action_values(*rental, np.full(441, 5)),
        "The optimal policy": optimal_action_values(*rental),
    }
    busiest = max(candidates, key=lambda name: (candidates[name].argmax(axis=1) != 5).sum())
    assert accepted(7, "in more states") == busiest


def test_the_best_split_of_twenty_cars(rental):
    values = optimal_action_values(*rental).max(axis=1).reshape(21, 21)
    first = max(range(21), key=lambda n: values[n, 20 - n])
    assert (first, values[first, 20 - first]) == (6, pytest.approx(577.85, abs=0.005))
    best = f"{first} at the first lot, and {20 - first} at the second"
    assert accepted(7, "20 cars in all") == best
