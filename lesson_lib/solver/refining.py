"""Enclose the error in a stable policy's values, and correct them if it is too large."""

from dataclasses import replace

import numpy as np

from lesson_lib._internal.storage import EPS, Flags, Floats, entries, row_lengths, row_sums
from lesson_lib.algorithms import exact_values
from lesson_lib.bellman import TIE, action_values, best_actions
from lesson_lib.mdp import MDP
from lesson_lib.solver import episodic
from lesson_lib.solver.bounds import Argument, Proof, largest
from lesson_lib.solver.forecast import Forecast
from lesson_lib.solver.improving import improve, with_rewards
from lesson_lib.solver.sweepers import Sweeper
from lesson_lib.solver.synchronous import synchronous_candidates
from lesson_lib.solver.task import Task
from lesson_lib.steps import Step

REFINEMENTS = 4
NEGLIGIBLE = 1e-9  # of the largest value: what a solve's rounding might make of a 0


def refine(task: Task, step: Step, proof: Proof, idle: episodic.Loops | None) -> tuple[Step, Proof]:
    """Correct a stable policy's values until they meet the aim, or return the closest found.

    With advantages for rewards, every policy's value is its old value minus `step.values`. So
    solving that model gives the error itself, and to full relative precision, since it is small.
    """
    mdp, gamma, closest, before = task.mdp, task.gamma, step, np.inf
    for _ in range(REFINEMENTS):
        values = step.values if idle is None else _levelled(step.values, idle)
        advantage, noise = advantages(mdp, values, gamma)
        generous, swing = advantage + noise, 0.0
        if gamma == 1:
            cycling = _cancelling_cycles(mdp, values, task.aim(values))
            generous[cycling] = 0
            # What staying might add.
            swing = -float(values.min(where=cycling.any(axis=1), initial=0))
        above = improve(replace(task, mdp=with_rewards(mdp, generous)), step)
        below = exact_values(with_rewards(mdp, advantage - noise), step.actions, gamma)
        duration = task.bounds.discount_horizon
        if TIE * duration > 1e-3:  # too long to stand in for the policy's own
            duration = largest(exact_values(with_rewards(mdp, 1.0), above.actions, gamma))
        error = max(largest(above.values), largest(below)) + swing
        # The error is itself computed with rounding: allow for that, and then as much again.
        bound = error * (2 + 4 * TIE * duration) + EPS * largest(values)
        if bound < proof.bound:
            closest = replace(step, values=values)
            proof = Proof(bound, Argument.SUMMED_RESIDUALS)
        step = above.then(values + above.values, above.policy, solves=2)
        if proof.bound <= task.aim(closest.values) or 0.9 * before < bound < 1.1 * before:
            break  # done, or down to rounding
        before = bound
    return step.then(closest.values, closest.policy), proof


def refine_by_sweeps(task: Task, step: Step) -> tuple[Step, Proof] | None:
    """The same correction with no linear solve, for gamma below 1. None if it misses the aim.

    Sweeps stall at the rounding of large values, but can go on in the model of advantages.
    """
    mdp, horizon, aim = task.mdp, task.bounds.discount_horizon, task.aim(step.values)
    advantage, noise = advantages(mdp, step.values, task.gamma)
    inner = replace(task, mdp=with_rewards(mdp, advantage + noise), tol=aim / 4)
    sweeper, states = Sweeper(inner.mdp, task.gamma), np.arange(mdp.n_states)
    zeros = np.zeros(mdp.n_states)
    for error, residual in synchronous_candidates(inner, sweeper, zeros, Forecast(inner.mdp)):
        # The rewards were rounded up, so the policy may earn less by twice the noise a step.
        bound = 2 * horizon * float(noise[states, error.actions].max()) + EPS * largest(step.values)
        if bound > 0.75 * aim:
            return None
        bound += inner.bounds.prove(error.values, residual).bound
        if bound <= aim:
            work = {"rounds": error.rounds, "sweeps": error.sweeps, "backups": error.backups}
            corrected = step.then(step.values + error.values, error.policy, **work)
            return corrected, Proof(bound, Argument.CONTRACTION)
    return None


def rounding_floor(mdp: MDP, values: Floats) -> float:
    """About the least error that `refine` can prove for values of this size."""
    return 2 * (mdp.n_successors + 4) * EPS * largest(values)


def policy_residual(mdp: MDP, gamma: float, step: Step) -> float:
    """The most that a backup would change a value, by the best action or by the step's own."""
    gain = action_values(mdp, step.values, gamma) - step.values[:, None]
    return float(max(gain.max(), -gain[np.arange(mdp.n_states), step.actions].min()))


def _levelled(values: Floats, idle: episodic.Loops) -> Floats:
    """States that reach one another for free have one value; make that so to the last digit."""
    level = np.full(len(values), -np.inf)
    np.maximum.at(level, idle.label, values)
    return level[idle.label]


def advantages(mdp: MDP, values: Floats, gamma: float) -> tuple[Floats, Floats]:
    """q(s, a) - v(s), and a bound on its rounding.

    Summing differences between values keeps the digits that large values would swamp.
    """
    row, successor, p = entries(mdp.P)
    terms = values.take(successor)
    terms -= values.repeat(row_lengths(mdp.P).reshape(mdp.R.shape).sum(axis=1))
    terms *= p
    drift = gamma * row_sums(row, terms, mdp.R.shape)
    size = gamma * row_sums(row, np.abs(terms, out=terms), mdp.R.shape)
    leak = (1 - gamma + gamma * mdp.ends) * values[:, None]
    noise = (mdp.n_successors + 4) * EPS * (np.abs(mdp.R) + size + np.abs(leak))
    return mdp.R + drift - leak, noise


def _cancelling_cycles(mdp: MDP, values: Floats, tol: float) -> Flags:
    """The best actions that form cycles of gains and losses which cancel.

    Staying on one has collected v(start) - v(now) at any moment. That never beats v(start) unless
    some value on the cycle is negative, and then the total swings above it and has no limit.
    """
    if not (mdp.R[mdp.ends == 0] > 0).any():
        return np.zeros_like(mdp.allowed)
    tied = episodic.loops(mdp, best_actions(mdp, values, 1.0))
    mixed = tied.holding(np.any(tied.inside & (mdp.R > 0), axis=1))
    swinging = mixed & (values < -min(tol, NEGLIGIBLE * np.abs(values).max()))
    if swinging.any():
        raise episodic.undefined_value_error(mdp.names.state(swinging.argmax()))
    return tied.inside & mixed[:, None]
