"""Models whose states and actions have names: building them, and refusing bad ones."""

import copy
import gc
import pickle
import tracemalloc
from contextlib import nullcontext
from dataclasses import dataclass, replace
from enum import IntEnum
from fractions import Fraction
from itertools import count

import numpy as np
import pytest

from lesson_lib import MDP, ModelError, solve
from lesson_lib._internal.parsing import exploring

from .support import awkward_table

CAR = {
    "cool": {"slow": [(1.0, "cool", 1)], "fast": [(0.5, "cool", 2), (0.5, "warm", 2)]},
    "warm": {"fast": [(1.0, "wrecked", -10)], "slow": [(0.5, "cool", 1), (0.5, "warm", 1)]},
    "wrecked": {},
}


def go(state):
    return ["go"]


def ends(state, action):
    return [(1, None, 1)]


def by_rules(table, starts):
    return MDP.from_rules(starts, table.get, lambda s, a: iter(table[s][a]))


@pytest.mark.parametrize("build", [MDP.from_table, lambda table: by_rules(table, ["cool"])])
@pytest.mark.parametrize(
    "copied",
    [lambda m: m, copy.deepcopy, lambda m: pickle.loads(pickle.dumps(m)), lambda m: replace(m)],
)
def test_the_racing_car(build, copied):
    mdp = copied(build(CAR))
    solution = pickle.loads(pickle.dumps(solve(mdp, 0.5)))
    assert mdp.states == ("cool", "warm", "wrecked")
    # Both states go on to the same mix m, so m = 1.5 + 0.5 m.
    assert [solution.value(s) for s in mdp.states] == pytest.approx([3.5, 2.5, 0])
    assert [solution.action(s) for s in mdp.states] == ["fast", "slow", None]
    assert mdp.actions("warm") == mdp.actions("cool") == {"slow": 0, "fast": 1}
    assert mdp.actions("wrecked") == {}


@pytest.mark.parametrize("own_actions", [False, True])
@pytest.mark.parametrize("name", [lambda s: ("s", s), lambda s: 10 - s, lambda s: s])
def test_names_change_no_value(name, own_actions, monkeypatch):
    monkeypatch.setattr("lesson_lib._internal.parsing.rules.ALWAYS_DENSE", 0)
    for seed in range(25):
        rng = np.random.default_rng(seed)
        table = awkward_table(rng)
        plain = solve(MDP.from_table(table), 0.9)
        named = {}
        for s in rng.permutation(len(table)).tolist():
            columns = rng.permutation(np.flatnonzero(plain.mdp.allowed[s])).tolist()
            named[name(s)] = {
                (s * own_actions, a): [(p, name(t), r, end) for p, t, r, end in table[s][a]]
                for a in columns
            }
        for mdp in MDP.from_table(named), by_rules(named, list(named)):
            solution = solve(mdp, 0.9)
            for s in range(len(table)):
                assert solution.value(name(s)) == pytest.approx(plain.values[s], abs=2e-6)
                assert plain.optimal_actions[s, solution.action(name(s))[1]]


@pytest.mark.parametrize(
    "states", [range(1, 11), [7, 0, 5], [2, 0, 1], np.array([3, 1]), [-1, 0], [0, 2**70]]
)
def test_an_integer_is_a_name_and_not_a_place(states):
    table = {s: {-s: [(1, None, 10 * s)]} for s in states}
    for mdp in MDP.from_table(table), by_rules(table, list(states)):
        solution = solve(mdp, 1)
        for s in states:
            assert solution.value(s) == solution.value(int(s)) == pytest.approx(10 * s)
            assert solution.action(float(s)) == -s
            assert mdp.states[mdp.index(s)] == s


def test_the_numbers_from_zero_keep_their_own_places():
    mdp = MDP.from_rules(
        {2: 0.75, 1: 0.25}, lambda s: [1, 0] if s else [], lambda s, a: [(1, s - 1, a)]
    )
    solution = solve(mdp, 1)
    assert (list(mdp.states), mdp.starts.tolist()) == ([0, 1, 2], [0, 0.25, 0.75])
    assert (solution.values.tolist(), solution.policy.tolist()) == ([0, 1, 2], [0, 1, 1])


