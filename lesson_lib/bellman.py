"""Bellman backups: action values, greedy actions and residuals."""

from dataclasses import replace

import numpy as np

from lesson_lib._internal.arguments import ByState, as_actions, as_fraction, as_values
from lesson_lib._internal.storage import EPS, Flags, Floats, Integers
from lesson_lib.mdp import MDP, as_model

TIE = 1e-13  # relative differences below this, some 500 last digits, count as rounding


def action_values(mdp: MDP, values: Floats, gamma: float) -> Floats:
    """q[s, a] = r(s, a) + gamma * sum over s' of p(s' | s, a) * v(s')."""
    q = mdp.R + gamma * (mdp.P @ values).reshape(mdp.R.shape)
    return np.where(mdp.allowed, q, -np.inf)  # a forbidden action can never be the best


def optimality_backup(mdp: MDP, values: Floats, gamma: float) -> Floats:
    """The Bellman optimality operator: in each state, the value of the best action."""
    return action_values(mdp, values, gamma).max(axis=1)


def residual(mdp: MDP, values: Floats, gamma: float) -> float:
    """The largest change that one optimality backup would make. It is 0 at the optimal values."""
    return float(np.abs(optimality_backup(mdp, values, gamma) - values).max())


def rounding(mdp: MDP, values: Floats, gamma: float) -> Floats:
    """How far rounding may have moved each action value: more, the larger the terms of its sum."""
    size = np.abs(values)
    terms = np.abs(mdp.R) + gamma * (mdp.P @ size).reshape(mdp.R.shape)
    return TIE * terms + EPS * gamma * size.max()


def best_actions(mdp: MDP, values: Floats, gamma: float, tol: float = 0.0) -> Flags:
    """best[s, a] is True unless another action beats a by more than rounding and `tol`."""
    q, noise = action_values(mdp, values, gamma), rounding(mdp, values, gamma)
    return q + noise + tol >= (q - noise).max(axis=1, keepdims=True)


def greedy(mdp: MDP, values: Floats, gamma: float, current: Integers | None = None) -> Integers:
    """A best action for each state: the current one if it is among the best, else the first."""
    best = best_actions(mdp, values, gamma)
    first = best.argmax(axis=1)
    if current is None:
        return first
    return np.where(best[np.arange(mdp.n_states), current], current, first)


def policy_improvement(
    mdp: MDP, values: ByState, gamma: float, policy: ByState | None = None
) -> Integers:
    """The greedy policy for `values`, as S actions.

    Where actions tie, the action of `policy` stays if one is given. At gamma 1 a greedy policy
    need not earn the values, because a tie may let it idle; `solve` returns one that does.

    >>> from lesson_lib import envs
    >>> policy_improvement(envs.gridworld(2), [-2, -1, -1, 0], gamma=0.9)
    array([1, 2, 1, 0])
    """
    values = as_values(values, as_model(mdp).names, traps=True)
    gamma, trapped = as_fraction(gamma, "gamma"), np.isinf(values)
    current = None if policy is None else as_actions(policy, mdp)
    if gamma and trapped.any():  # risk a trap only where every action does
        safe = mdp.allowed & (mdp.P @ (1.0 * trapped) == 0).reshape(mdp.R.shape)
        mdp = replace(mdp, allowed=np.where(safe.any(axis=1, keepdims=True), safe, mdp.allowed))
    return greedy(mdp, np.where(trapped, 0, values), gamma, current)
