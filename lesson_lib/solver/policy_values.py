"""The values of any policy, however bad, with a bound on the error in each state."""

from contextlib import suppress

import numpy as np

from lesson_lib._internal.linear import factorise
from lesson_lib._internal.storage import EPS, Floats
from lesson_lib.errors import ConvergenceError
from lesson_lib.mdp import MDP
from lesson_lib.solver import episodic
from lesson_lib.solver.bounds import advantages
from lesson_lib.solver.episodic import with_rewards
from lesson_lib.solver.exact import REFINEMENTS
from lesson_lib.solver.solve import solve

SOLVABLE = 1 - 1e-12  # a discount at which no policy's equations are singular


def values_and_errors(
    chain: MDP, gamma: float, tol: float, progress: bool
) -> tuple[Floats, Floats]:
    """The values of a model with one action, and their errors, which aim to be within `tol`.

    A value is minus infinity where rewards may go on for ever. An error is infinite where float64
    can prove nothing.
    """
    endless = np.zeros(chain.n_states, dtype=bool)
    if gamma == 1:
        idle, endless = episodic.idle_loops(chain).states, episodic.trapped_states(chain)
        # Idling is worth 0, and no other state leads to an endless one, so both may as well stop.
        chain = episodic.with_stop(chain, idle | endless).under(np.where(idle | endless, 1, 0))
    values, errors = _solved(chain, gamma, tol, progress) or _state_by_state(chain, gamma)
    return np.where(endless, -np.inf, values), errors


def _solved(chain: MDP, gamma: float, tol: float, progress: bool) -> tuple[Floats, Floats] | None:
    """The usual case: one bound within `tol` holds for all states."""
    with suppress(ConvergenceError):
        solution = solve(chain, gamma, tol or None, progress=progress)
        if solution.error_bound <= tol:
            return solution.values, np.full(chain.n_states, solution.error_bound)
    return None


def _state_by_state(chain: MDP, gamma: float) -> tuple[Floats, Floats]:
    """A bound for each state, so that one with an enormous episode does not blur the others.

    A state's error is the sum of the residuals along its episode. Any guess at those sums is a
    bound if a backup, with the residuals for rewards, would raise it nowhere that the state leads.
    """
    total = factorise(chain.P, min(gamma, SOLVABLE))
    values: Floats = np.zeros(chain.n_states)
    with np.errstate(all="ignore"):  # an overflow just fails the test below
        for _ in range(REFINEMENTS):
            values = values + total(advantages(chain, values, gamma)[0][:, 0])
        residual, noise = advantages(chain, values, gamma)
        slack = np.abs(residual) + noise + EPS * np.abs(values)[:, None]
        errors = 2 * total(slack[:, 0])
        rise, noise = advantages(with_rewards(chain, slack), errors, gamma)
        holds = (rise + noise)[:, 0] <= 0
    return values, np.where(np.isfinite(episodic.steps_to(chain, ~holds)), np.inf, errors)
