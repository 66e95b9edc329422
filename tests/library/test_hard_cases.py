"""Models built to make a solver wrong without a word."""

from fractions import Fraction

import gymnasium
import numpy as np
import pytest

from lesson_lib import (
    MDP,
    ConvergenceError,
    ModelError,
    envs,
    policy_evaluation,
    policy_improvement,
    policy_iteration,
    solve,
    value_iteration,
)

from .support import CONTROL, brute_force, distance

each_method = pytest.mark.parametrize("method", CONTROL.values(), ids=CONTROL)


def go(successor, reward):
    return [(1.0, successor, reward, False)]


def end(reward):
    return [(1.0, 0, reward, True)]


@each_method
def test_a_gain_below_rounding_that_adds_up(method):
    slow = [(1 - 1e-12, 0, 0.0, False), (1e-12, 0, 1000.5, True)]  # gains 5e-13 a step
    result = method(MDP.from_table([[end(1000), slow]]), 1)
    assert result.values[0] == pytest.approx(1000.5, abs=1e-6)
    assert result.policy[0] == 1


@each_method
def test_a_tiny_profit_is_still_infinite(method):
    with pytest.raises(ModelError, match="state 0 is worth plus infinity"):
        method(MDP.from_table([[end(1000), go(0, 1e-18)]]), 1)


@each_method
def test_a_profit_that_needs_an_outlay(method):
    with pytest.raises(ModelError, match="plus infinity"):
        method(MDP.from_table([[end(0), go(1, -1)], [go(0, 1.000001)]]), 1)


@each_method
def test_a_fair_bet_is_not_a_profit(method):
    bet = [(0.1, 0, 7.0, False), (0.7, 0, -1.0, False), (0.2, 0, 0.0, False)]
    assert method(MDP.from_table([[bet, end(-1)]]), 1).values[0] == 0


@each_method
def test_a_cycle_that_cancels(method):
    def model(prize):
        return MDP.from_table([[go(1, 1), end(prize)], [go(0, -1)]])

    assert method(model(10), 1).values == pytest.approx([10, 9])
    with pytest.raises(ModelError, match="state 0 is undefined"):
        method(model(-5), 1)


@each_method
def test_a_shortcut_that_almost_never_gets_through(method):
    """The nearest way out takes 2**70 steps on average; the long way takes 100."""
    risky = [[[(0.5, s + 1, -1, False), (0.5, 0, -1, False)]] for s in range(70)] + [[end(-1)]]
    risky[0].append(go(71, -1))
    safe = [[go(s + 1, -1)] for s in range(71, 169)] + [[end(-1)]]
    assert method(MDP.from_table(risky + safe), 1).values[0] == pytest.approx(-100, abs=1e-6)


@each_method
@pytest.mark.parametrize("gamma", [1 - 1e-5, 1 - 1e-7])
def test_long_horizons_are_right(method, gamma):
    table = [[go(0, 1), go(1, 0)], [[(0.9, 1, 2, False), (0.1, 0, 3, False)]]]
    result = method(MDP.from_table(table), gamma)
    assert distance(result.values, brute_force(table, gamma)[0]) <= result.error_bound <= 1e-6


@each_method
@pytest.mark.parametrize("gamma", [1 - 1e-9, 1 - 1e-13, np.nextafter(1, 0)])
def test_gamma_next_to_1_on_worlds_that_end(method, gamma):
    for mdp, value in [
        (envs.gridworld(4, 0.1), -6.61699933),
        (MDP.from_gymnasium(gymnasium.make("FrozenLake-v1")), 14 / 17),
    ]:
        assert method(mdp, gamma).values[0] == pytest.approx(value, abs=2e-6)


@each_method
@pytest.mark.parametrize(("reward", "tol"), [(1e15, 1e-6), (1, 1e-20), (1e308, 1e-6)])
def test_what_float64_cannot_reach_is_refused(method, reward, tol):
    with pytest.raises(ConvergenceError, match="float64"):
        method(MDP.from_table([[go(0, reward)]]), 0.9, tol=tol)


@each_method
@pytest.mark.parametrize("tol", [10, 1e-2, 1e-11])
def test_tol_bounds_the_true_error(method, tol):
    result = method(MDP.from_table([[go(0, 1)], [go(1, -2)]]), 0.99, tol=tol)
    value = 1 / (1 - Fraction(0.99))
    assert distance(result.values, [value, -2 * value]) <= result.error_bound <= tol


