"""Synchronous sweeps, greedy and policy-only: in NumPy, or compiled for a large sparse model."""

from functools import reduce

import numpy as np

from lesson_lib._internal.storage import COMPILED_FROM, Floats, Integers, Matrix
from lesson_lib.bellman import greedy
from lesson_lib.mdp import MDP

FEW_ACTIONS = 8  # along rows this short, NumPy is slow to find a maximum


def suits_compiling(mdp: MDP) -> bool:
    """Whether the model is large and sparse, and Numba is there to compile for it."""
    if isinstance(mdp.P, np.ndarray) or mdp.P.nnz < COMPILED_FROM or mdp.P.indices.itemsize != 4:
        return False
    try:
        import numba  # noqa: F401
    except ImportError:
        return False
    return True


def sweeper_for(mdp: MDP, gamma: float) -> "Sweeper":
    """The quicker kind of sweeper for this model."""
    if not suits_compiling(mdp):
        return Sweeper(mdp, gamma)
    from lesson_lib.solver.compiled.sweeper import CompiledSweeper

    return CompiledSweeper(mdp, gamma)


class Sweeper:
    """The textbook's backups, with less copying. `backups` counts the action values computed."""

    def __init__(self, mdp: MDP, gamma: float) -> None:
        self.mdp, self.gamma, self.backups = mdp, gamma, 0
        self._R = self._q = np.where(mdp.allowed, mdp.R, -np.inf)
        self.best_rewards = self._best = _row_maxima(self._R)
        self._chain: tuple[Matrix, Floats] | None = None

    def greedy(self, values: Floats) -> Floats:
        """Each state's best action value."""
        self._q = _backup(self.mdp.P, self._R.ravel(), self.gamma, values).reshape(self._R.shape)
        self._best, self._chain = _row_maxima(self._q), None
        self.backups += self.mdp.n_pairs
        return self._best

    def policy(self) -> Integers:
        """The first of the best actions in the last greedy sweep."""
        if self.mdp.n_actions > FEW_ACTIONS:
            return self._q.argmax(axis=1)
        policy, behind = np.zeros(self.mdp.n_states, np.int32), True
        for column in self._q.T[:-1]:
            behind &= column < self._best
            policy += behind
        return policy

    def chain(self) -> tuple[Matrix, Floats]:
        """That policy's transitions and rewards."""
        rows = np.arange(0, self.mdp.R.size, self.mdp.n_actions) + self.policy()
        return self.mdp.P[rows], self.mdp.R.take(rows)

    def follow(self, values: Floats) -> Floats:
        """One sweep by that policy."""
        self._chain = self._chain or self.chain()
        self.backups += len(values)
        return _backup(*self._chain, self.gamma, values)

    def improve(self, values: Floats, current: Integers | None) -> Integers:
        """The policy of `bellman.greedy`, whose ties never cycle."""
        return greedy(self.mdp, values, self.gamma, current=current)


def _backup(P: Matrix, r: Floats, gamma: float, values: Floats) -> Floats:
    backed_up = P @ values
    backed_up *= gamma
    backed_up += r
    return backed_up


def _row_maxima(table: Floats) -> Floats:
    if table.shape[1] <= FEW_ACTIONS:
        return reduce(np.maximum, table.T)
    return np.maximum.reduceat(table.ravel(), np.arange(0, table.size, table.shape[1]))
