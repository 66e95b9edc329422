"""Every way of writing a model gives the same model, and every bad input a clear error."""

import copy
import tracemalloc

import gymnasium
import numpy as np
import pytest
from scipy import sparse

from lesson_lib import (
    MDP,
    ModelError,
    audit,
    backward_induction,
    envs,
    modified_policy_iteration,
    policy_evaluation,
    policy_improvement,
    policy_iteration,
    solve,
    value_iteration,
)
from lesson_lib.asynchronous import ordered_steps
from lesson_lib.playing import play
from lesson_lib.sampling import Simulator

from .support import CONTROL

rng = np.random.default_rng(0)
P, R3 = rng.dirichlet(np.ones(3), (3, 2)), rng.normal(size=(3, 2, 3))
R = (P * R3).sum(axis=2)
TABLE = [
    [[(P[s, a, t], t, R3[s, a, t], False) for t in range(3)] for a in (0, 1)] for s in range(3)
]
FLAT = P.reshape(6, 3)
MASK = np.array([[True, False], [True, True], [True, True]])


def changed(array, index, value):
    array = array.copy()
    array[index] = value
    return array


@pytest.mark.parametrize(
    "arguments",
    [
        (P, R),
        (P, R3),
        (P.tolist(), R.tolist()),
        (np.asfortranarray(P), np.asfortranarray(R)),
        (P.astype(np.float32), R.astype(np.float32)),
        (sparse.csr_matrix(FLAT), R),
        (sparse.csc_array(FLAT), R3),
        (sparse.coo_array(FLAT.astype(np.float32)), R),
    ],
)
def test_forms_agree_and_are_left_alone(arguments):
    before = copy.deepcopy(arguments)
    mdp, reference = MDP.from_arrays(*arguments), MDP.from_table(TABLE)
    assert solve(mdp, 0.9).values == pytest.approx(solve(reference, 0.9).values, abs=1e-5)
    assert mdp.P.sum(axis=1) == pytest.approx(1, abs=1e-15, rel=0)
    for old, new in zip(before, arguments, strict=True):
        assert np.sum(old != new) == 0
        assert not isinstance(new, np.ndarray) or new.flags.writeable


def test_a_large_sparse_model_shares_nothing_with_the_caller():
    n = 2000
    columns = np.column_stack([np.roll(np.arange(n), 1)] * 2).astype(np.int32).ravel()
    given = sparse.csr_array((np.full(2 * n, 0.5), columns, np.arange(0, 2 * n + 1, 2)))
    rewards = np.ones((n, 1))
    mdp = MDP.from_arrays(given, rewards)
    assert given.nnz == 2 * n and np.array_equal(given.indices, columns)
    given.data[:], given.indices[:], rewards[:] = 0, 0, 0
    assert solve(mdp, 0.5).values == pytest.approx(2)


def test_forbidden_rows_are_not_read():
    for transitions in (changed(P, (0, 1), np.nan), sparse.csr_array(changed(FLAT, 1, -1))):
        masked = np.ma.masked_array(R, ~MASK)
        for rewards in (changed(R, (0, 1), -np.inf), changed(R3, (0, 1), np.nan), masked):
            result = solve(MDP.from_arrays(transitions, rewards, MASK), 0.9)
            expected = solve(MDP.from_table([TABLE[0][:1], *TABLE[1:]]), 0.9)
            assert result.values == pytest.approx(expected.values, abs=2e-6)


@pytest.mark.parametrize("form", [np.array, lambda array: sparse.csr_array(array[:, 0])])
def test_the_reward_of_an_impossible_move_is_not_read(form):
    swap, rewards = np.array([[[0, 1]], [[1, 0]]]), np.array([[[-np.inf, 2]], [[3, np.nan]]])
    assert MDP.from_arrays(form(swap), form(rewards)).R.tolist() == [[2], [3]]


def test_a_demand_that_rounding_left_below_zero():
    rounded, exact = (envs.inventory(demand=(0.9, 0.1, last)) for last in (1 - 0.9 - 0.1, 0))
    assert np.array_equal(rounded.R, exact.R)


@pytest.mark.parametrize("transitions", [P, sparse.csr_array(FLAT)])
def test_the_other_forms_of_reward(transitions):
    by_state = MDP.from_arrays(transitions, [1, 2, 3])
    assert by_state.R.tolist() == [[1, 1], [2, 2], [3, 3]]
    for form in np.array, sparse.csr_array, sparse.coo_matrix:
        mdp = MDP.from_arrays(transitions, form(np.where(MASK, R, -np.inf)), MASK[::-1])
        assert np.array_equal(mdp.allowed, MASK & MASK[::-1])
        assert np.array_equal(mdp.R, R * mdp.allowed)


