"""Where a Markov chain goes, and where it stays. A model under one policy is such a chain."""

from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from lesson_lib._internal.graphs import components, distances
from lesson_lib._internal.linear import solve_linear
from lesson_lib._internal.outcomes import Model
from lesson_lib._internal.sparse import MOST_DENSE
from lesson_lib._internal.storage import Flags, Floats, Matrix, assemble, entries
from lesson_lib.errors import ConvergenceError

SMALL = 1000  # states: up to here, dense methods are quick
MAX_STEPS, MAX_SQUARED = 10**7, 10**12  # one at a time, and by squaring a small matrix
NEARLY_ONE = 1 - 1e-9  # a discount at which no chain's equations are singular


def transposed(P: Matrix) -> Matrix:
    return P.T if isinstance(P, np.ndarray) else P.T.tocsr()


def _dense(P: Matrix) -> Floats:
    return P if isinstance(P, np.ndarray) else P.toarray()


def reachable(P: Matrix, starts: Flags) -> Flags:
    """The states that can follow these, and these themselves."""
    heads, tails, _ = entries(transposed(P))
    return np.isfinite(distances(heads, tails, starts))


def after_steps(mdp: Model, start: Floats, steps: int) -> tuple[Floats, Floats]:
    """The chance of being in each state after so many steps, and the visits made before then."""
    P, S = mdp.P, mdp.n_states
    if steps > (most := MAX_STEPS if S > SMALL else MAX_SQUARED):
        raise ValueError(f"Here steps can be {most:,} at most. For the long run, leave it out.")
    if S <= SMALL and steps > 50 * S + S**3 / 1000:  # squaring is then quicker
        both = np.block([[_dense(P), np.eye(S)], [np.zeros((S, S)), np.eye(S)]])
        here, visits = np.split(start @ np.linalg.matrix_power(both, steps)[:S], 2)
        return here if mdp.has_endings else here / here.sum(), visits  # or rounding adds up
    backwards, visits = P.T, np.zeros(S)
    for _ in range(steps):
        visits += start
        start = backwards @ start
    return start, visits


def visits(mdp: Model, start: Floats, gamma: float) -> Floats:
    """The expected discounted number of steps that are taken in each state."""
    if gamma < 1:
        return solve_linear(transposed(mdp.P), start, gamma).clip(min=0)
    chain, reached = Chain(mdp), reachable(mdp.P, start > 0)
    passing = chain.arrivals(start, chain.recurrent | ~reached) / chain.leaving
    return np.where(chain.recurrent & reached, np.inf, passing)


