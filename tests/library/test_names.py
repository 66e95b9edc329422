"""Names work wherever a state, a policy or a Q table is taken or reported."""

from collections import Counter, defaultdict

import gymnasium as gym
import numpy as np
import pytest

from lesson_lib import (
    MDP,
    ModelError,
    algorithms,
    asynchronous,
    audit,
    backward_induction,
    envs,
    policy_evaluation,
    policy_improvement,
    policy_iteration,
    solve,
    value_iteration,
)
from lesson_lib.estimation import estimated_model
from lesson_lib.playing import play
from lesson_lib.sampling import Simulator, monte_carlo_steps, q_learning_steps, td_steps
from lesson_lib.steps import take

from .test_rules import CAR

# Every name is an integer, and none is its own place in the arrays.
TRICKY = {
    2: {7: [(1, 1, 1)], 1: [(1, 5, 0)]},
    5: {1: [(1, None, 10)], 7: [(1, None, 3)]},
    1: {7: [(1, None, 2)]},
}
HASTY, BEST = {2: 7, 5: 7}, {2: 1, 5: 1}  # worth [3, 3, 2] and [10, 10, 2] at gamma 1
tricky, car = MDP.from_table(TRICKY), MDP.from_table(CAR)


def last(steps, n=6):
    return take(steps, n)[-1]


@pytest.mark.parametrize(
    "evaluate",
    [
        lambda policy: policy_evaluation(tricky, policy, 1).values,
        lambda policy: audit(tricky, 1, policy).values,
        lambda policy: algorithms.exact_values(tricky, policy, 1),
        lambda policy: last(algorithms.evaluation_steps(tricky, policy, 1)).values,
        lambda policy: next(algorithms.policy_iteration_steps(tricky, 1, policy)).values,
        lambda policy: last(monte_carlo_steps(Simulator(tricky, 0), policy, 1)).table,
        lambda policy: last(td_steps(Simulator(tricky, 0), policy, 1, alpha=lambda n: 1)).table,
    ],
)
def test_a_policy_by_name(evaluate):
    assert evaluate(HASTY) == pytest.approx([3, 3, 2])
    assert evaluate(BEST) == pytest.approx([10, 10, 2])
    assert evaluate(lambda state: BEST.get(state, {7: 1.0})) == pytest.approx([10, 10, 2])


@pytest.mark.parametrize(
    "steps",
    [
        lambda v: algorithms.evaluation_steps(tricky, BEST, 1, v),
        lambda v: algorithms.in_place_evaluation_steps(tricky, BEST, 1, v),
        lambda v: algorithms.value_iteration_steps(tricky, 1, v),
        lambda v: algorithms.modified_policy_iteration_steps(tricky, 1, 2, v),
        lambda v: algorithms.backward_induction_steps(tricky, 1, v),
        lambda v: asynchronous.ordered_steps(tricky, 1, start=v),
        lambda v: asynchronous.random_steps(tricky, 1, 0, v),
        lambda v: asynchronous.prioritised_steps(tricky, 1, v),
    ],
)
def test_starting_values_by_name(steps):
    assert next(steps({2: 4, 1: 6})).values.tolist() == [4, 0, 6]
    assert last(steps({2: 4, 1: 6}), 20).values.tolist() == [10, 10, 2]


def test_an_order_of_states_by_name():
    for order, after_one_sweep in ([5, 1, 2], [10, 10, 2]), ([1, 2, 5], [3, 10, 2]):
        swept = last(asynchronous.ordered_steps(tricky, 1, order), 2)
        assert swept.values.tolist() == after_one_sweep
    in_place = algorithms.in_place_evaluation_steps(tricky, BEST, 1, order=[5, 2, 1])
    assert last(in_place, 2).values.tolist() == [10, 10, 2]
    with pytest.raises(ValueError, match="leaves out state 'warm'"):
        asynchronous.ordered_steps(car, 0.5, ["cool", "wrecked"])


def test_the_solvers_take_dicts():
    assert policy_iteration(tricky, 0.9, policy=HASTY).action(2) == 1
    assert value_iteration(tricky, 1, start={5: 10}).value(2) == pytest.approx(10)
    assert policy_improvement(tricky, {1: 50}, 1, BEST)[0] == tricky.actions(2)[7]
    mixed = policy_evaluation(tricky, {2: 1, 5: {1: 0.25, 7: 0.75}}, 1)
    assert mixed.value(2) == pytest.approx(4.75)


def test_a_plan_by_name():
    plan = backward_induction(tricky, 2, final={1: 4})
    assert [(plan.action(2, t), plan.value(2, t)) for t in (0, 1)] == [(1, 10), (7, 5)]
    with pytest.raises(ValueError, match=r"final\['wrecked'\] is 1"):
        backward_induction(car, 2, final={"wrecked": 1})