@pytest.mark.parametrize("kind", [float, np.float32])
@pytest.mark.parametrize("form", [lambda P: P[:, None], sparse.csr_array])
@pytest.mark.parametrize("S", [3, 1100])
def test_a_probability_that_rounding_left_below_zero(form, kind, S):
    left = kind(1) - kind(0.9) - kind(0.1) if kind is float else kind(1) - kind(0.6) - kind(0.4)
    rows = np.zeros((S, S), kind)
    rows[:, :3] = 0.9, 0.1, left
    given = form(rows)
    mdp = MDP.from_arrays(given, np.ones(S))
    assert left < 0 and given.min() == left and mdp.P.min() == 0 and mdp.n_successors == 2
    rows[1, 2] = -1e-4
    with pytest.raises(ModelError, match="state 1, action 0 has a probability that is negative"):
        MDP.from_arrays(form(rows), np.ones(S))


def test_a_terminal_states_action_may_be_anything():
    mdp, best = envs.gridworld(2), [-2, -1, -1, 0]
    chances = np.eye(4)[[1, 2, 1, 0]] * [[1], [1], [1], [0]]
    for policy in [1, 2, 1, -1], [1, 2, 1, None], chances, {0: 1, 1: 2, 2: 1, 3: -1}:
        assert policy_evaluation(mdp, policy, 1).values == pytest.approx(best)
    assert policy_evaluation(mdp, {0: 1, 1: 2, 2: 1}.__getitem__, 1).values == pytest.approx(best)
    assert policy_iteration(mdp, 1, policy=[1, 2, 1, -1]).values == pytest.approx(best)
    assert play(mdp.to_gymnasium(0), [1, 2, 1, -1]).total() == -2
    with pytest.raises(ValueError, match="state 2 the policy takes action -1"):
        policy_evaluation(mdp, [1, 2, -1, -1], 1)


def test_an_absorbing_state_is_terminal():
    mdp = MDP.from_arrays([[[0, 1]], [[0, 1]]], [[3], [0]])
    assert mdp.terminal.tolist() == [False, True]
    assert solve(mdp, 1).values.tolist() == [3, 0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((P, changed(R, (2, 1), np.nan)), "state 2, action 1 has a reward that is NaN"),
        ((P, changed(R3, (1, 0, 2), -np.inf)), "state 1, action 0 .*infinite.*allowed"),
        ((changed(P, (1, 1, 0), np.nan), R), "state 1, action 1 has a probability that is not fin"),
        ((changed(P, (2, 0), 0), R), "state 2, action 0 sums to 0,"),
        ((P * 1.0001, R), "sums to 1.0001"),
        ((P.transpose(1, 0, 2), R), 'swapped.*axes="ast"'),
        ((P.transpose(0, 2, 1), R), 'swapped.*axes="sta"'),
        ((P.transpose(2, 1, 0), R), "order of the axes"),
        ((P, R.T), "R has shape.*swapped"),
        ((P, R[0]), r"R\[s, a\] of shape \(3, 2\)"),
        ((sparse.csr_array(FLAT.T), R), "a row for each state and action"),
        ((sparse.csr_array(FLAT), sparse.csr_array(R.T)), "R has shape"),
        ((P, changed(R, 0, -np.inf)), "state 0 has no action"),
        ((P, changed(R, (1, 1), np.inf)), "state 1, action 1 has a reward"),
        (([[[1.0]], [[0.5, 0.5]]], R), "rectangular"),
        ((FLAT, R), r"P.reshape\(3, 2, 3\)"),
        ((P, np.ma.masked_array(R, ~MASK)), "state 0, action 1 has a reward that is NaN"),
        ((P, [[0, 0], [0, None], [0, 0]]), "state 1, action 1 has a reward that is NaN"),
        ((P + 0j, R), "real numbers"),
        ((P, R, MASK.T), "allowed"),
        ((P, R, changed(MASK, 0, False)), "state 0 has no action.*terminal"),
    ],
)
def test_bad_arrays(arguments, message):
    with pytest.raises(ModelError, match=message):
        MDP.from_arrays(*arguments)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ([], "non-empty"),
        (None, "non-empty"),
        ({1: [[(1, 0, 0, False)]]}, "leads to 0, but there is no state 0"),
        ([[(1, 0, 0, True)]], "state 0, action 0 has the outcome 1"),
        ([[[]]], "state 0, action 0 sums to 0"),
        ([[[(1, 0.5, 0, True)]]], "leads to 0.5, but"),
        ([[[(1, 0, np.inf, True)]]], "state 0, action 0 has a reward"),
        ([[[(1, 0, False, -5)]]], "four fields"),
        ([[[(1, 0, 0, "False")]]], "four fields"),
        ([[[(1, (0, 0), 0, False)]]], r"leads to \(0, 0\), but"),
    ],
)
def test_bad_tables(table, message):
    with pytest.raises(ModelError, match=message):
        MDP.from_table(table)


def test_environments_without_a_true_table():
    with pytest.raises(ModelError, match="CartPoleEnv has no transition table.*from_table"):
        MDP.from_gymnasium(gymnasium.make("CartPole-v1"))
    with pytest.raises(ModelError, match="fickle_passenger=False"):
        MDP.from_gymnasium(gymnasium.make("Taxi-v4", fickle_passenger=True))


