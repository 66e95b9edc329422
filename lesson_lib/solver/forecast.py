"""Predict how many more sweeps are needed, and say when linear solves would cost less.

Work is counted in sweeps and never in seconds, so a model takes one route on every machine.
"""

from collections import deque
from functools import partial

import numpy as np

from lesson_lib._internal.linear import LEAST_PRICE, cheapest_solver
from lesson_lib.solver.sweepers import Sweeper


class Forecast:
    """A record of how the residual has lately fallen. `price` is that of a solve, in sweeps."""

    def __init__(self, sweeper: Sweeper) -> None:
        self.sweeper, self.price = sweeper, LEAST_PRICE
        self.history: deque[tuple[float, float]] = deque(maxlen=4)

    def needed(self, work: float, residual: float, target: float) -> float:
        """Note the residual after this much work, and predict the work still to do."""
        self.history.append((work, residual))
        then, before = self.history[0]
        if residual <= target or len(self.history) < 3:
            return 0.0
        if residual >= before or target == 0:
            return np.inf
        return (work - then) * np.log(residual / target) / np.log(before / residual)

    def solver_within(self, budget: float) -> partial | None:
        """A function that solves for the sweeper's policy, if that costs less than the budget."""
        if budget > self.price:  # the price depends on the policy, so ask for it again
            P, r = self.sweeper.chain()
            self.price, solver = cheapest_solver(P, self.sweeper.gamma)
        return partial(solver, r) if budget > self.price else None