@pytest.mark.parametrize(
    "q",
    [
        {"cool": {"slow": 1}, "warm": {"slow": 1, "fast": -1}, "wrecked": {"slow": 0}},
        {("cool", "slow"): 1, ("warm", "slow"): 1, ("warm", "fast"): -1, (None, "slow"): 0},
        {"cool": np.array([1.0, 0.0]), "warm": [1, -1]},
    ],
)
def test_a_q_table_by_name(q):
    result = audit(car, 0.5, q=q)
    assert result.mistaken_states == ["cool"] and result.loss[0] == pytest.approx(3.5 - 2)
    report = " ".join(result.report().split())
    assert "state 'cool' (0.75; best is 'fast')" in report
    assert "at state 'warm', action 'fast', by +9" in report
    assert Simulator(car, 0).epsilon_greedy(q, 0)("cool") == "slow"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: audit(car, 0.5, {"cool": "slow"}), "no action for state 'warm'"),
        (lambda: audit(car, 0.5, {"cool": "stop"}), r"'cool' offers actions \['slow', 'fast'\]"),
        (lambda: audit(car, 0.5, ["slow", "slow", None]), "To use names, give a dict"),
        (lambda: audit(car, 0.5, q={"cool": 1}), "but it holds 'cool': 1"),
        (lambda: audit(car, 0.5, q={"cool": {"fast": np.nan}}), "state 'cool', action 'fast'"),
        (lambda: Simulator(car, 0, start="wrecked"), "not terminal, not 'wrecked'"),
        (lambda: Simulator(car, 0, start="Cool"), "nearest is 'cool'"),
        (lambda: next(Simulator(car, 0, start="warm").episode(lambda s: 0)), "'warm' offers"),
    ],
)
def test_errors_use_names(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(
    ("rewards", "worth"), [((1, 1), "plus inf"), ((-1, -1), "minus inf"), ((1, -1), "undefined")]
)
def test_a_value_that_is_not_finite_is_named(rewards, worth):
    mdp = MDP.from_table({"a": {"go": [(1, "b", rewards[0])]}, "b": {"go": [(1, "a", rewards[1])]}})
    for call in lambda: solve(mdp, 1), lambda: policy_evaluation(mdp, {}, 1):
        with pytest.raises(ModelError, match=f"state '[ab]' .*{worth}"):
            call()


def test_the_simulator_speaks_in_names():
    simulator = Simulator(tricky, 0, start=2)
    for act in solve(tricky, 1).action, simulator.following(BEST), BEST.get:
        assert [move[:4] for move in simulator.episode(act)] == [(2, 1, 0, 5), (5, 1, 10, 5)]


def test_a_learner_of_ones_own_keeps_its_table_by_name():
    Q, simulator = defaultdict(float), Simulator(tricky, 0)
    for _ in range(200):
        for move in simulator.episode(simulator.epsilon_greedy(Q, 0.5)):
            future = max(Q[move.next_state, a] for a in tricky.actions(move.next_state))
            Q[move.state, move.action] = move.reward + future * (not move.terminated)
    assert np.abs(audit(tricky, 1, q=Q).q_error).max() < 1e-6
    learnt = last(q_learning_steps(simulator, 1, alpha=lambda n: 1)).table
    assert np.abs(audit(tricky, 1, q=learnt).q_error).max() < 1e-6


def test_episodes_begin_at_the_starts_of_the_rules():
    mdp = MDP.from_rules(
        {(0, 1): 0.7, (0, 2): 0.2, "over": 0.1},
        lambda s: [] if s == "over" else ["go"],
        lambda s, a: [(1, None if s == "later" else "later", 1)],
    )

    def shares(simulator):
        episodes = [[*simulator.episode(simulator.following({}))] for _ in range(2000)]
        counts = Counter(moves[0].state if moves else None for moves in episodes)
        return pytest.approx({state: n / 2000 for state, n in counts.items()}, abs=0.03)

    assert shares(Simulator(mdp, 0)) == {(0, 1): 0.7, (0, 2): 0.2, None: 0.1}
    assert shares(Simulator(mdp, 0, start=(0, 2))) == {(0, 2): 1}
    assert shares(Simulator(mdp, 0, start=[(0, 2), "later"])) == {(0, 2): 0.5, "later": 0.5}
    assert last(monte_carlo_steps(Simulator(mdp, 0), {}, 1)).table.tolist() == [2, 2, 0, 1]


def test_the_simulator_and_the_environment_start_alike():
    for picture, starts in (". S . G", {1}), (". . . G", {0, 1, 2}):
        mdp = envs.Grid.from_picture(picture).mdp
        simulator, env = Simulator(mdp, 0), mdp.to_gymnasium()
        assert {next(simulator.episode(lambda s: 1)).state for _ in range(50)} == starts
        assert {env.reset(seed=seed)[0] for seed in range(50)} == starts


def test_an_estimated_model_keeps_the_names():
    estimate = estimated_model(CAR, 10**6, np.random.default_rng(0))
    assert (estimate.states, estimate.actions("warm")) == (car.states, car.actions("warm"))
    np.testing.assert_allclose(estimate.P, car.P, atol=0.003)


def test_a_plan_and_a_function_can_be_played():
    hen = MDP.from_table({"hen": {"keep": [(1, "hen", 1)], "sell": [(1, None, 5)]}})
    plan, simulator = backward_induction(hen, 3), Simulator(hen, 0)
    for seed in 0, 1:  # the clock starts again with each episode
        assert play(hen.to_gymnasium(), plan, seed).rewards == (1, 1, 5)
        assert [move.action for move in simulator.episode(plan)] == ["keep", "keep", "sell"]
    assert play(hen.to_gymnasium(), lambda state: "sell").rewards == (5,)
    cliff = gym.make("CliffWalking-v1")
    for horizon, ends in (20, True), (5, False):
        plan = backward_induction(MDP.from_gymnasium(cliff), horizon)
        episode = play(cliff, plan)
        assert (episode.total(), episode.terminated) == (plan.value(36), ends)
    assert play(gym.make("Blackjack-v1"), lambda hand: int(hand[0] < 30), seed=0).total() == -1


def test_play_takes_a_dict():
    assert play(tricky.to_gymnasium(start=2), BEST).rewards == (0, 10)
    cards = gym.make("Blackjack-v1")
    episode = play(cards, defaultdict(lambda: 1), seed=0)  # always hit
    assert episode.total() == -1 and episode.states[-1][0] > 21
    with pytest.raises(ValueError, match=r"no action for state \(\d+, \d+, [01]\)"):
        play(cards, {})
    with pytest.raises(ValueError, match=r"takes action 'hit', but .* Discrete\(2\)"):
        play(cards, defaultdict(lambda: "hit"))