def test_numbered_tables_take_the_same_outcomes_and_keep_their_keys():
    Move = IntEnum("Move", "STAY GO")
    solution = solve(MDP.from_table([{Move.GO: [(0.5, 1, 2), (0.5, None, 4)]}, {}]), 1)
    assert (solution.value(0), solution.policy[0], solution.action(1)) == (3, 0, None)
    assert solution.action(0) is Move.GO
    for state in (-1, 2, 0.5, "0", None, [0]):
        with pytest.raises(ValueError, match="no state .* The states are 0 to 1"):
            solution.value(state)


@pytest.mark.parametrize("names", [(1, 2, 3), (100_000, 250_000, 400_000), (0, 1, 2), (5, -1, 0)])
def test_a_table_its_rules_and_its_rows_are_one_model(names):
    def table():
        return [{a: iter([(0.5, t, a + s) for t in (0, 1)]) for a in names} for s in (0, 1)]

    rows = [(s, a, 0.5, t, a + s) for s in (1, 0) for a in names for t in (0, 1)]
    rules = MDP.from_rules([1], lambda s: names, lambda s, a: table()[s][a])
    for mdp in MDP.from_table(table()), MDP.from_table(iter(table())), MDP.from_rows(rows), rules:
        assert mdp.actions(0) == {a: i for i, a in enumerate(sorted(names))}
        assert mdp.follow([2, 0])[1].tolist() == [max(names), min(names) + 1]
        assert mdp.names.are_numbers == (names == (0, 1, 2))


def test_what_rounding_left_below_zero_leads_nowhere():
    def outcomes(n, action):
        return [(0.9, n, 1), (0.1, None, 0), (1 - 0.9 - 0.1, n + 1, 5, n > 0)]

    assert MDP.from_rules([1], go, outcomes).states == (1,)
    assert MDP.from_table([[outcomes(0, 0)]]).R.tolist() == [[0.9]]


@dataclass(frozen=True)
class Tank:
    level: float


@pytest.mark.parametrize(
    ("wrap", "unwrap"),
    [
        (lambda x: x, lambda state: state),
        (lambda x: ("on", (x, 2)), lambda state: state[1][0]),
        (Tank, lambda state: state.level),
    ],
)
def test_states_that_differ_only_by_rounding_are_refused(wrap, unwrap):
    def walk(tidy):
        return MDP.from_rules(
            [wrap(0)],
            lambda state: ["go"] * (abs(unwrap(state)) < 0.55),
            lambda state, _: [(0.5, wrap(tidy(unwrap(state) + d)), 1) for d in (0.1, -0.1)],
        )

    with pytest.raises(ModelError, match=r"0\.2.* and .*0\.20000000000000004.* only by rounding"):
        walk(float)
    assert walk(lambda x: round(x, 9)).n_states == 13


@pytest.mark.parametrize(
    ("states", "refused"),
    [
        ([0, 0.3 - 0.1 - 0.2, 0.3], True),
        ([1, 0.1 * 3 + 0.7 - 1e-16], True),
        ([0.0, 1e-20, 2e-20], False),
        ([0, *(0.5**k for k in range(200))], False),
        ([0.5, 1.0, 1e15, 1e15 + 1, np.inf], False),
        ([(0.3, "a"), (0.1 + 0.2, "b")], False),
    ],
)
def test_only_rounding_is_taken_for_rounding(states, refused):
    with pytest.raises(ModelError, match="only by rounding") if refused else nullcontext():
        assert MDP.from_rules(states, go, ends).n_states == len(states)


def test_equal_keys_are_one_name_and_none_may_be_an_action():
    mdp = MDP.from_rules(["a"], lambda s: [None], lambda s, a: [(0.5, 1, 1), (0.5, True, 1)])
    assert mdp.states == ("a", 1) and mdp.actions(1.0) == {None: 0}


