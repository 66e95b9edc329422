"""The textbook algorithms, each a generator of steps.

None decides when the values are good enough: `lesson_lib.solver` does that. The sweeping methods
yield their start first, so step k holds the values after k sweeps or rounds.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator

import numpy as np

from lesson_lib._internal.arguments import ByState, as_actions, as_values
from lesson_lib._internal.linear import solve_linear
from lesson_lib._internal.storage import Floats, Integers
from lesson_lib.bellman import action_values, greedy, optimality_backup
from lesson_lib.mdp import MDP
from lesson_lib.steps import Step


def evaluation_steps(
    mdp: MDP, policy: ByState, gamma: float, start: ByState | None = None
) -> Iterator[Step]:
    """Synchronous policy evaluation: each sweep reads only the values of the sweep before."""
    P, r = mdp.follow(policy)
    step = Step(as_values(start, mdp.names))
    while True:
        yield step
        values = r + gamma * (P @ step.values)
        step = step.then(values, sweeps=1, backups=mdp.n_states)


def in_place_evaluation_steps(
    mdp: MDP,
    policy: ByState,
    gamma: float,
    start: ByState | None = None,
    order: Iterable[Hashable] | None = None,
) -> Iterator[Step]:
    """In-place policy evaluation: each backup sees those made earlier in the same sweep."""
    P, r = mdp.follow(policy)
    states = range(mdp.n_states) if order is None else [mdp.index(state) for state in order]
    step = Step(as_values(start, mdp.names))
    while True:
        yield step
        values = step.values.copy()
        for s in states:
            values[s] = r[s] + gamma * (P[s : s + 1] @ values).item()
        step = step.then(values, sweeps=1, backups=len(states))


def exact_values(mdp: MDP, policy: ByState, gamma: float) -> Floats:
    """A policy's values, from the linear system (I - gamma P) v = r."""
    P, r = mdp.follow(policy)
    return solve_linear(P, r, gamma)


def policy_iteration_steps(
    mdp: MDP,
    gamma: float,
    policy: ByState | None = None,
    improve: Callable[..., Integers] = greedy,
) -> Iterator[Step]:
    """Policy iteration: yield each policy with its exact values, until none is better."""
    first_actions = mdp.allowed.argmax(axis=1)
    policy = first_actions if policy is None else as_actions(policy, mdp)
    step = Step(np.zeros(mdp.n_states))
    while True:
        values = exact_values(mdp, policy, gamma)
        improved = improve(mdp, values, gamma, current=policy)
        step = step.then(values, policy, rounds=1, sweeps=1, backups=mdp.n_pairs, solves=1)
        yield step
        if np.array_equal(improved, policy):
            return
        policy = improved


def value_iteration_steps(mdp: MDP, gamma: float, start: ByState | None = None) -> Iterator[Step]:
    """Value iteration: apply the optimality operator again and again."""
    step = Step(as_values(start, mdp.names))
    while True:
        yield step
        values = optimality_backup(mdp, step.values, gamma)
        step = step.then(values, rounds=1, sweeps=1, backups=mdp.n_pairs)


def modified_policy_iteration_steps(
    mdp: MDP, gamma: float, k: int, start: ByState | None = None
) -> Iterator[Step]:
    """Modified policy iteration: each round is a greedy sweep and k - 1 evaluation sweeps."""
    step = Step(as_values(start, mdp.names))
    while True:
        yield step
        q = action_values(mdp, step.values, gamma)
        policy, values = q.argmax(axis=1), q.max(axis=1)  # the first sweep comes with the policy
        P, r = mdp.follow(policy)
        for _ in range(k - 1):
            values = r + gamma * (P @ values)
        backups = mdp.n_pairs + (k - 1) * mdp.n_states
        step = step.then(values, policy, rounds=1, sweeps=k, backups=backups)


def backward_induction_steps(
    mdp: MDP, gamma: float, final: ByState | None = None
) -> Iterator[Step]:
    """Backward induction: step n holds the best values and actions with n decisions left."""
    step = Step(as_values(final, mdp.names))
    while True:
        yield step
        q = action_values(mdp, step.values, gamma)
        step = step.then(q.max(axis=1), q.argmax(axis=1), rounds=1, sweeps=1, backups=mdp.n_pairs)