class Chain:
    """A chain's classes, and the linear systems that they make solvable.

    A class is a set of states that all lead to one another. It is recurrent if nothing leaves it.
    A terminal state counts as one.

    Attributes:
        label: The number of each state's class.
        recurrent: Which states are in a recurrent class.
        leaving: The chance of leaving each state, or 1 if it cannot be left.
    """

    def __init__(self, mdp: Model) -> None:
        self.P, S = mdp.P, mdp.n_states
        self.ends = ends = np.where(mdp.outcomes.finished(mdp), 0, mdp.ends[:, 0])
        tails, heads, p = entries(self.P)
        self.label = label = components(tails, heads, S)
        left = np.append(label[tails[label[tails] != label[heads]]], label[ends > 0])
        self.recurrent = ~np.isin(label, left)
        # The systems count only the moves to another state. Adding up the chances of those keeps
        # digits that 1 - P[s, s] would lose.
        moves = tails != heads
        self._tails, self._heads, self._p = tails[moves], heads[moves], p[moves]
        leaving = np.bincount(self._tails, self._p, S) + ends
        self.leaving = np.where(leaving > 0, leaving, 1)
        self._absorbing = leaving == 0

    def _moves(self, stops: Flags) -> Matrix:
        """Where each state's next move leads. From the stops there is none."""
        kept = ~stops[self._tails]
        tails, S = self._tails[kept], len(stops)
        starts = np.append(0, np.bincount(tails, minlength=S).cumsum())
        return assemble(starts, self._heads[kept], self._p[kept] / self.leaving[tails], S)

    def _class_sums(self, x: Floats) -> Any:
        return np.bincount(self.label, x)[self.label]

    def total(self, r: Floats, stops: Flags) -> Floats:
        """From each state, the expected sum of r until the chain ends or is at a stop."""
        r = np.where(stops, 0, r / self.leaving)
        return solve_linear(self._moves(stops), r, 1.0) if r.any() else r

    def arrivals(self, start: Floats, stops: Flags) -> Floats:
        """How often the chain arrives in each state, until it ends or is at a stop."""
        if not start[~stops].any():
            return start
        moves, exits = self._moves(stops), np.where(stops, 1, self.ends / self.leaving)
        small = len(start) <= MOST_DENSE
        with np.errstate(all="ignore"):
            # All that goes in must come out. It does not if rounding has spoilt the solution, and
            # a start in every state shows that even where this start would hide it.
            with suppress(ConvergenceError):
                starts = np.column_stack([start, ~stops])
                found = solve_linear(transposed(moves), starts, 1.0).clip(min=0)
                lost = np.abs(exits @ found / starts.sum(axis=0) - 1).max()
                if lost <= (1e-14 * len(start) if small else 1e-6):
                    return found[:, 0]
            if small and np.isfinite(found := _eliminated(moves, exits, start)).all():
                return found
        raise ConvergenceError(
            "Under this policy some states are left too rarely for float64 to tell where the chain "
            "ends up. Ask about a number of steps, or use a gamma below 1."
        )

    def means(self, x: Floats) -> Floats:
        """For each recurrent state, the long-run mean of x in its class. For others, 0."""
        return self._class_sums(self.shares * x)

    @cached_property
    def shares(self) -> Floats:
        """For each recurrent state, its share of the time that is spent in its class."""
        arrivals = self._swept() if len(self.ends) > SMALL else None
        if arrivals is None:  # count them from one visit to an anchor until the next
            start = self._moves(~self.anchors).T @ np.ones(len(self.ends))
            arrivals = self.arrivals(start, self.anchors | ~self.recurrent)
        time = np.where(self._absorbing, 1, arrivals / self.leaving)
        totals = self._class_sums(time)
        return np.divide(time, totals, out=np.zeros(len(time)), where=self.recurrent)

    @cached_property
    def anchors(self) -> Flags:
        """A busy state of each recurrent class. Returns to a rare one would lose every digit."""
        busy = self.recurrent * 1.0
        if (self.recurrent & ~self._absorbing).any():
            busy = solve_linear(transposed(self._moves(~self.recurrent)), busy, NEARLY_ONE)
        order = np.argsort(-busy, kind="stable")
        anchors = np.zeros(len(busy), dtype=bool)
        anchors[order[np.unique(self.label[order], return_index=True)[1]]] = True
        return anchors & self.recurrent

    def _swept(self) -> Floats | None:
        """The rate of arrivals in each state, if repeated moves settle on it quickly."""
        rate, backwards, before = (
            1.0 * (self.recurrent & ~self._absorbing),
            self._moves(~self.recurrent).T,
            np.inf,
        )
        while True:
            last = rate
            for _ in range(10):
                rate = 0.9 * (backwards @ rate) + 0.1 * rate  # the pause breaks any period
            change = np.abs(rate - last).max()
            if change <= 1e-14 * rate.max():
                return rate
            if not change < before / 2:
                return None
            before = change

    def long_run(self, start: Floats) -> tuple[Floats, Floats]:
        """The long-run share of time in each state, and the visits to those that are left."""
        reached = reachable(self.P, start > 0) if not self.recurrent.all() else self.recurrent
        classes = np.unique(self.label[reached & self.recurrent])
        if len(classes) == 1 and not self.ends[reached].any():  # however long it may take
            return self.shares * (self.label == classes[0]), np.zeros(len(start))
        arrivals = self.arrivals(start, self.recurrent | ~reached)
        settled = self._class_sums(arrivals) * self.shares
        return settled, np.where(self.recurrent, 0, arrivals / self.leaving)


def _eliminated(moves: Matrix, exits: Floats, start: Floats) -> Floats:
    """The arrivals by Gaussian elimination with no subtraction, which is slow but loses nothing.

    Each pivot is the sum of the chances of moving on, as in Grassmann, Taksar and Heyman's method.
    """
    S = len(start)
    M, pivots = np.block([[_dense(moves), exits[:, None]], [start, 0]]), np.ones(S)
    for k in range(S):
        pivots[k], into = M[k, k + 1 :].sum(), k + 1 + np.flatnonzero(M[k + 1 :, k])
        M[into, k + 1 :] += np.outer(M[into, k], M[k, k + 1 :] / pivots[k])
    arrivals = np.ones(S + 1)
    for k in reversed(range(S)):
        arrivals[k] = arrivals[k + 1 :] @ M[k + 1 :, k] / pivots[k]
    return arrivals[:S]