def test_what_cannot_follow_is_not_explored():
    def outcomes(n, action):
        assert n == 1
        return [(0, n + 1, 5), (Fraction(1, 4), n, 0), (0.25, n, 2), (0.5, n + 7, 1, np.True_)]

    mdp = MDP.from_rules([1], go, outcomes)
    assert mdp.states == (1, 8) and mdp.actions(8) == {}
    assert solve(mdp, 1).value(1) == pytest.approx(2)


def test_a_start_that_is_listed_twice_is_twice_as_likely():
    assert MDP.from_rules(iter("aaab"), go, ends).starts.tolist() == [0.75, 0.25]


def test_own_action_names_take_no_more_room_than_shared_ones():
    n = 3000
    tracemalloc.start()
    mdp = MDP.from_rules(
        ["x0"],
        lambda s: [f"{s} on", f"{s} off"] if s != f"x{n}" else [],
        lambda s, a: [(1, f"x{int(s[1:]) + 1}", a.endswith("off"))],
    )
    kept = tracemalloc.take_snapshot().filter_traces([tracemalloc.Filter(True, "*/lesson_lib/*")])
    tracemalloc.stop()
    assert sum(trace.size for trace in kept.traces) < 500 * n
    assert mdp.n_actions == 2 and solve(mdp, 0.5).action("x7") == "x7 off"


@pytest.mark.parametrize(
    ("starts", "actions", "outcomes", "message"),
    [
        ("home", go, ends, r"For the one state 'home', write \['home'\]"),
        ((0, 0), go, ends, r"write \[\(0, 0\)\]. For several"),
        (3, go, ends, r"write \[3\]"),
        ([], go, ends, "starts is empty"),
        ([None], go, ends, "None cannot be a state"),
        ([[0, 0]], go, ends, r"start \[0, 0\] is not hashable"),
        ({"a": 0.5}, go, ends, "sum to 0.5"),
        ({"a": 2, "b": -1}, go, ends, "start 'b' has -1"),
        ([float("nan")], go, ends, "nan cannot be a state"),
        (["a"], ["go"], ends, "needs two functions"),
        (["a"], lambda s: None, ends, "lack a `return`"),
        (["a"], lambda s: "go", ends, "state 'a', `actions` must give a list of actions, not 'go'"),
        (["a"], lambda s: 3, ends, "list of actions, not 3"),
        (["a"], lambda s: ["go", "go"], ends, "gives the action 'go' twice. List"),
        (["a"], lambda s: [1, True], ends, "action True twice, for Python takes it to equal 1"),
        (["a"], lambda s: [[1]], ends, r"action \[1\], which is not hashable"),
        (["a"], lambda s: 1 / 0, ends, "state 'a', `actions` raised ZeroDivisionError"),
        (["a"], go, lambda s, a: (1 / 0 for _ in s), "'a', action 'go', `outcomes` raised Zero"),
        (["a"], go, lambda s, a: None, "must give a list of outcomes, not None"),
        (["a"], go, lambda s, a: {"a": 1.0}, "must give a list of outcomes"),
        (["a"], go, lambda s, a: (1, "a", 0), "even if there is only one"),
        (["a"], go, lambda s, a: [], "state 'a', action 'go' sums to 0,"),
        (["a"], go, lambda s, a: [(1, "a")], r"has the outcome \(1, 'a'\)"),
        (["a"], go, lambda s, a: [(1, [0], 0)], r"'go' .* next state, \[0\], is not hashable"),
        (["a"], go, lambda s, a: [(1, "a", 0, "no")], "the last True or False"),
        (["a"], go, lambda s, a: [("a", 1, 0)], r"'a', action 'go' has the outcome \('a', 1"),
        (["a"], go, lambda s, a: [(1, "b", {"a": 0}.get(s))], "'b', action 'go' .*'b', None"),
        (["a"], go, lambda s, a: [(1, "a", np.nan)], "'go' has a reward that is NaN"),
        (["a"], go, lambda s, a: [(2, "a", 0), (-1, "a", 0)], "'go' has a probability that is neg"),
        (
            [(np.int64(1),)],
            go,
            lambda s, a: [(0.9, s, 0)],
            r"state \(1,\), action 'go' sums to 0.9",
        ),
    ],
)
def test_bad_rules(starts, actions, outcomes, message):
    with pytest.raises(ModelError, match=message):
        MDP.from_rules(starts, actions, outcomes)


