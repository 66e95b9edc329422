"""Defaultdicts and pandas objects mean what they say, and common slips name their cause."""

from collections import defaultdict
from dataclasses import dataclass

import gymnasium
import numpy as np
import pandas as pd
import pytest

from lesson_lib import MDP, ModelError, audit, backward_induction, policy_evaluation, solve, views
from lesson_lib.playing import play
from lesson_lib.sampling import Simulator

# The states are 3, 2, 1 in that order, and the actions 0 and 1. An action pays its own number.
DOWN = MDP.from_rules([3], lambda s: [0, 1], lambda s, a: [(1, max(s - 1, 1), a)])


def test_final_values_take_the_default_of_a_defaultdict():
    final = defaultdict(lambda: 100, {2: 7})
    assert backward_induction(DOWN, 0, final=final).values.tolist() == [[100, 7, 100]]
    assert final == {2: 7}


def test_a_policy_takes_the_default_of_a_defaultdict():
    policy = defaultdict(lambda: 1, {2: 0})
    assert policy_evaluation(DOWN, policy, 0.5).values == pytest.approx([1.5, 1, 2], abs=1e-5)
    assert policy == {2: 0}


@pytest.mark.parametrize(
    "q",
    [
        defaultdict(lambda: 50.0, {(3, 0): 9}),
        defaultdict(lambda: np.full(2, 50.0), {3: [9, 50]}),
        defaultdict(lambda: {0: 50, 1: 50}, {3: {0: 9, 1: 50}}),
        defaultdict(lambda: defaultdict(lambda: 50), {3: defaultdict(lambda: 50, {0: 9})}),
    ],
)
def test_an_optimistic_q_table_is_read_as_its_learner_reads_it(q):
    expected = np.array([[9, 50], [50, 50], [50, 50]]) - [1, 2]
    assert audit(DOWN, 0.5, q=q).q_error == pytest.approx(expected, abs=1e-5)
    assert Simulator(DOWN, 0).epsilon_greedy(q, 0)(3) == 1
    assert len(q) == 1


def test_pandas_is_read_by_its_labels():
    plan = backward_induction(DOWN, 0, final=pd.Series({1: 10, 2: 20, 3: 30}))
    assert plan.value(3) == 30
    policy = pd.Series({1: 0, 2: 0, 3: 1})
    assert policy_evaluation(DOWN, policy, 0.5).value(3) == pytest.approx(1)
    assert play(DOWN.to_gymnasium(time_limit=3), policy).rewards == (1, 0, 0)
    q = pd.DataFrame([[0, 1], [1, 0], [1, 0]], index=[1, 2, 3], columns=[1, 0])
    assert audit(DOWN, 0.5, q=q).mistaken_states == [1]


def test_a_numbered_model_reads_labels_too():
    env = gymnasium.make("FrozenLake-v1")
    lake = MDP.from_gymnasium(env)
    best = solve(lake, 0.9)
    policy, q = pd.Series(best.policy).sort_values(), pd.DataFrame(best.action_values)
    assert not audit(lake, 0.9, policy).loss.any()
    assert not audit(lake, 0.9, q=q.iloc[::-1, ::-1]).loss.any()
    assert Simulator(lake, 0).epsilon_greedy(q.iloc[::-1, ::-1], 0)(14) == best.policy[14]
    drawn = views.grid((4, 4), pd.Series(best.values).sort_values(), policy, alt="The lake.")
    assert drawn.html == views.grid((4, 4), best.values, best.policy, alt="The lake.").html
    assert play(env, policy, seed=3) == play(env, best.policy, seed=3)
    with pytest.raises(ValueError, match="no state 'low'"):
        backward_induction(lake, 0, final=pd.Series({"low": 10, "high": 20}))
    with pytest.raises(ValueError, match="label 3 is on two rows"):
        audit(lake, 0.9, pd.concat([policy, policy[[3]]]))


def test_an_array_in_pandas_is_put_in_the_order_of_its_labels():
    P, R = np.ones((3, 2, 3)) / 3, pd.DataFrame([[1, 2], [3, 4], [5, 6]])
    assert np.array_equal(MDP.from_arrays(P, R.iloc[::-1, ::-1]).R, R)
    assert MDP.from_arrays(P, R[0][::-1]).R[:, 1].tolist() == [1, 3, 5]
    assert np.array_equal(MDP.from_arrays(P, R.set_axis(["wait", "cut"], axis=1)).R, R)


def test_a_series_of_starts_holds_their_chances():
    chances = pd.Series({3: 0.0, 2: 1.0})
    assert {DOWN.to_gymnasium(chances).reset(seed=seed)[0] for seed in range(9)} == {1}
    assert DOWN.distribution([0, 0, 0], 0, chances).tolist() == [0, 1, 0]
    mdp = MDP.from_rules(pd.Series({"a": 0.25, "b": 0.75}), lambda s: [], print)
    assert (mdp.states, mdp.starts.tolist()) == (("a", "b"), [0.25, 0.75])


@pytest.mark.parametrize("start", [range(1, 3), np.array([1, 2])])
def test_starts_may_be_a_range_or_an_array(start):
    env = DOWN.to_gymnasium(start)
    assert {DOWN.states[env.reset(seed=seed)[0]] for seed in range(20)} == {1, 2}


def test_slips_with_a_policy_name_their_cause():
    policy = dict.fromkeys(DOWN.states, 0)
    with pytest.raises(ValueError, match="changed places"):
        audit(DOWN, policy, 0.5)
    with pytest.raises(ValueError, match="changed places"):
        policy_evaluation(DOWN, 0.5, policy)
    with pytest.raises(ValueError, match=r"Pass its \.policy"):
        play(DOWN.to_gymnasium(), solve(DOWN, 0.5))
    with pytest.raises(ValueError, match=r"simulator\.following"):
        next(Simulator(DOWN, 0).episode(policy))


def test_slips_with_a_state_name_their_cause():
    @dataclass
    class Thawed:
        n: int = 0

    class Plain:
        pass

    def build(starts, kind):
        MDP.from_rules(starts, lambda s: ["go"], lambda s, a: [(1, kind(), 0)], max_states=50)

    with pytest.raises(ModelError, match="dataclass needs frozen=True"):
        build([0], Thawed)
    with pytest.raises(ModelError, match="no two Plain objects are equal"):
        build([0], Plain)
    with pytest.raises(ModelError, match=r"write \[frozenset\(\{1, 2\}\)\]"):
        build(frozenset({1, 2}), frozenset)