@pytest.mark.parametrize("method", CONTROL.values(), ids=CONTROL)
def test_bad_arguments(method):
    mdp = envs.gridworld(2)
    for gamma in (-0.1, 1.01, np.nan, "0.9", None, True):
        with pytest.raises(ValueError, match="gamma must be a number from 0 to 1"):
            method(mdp, gamma)
    for tol in (0, -1, np.nan, np.inf):
        with pytest.raises(ValueError, match="tol must be a positive"):
            method(mdp, 0.9, tol=tol)
    with pytest.raises(ModelError, match="MDP.from_table"):
        method(TABLE, 0.9)


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        ([1, 0, 0], "state 0 the policy uses action 1, which is not allowed"),
        (np.full((3, 2), 0.5), "state 0 the policy uses action 1"),
        ([[1, 0], [0.5, 0.6], [1, 0]], "state 1 .*not a distribution"),
        ([[1, 0], [1, 0], [1.5, -0.5]], "state 2 .*not a distribution"),
        ([[1, 0], [np.nan, 1], [1, 0]], "state 1 .*not a distribution"),
        ([0, -1, 0], "state 1 the policy takes action -1"),
        ([0, 0.5, 0], "takes action 0.5"),
        ([0, 0], "each of the 3 states"),
        (np.ones((2, 3)), "swapped"),
        ({0: 1}, r"State 0 offers actions \[0\], not 1"),
        ("up", "list or array"),
    ],
)
def test_bad_policies(policy, message):
    with pytest.raises(ValueError, match=message):
        policy_evaluation(MDP.from_arrays(P, R, MASK), policy, 0.9)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: modified_policy_iteration(m, 0.9, k=0), "k must be a whole number"),
        (lambda m: policy_improvement(m, [0, 0], 0.9), "each of the 4 states"),
        (lambda m: policy_improvement(m, [0, np.nan, 0, 0], 0.9), "state 1 is nan"),
        (lambda m: policy_improvement(TABLE, [0, 0, 0], 0.9), "Expected an MDP"),
        (lambda m: policy_evaluation(m, [0] * 4, 0.9, method="fast"), "method must be"),
        (lambda m: audit(m, 0.9), "either a policy or a Q table"),
        (lambda m: audit(m, 0.9, q=np.zeros((4, 3))), r"shape \(4, 4\)"),
        (lambda m: audit(m, 0.9, q=np.full((4, 4), np.nan)), "state 0, action 0"),
        (lambda m: backward_induction(m, 2.5), "horizon must be a whole number"),
        (lambda m: backward_induction(m, 2, final=[0]), "final must hold one number"),
        (lambda m: value_iteration(m, 0.9, start=0), "start must hold one number"),
        (lambda m: policy_evaluation(m, solve(m, 0.9), 0.9), "not this Solution"),
        (lambda m: policy_iteration(m, 0.9, policy=m.uniform_policy()), r"one action .* states.$"),
        (lambda m: Simulator(TABLE, seed=0), "Expected an MDP"),
        (lambda m: ordered_steps(TABLE, 0.9), "Expected an MDP"),
        (lambda m: play(m, [0] * 4), "pass mdp.to_gymnasium"),
        (lambda m: play(gymnasium.make("CartPole-v1"), [0]), "numbered from 0"),
        (lambda m: envs.inventory(demand={0: 0.5, 1: 0.5}), "demand must be .* not this dict"),
        (lambda m: envs.inventory(demand=[0.5, 0.4]), "demand must list the chances"),
        (lambda m: envs.inventory(demand=1), "demand must list the chances"),
        (lambda m: envs.gambler(0.4, least_stake=1.0), "least_stake must be a whole number"),
        (lambda m: envs.Grid.from_picture(["S.", ".G"]), "one string"),
        (lambda m: envs.gridworld(4, slip=2), "slip must be"),
        (lambda m: envs.gridworld(4, terminals=(3, 3)), r"\(row, column\) pairs"),
        (lambda m: envs.gridworld(4, terminals=[(4, 0)]), "not a cell"),
        (lambda m: envs.Grid.from_picture("..\n."), "equal length"),
        (lambda m: envs.Grid.from_picture(".?G"), r"uses '\?'"),
        (lambda m: envs.jacks_rental(requests=(-1, 2)), "Poisson mean"),
    ],
)
def test_other_mistakes(call, message):
    with pytest.raises(ValueError, match=message):
        call(envs.gridworld(2))


@pytest.mark.parametrize(
    "build",
    [
        lambda: envs.gridworld(3163),
        lambda: envs.gridworld(np.int32(100_000), 0.1),
        lambda: envs.jacks_rental(max_cars=200),
        lambda: envs.gambler(0.4, goal=10**6),
        lambda: envs.inventory(10**6),
        lambda: MDP.from_table(range(10**7 + 1)),
        lambda: MDP.from_arrays(sparse.coo_array((10**8, 10**8)), 0),
        lambda: MDP.from_arrays(np.broadcast_to(1e-5, (10**5, 2, 10**5)), 0),
        lambda: backward_induction(envs.gridworld(4), 10**9),
    ],
)
def test_too_large_is_refused_before_the_memory_is_taken(build):
    tracemalloc.start()
    with pytest.raises(ModelError, match=r"would need about [\d,.]+ GiB"):
        build()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10**6