def test_the_users_exception_is_kept_as_the_cause():
    with pytest.raises(ModelError) as caught:
        MDP.from_rules(["a"], go, lambda s, a: {}[s])
    assert isinstance(caught.value.__cause__, KeyError)


@pytest.mark.parametrize(
    ("start", "actions", "outcomes", "message"),
    [
        (0, go, lambda s, a: [(1, s + 1, 0)], r"max_states=5,000 states.* are 5\d\d\d, "),
        (0, go, lambda s, a: [(0.01, s + 1, 0)] * 100, "more than 75,000 outcomes"),
        ((), go, lambda s, a: [(1, (*s, 0), 0)], "states too large"),
        ("x", go, lambda s, a: [(1, s + s, 0)], "states too large"),
        (2, go, lambda s, a: [(1, s * s, 0)], "states too large.*a huge int"),
        ((), go, lambda s, a: [(1, (s, s), 0)], "states too large"),
        (0, lambda s: count(), ends, "`actions` gives more than 2,500 actions"),
        (0, go, lambda s, a: ((0.5**k, k, 0) for k in count(1)), "more than 2,500 outcomes"),
    ],
)
def test_what_never_ends_is_refused(start, actions, outcomes, message, monkeypatch):
    monkeypatch.setattr(exploring, "MAX_EXPLORED", 5000)
    with pytest.raises(ModelError, match=rf"{message}.*max_states=10_000\)") as caught:
        MDP.from_rules([start], actions, outcomes, max_states=5000)
    assert len(str(caught.value)) < 1200


def test_the_garbage_collector_is_left_as_it_was():
    before = gc.get_threshold()
    with pytest.raises(ModelError):
        MDP.from_rules(["a"], go, lambda s, a: 1 / 0)
    assert gc.get_threshold() == before


def test_a_model_at_the_limit_is_built():
    rules = [0], lambda s: ["go"] * (s < 99), lambda s, a: [(1, s + 1, 0)]
    assert MDP.from_rules(*rules, max_states=100).n_states == 100
    with pytest.raises(ModelError, match="max_states=99 states"):
        MDP.from_rules(*rules, max_states=99)


def test_one_state_with_very_many_actions_is_named():
    with pytest.raises(ModelError, match="State 'hub' offers 16,000 actions.*Split"):
        MDP.from_rules(["hub"], lambda s: range(16_000 * (s == "hub")), lambda s, a: [(1, a, 0)])


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (
            {"cool": {"go": [(1, "col", 0)]}},
            "'cool', action 'go' leads to 'col'.*nearest is 'cool'",
        ),
        ({"goal": {}, "a": {"go": [(1, "gaol", 1, True)]}}, "leads to 'gaol'.*nearest is 'goal'"),
        ({0.3: {}, 0.1: {"go": [(1, 0.1 + 0.2, 1)]}}, "differ only by rounding"),
        ({None: {}}, "None cannot be a state"),
        ({"cool": None}, r"table\['cool'\] must be a list or dict"),
        ({"cool": {"go": 1}}, "state 'cool', action 'go' must be a list of outcomes"),
    ],
)
def test_bad_tables(table, message):
    with pytest.raises(ModelError, match=message):
        MDP.from_table(table)


@pytest.mark.parametrize(
    ("unknown", "advice"),
    [
        ("Home", "The nearest is 'home'"),
        ((22, "ace"), r"The nearest is \(21, 'ace'\)"),
        ([9, "ace"], r"The nearest is \(9, 'ace'\)"),
        (0, "The states are 'home', "),
    ],
)
def test_an_unknown_name(unknown, advice):
    solution = solve(MDP.from_rules(["home", (9, "ace"), (21, "ace")], go, ends), 1)
    with pytest.raises(ValueError, match=f"The model has no state .*{advice}"):
        solution.action(unknown)