def test_a_cap_raises():
    with pytest.raises(ConvergenceError, match="after 10 sweeps"):
        value_iteration(envs.gridworld(8, 0.1), 0.99, max_sweeps=10)
    with pytest.raises(ConvergenceError, match="max_sweeps"):
        policy_iteration(envs.jacks_rental(5, 3), 0.9, max_sweeps=1)


def test_a_huge_penalty_does_not_blur_the_other_actions():
    mdp = MDP.from_table([[end(1), end(1.0001), end(-1e15)]])
    assert policy_improvement(mdp, [0], 0.9).tolist() == solve(mdp, 0.9).policy.tolist() == [1]


def test_ties_keep_the_current_action():
    mdp = MDP.from_table([[end(0.1 + 0.2), end(0.3), end(0.2)]])
    assert [policy_improvement(mdp, [0], 0.9, [a])[0] for a in range(3)] == [0, 1, 0]


def test_jacks_rental_with_a_long_horizon():
    mdp = envs.jacks_rental()
    assert solve(mdp, 0.9999).values == pytest.approx(
        policy_iteration(mdp, 0.9999).values, abs=2e-6
    )


def test_a_long_random_walk():
    """From s, a fair walk on 0..n takes s * (n - s) steps to reach either end."""
    n = 1000
    walk = [[[(0.5, s - 1, 1, s == 1), (0.5, s + 1, 1, s == n - 1)]] for s in range(1, n)]
    result = policy_evaluation(MDP.from_table([[end(0)], *walk, [end(0)]]), [0] * (n + 1), 1)
    s = np.arange(n + 1)
    assert np.abs(result.values - s * (n - s)).max() <= result.error_bound <= 1e-6


def test_always_up_has_no_value_at_gamma_1():
    with pytest.raises(ModelError, match="state 0 is worth minus infinity"):
        policy_evaluation(envs.gridworld(4), [0] * 16, 1)


def test_a_long_free_corridor_takes_few_solves():
    """Every state can idle, and all but the last move pay nothing."""
    corridor = envs.Grid.from_picture("." * 3000 + "G", rewards={".": 0, "G": 1}).mdp
    result = solve(corridor, 1)
    assert result.values[:-1] == pytest.approx(1, abs=1e-6)
    assert result.solves < 10


@each_method
def test_rounding_that_builds_up_on_a_periodic_chain(method):
    """Odd and even sweeps settle apart, so the change never falls to one sweep's rounding."""
    table = [[go(1, 7654321)], [go(0, -7654321)]]
    result = method(MDP.from_table(table), 0.99)
    assert distance(result.values, brute_force(table, 0.99)[0]) <= result.error_bound <= 1e-6
    assert result.sweeps < 10_000


@each_method
@pytest.mark.parametrize(("scale", "tol"), [(1e-9, 1e-6), (1, 100)])
def test_a_swing_smaller_than_tol_is_still_undefined(method, scale, tol):
    table = [[go(1, scale), end(-scale)], [go(0, -scale)]]
    with pytest.raises(ModelError, match="undefined"):
        method(MDP.from_table(table), 1, tol=tol)


def test_a_fair_bet_on_a_grid_pays_exactly_nothing():
    rewards = {".": 0, "a": 0.1, "b": -0.3, "c": -0.5}
    assert envs.Grid.from_picture(". a .\nb . c", 0.2, rewards).mdp.R[4, 0] == 0


def test_a_grid_with_float32_rewards_is_summed_in_float64():
    floor = np.zeros((2, 2), dtype=bool)
    mdp = envs.Grid(floor, floor, np.full((2, 2), 7, np.float32), slip=0.1).mdp
    assert solve(mdp, 0.999).values == pytest.approx(7000, abs=1e-6)


def test_a_free_profit_is_named_before_the_sweeps_run_out():
    with pytest.raises(ModelError, match="state 0 is worth plus infinity"):
        value_iteration(MDP.from_table([[end(0), go(0, 1)]]), 1, max_sweeps=10)


@pytest.mark.parametrize("gamma", [0.9, 1])
def test_policies_that_flip_for_ever_are_cut_short(monkeypatch, gamma):
    monkeypatch.setattr("lesson_lib.solver.sweepers.greedy", lambda *_, current: 1 - current)
    result = policy_iteration(MDP.from_table([[end(3), end(3)]]), gamma)
    assert result.values[0] == 3
    assert 2 <= result.rounds <= 4
