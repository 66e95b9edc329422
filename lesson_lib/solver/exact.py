"""The exact finish: a good start, policy iteration, and then a bound on the error.

Sweeps hand over to it when they are too slow or can prove nothing. See docs/solver.md.
"""

from dataclasses import replace

import numpy as np

from lesson_lib.algorithms import exact_values
from lesson_lib.bellman import best_actions
from lesson_lib.solver import episodic
from lesson_lib.solver.bounds import Proof
from lesson_lib.solver.improving import improve, policy_rounds, with_rewards
from lesson_lib.solver.refining import policy_residual, refine
from lesson_lib.solver.task import Task
from lesson_lib.steps import Step

NEARLY_ONE = 1 - 1e-10  # a discount that keeps any policy's equations solvable
TOO_SLOW = 1e9  # expected steps: a start that takes longer is too ill-conditioned to improve on


def finish(task: Task, step: Step) -> tuple[Step, Proof]:
    """Improve `step.policy` until it is optimal. Return the last step and its proof.

    At gamma 1 the model must have no trap and no free profit: see `traps.py`.
    """
    mdp = task.mdp
    if task.gamma < 1:
        return _optimise(task, step, None)

    idle = episodic.idle_loops(mdp)
    if idle.states.any():
        task = replace(task, mdp=episodic.with_stop(mdp, idle.states))
    step, proof = _optimise(task, _ending_start(task, mdp.n_actions, step), idle)
    # The caller's model has no stop action: where it was best, the whole loop idles instead.
    idling = idle.holding(step.actions == mdp.n_actions)
    return replace(step, policy=np.where(idling, idle.inside.argmax(axis=1), step.actions)), proof


def _optimise(task: Task, start: Step, idle: episodic.Loops | None) -> tuple[Step, Proof]:
    """Policy iteration, which stops as soon as the residual proves enough."""
    for step in policy_rounds(task, start):
        proof = task.bounds.prove(step.values, policy_residual(task.mdp, task.gamma, step))
        if proof.bound <= task.aim(step.values):
            return step, proof
    return refine(task, step, proof, idle)


def _ending_start(task: Task, n_real: int, step: Step) -> Step:
    """A policy that ends, and keeps as much as it can of what the sweeps have found."""
    mdp = task.mdp
    # Stopping comes last: news of a better exit would spread through it one state a round.
    real = mdp.allowed & (np.arange(mdp.n_actions) < n_real)
    choices = [real] if mdp.n_actions == n_real else [real, mdp.allowed]
    if step.sweeps:
        choices.insert(0, real & best_actions(mdp, step.values, 1.0))
    for actions in choices:
        step = replace(step, policy=episodic.make_proper(mdp, step.policy, actions))

    clock = with_rewards(mdp, -1.0)
    if exact_values(clock, step.actions, NEARLY_ONE).min() < -TOO_SLOW:
        step = improve(replace(task, mdp=clock, gamma=NEARLY_ONE), step)
        step = replace(step, policy=episodic.make_proper(mdp, step.policy, mdp.allowed))
    return replace(step, solves=step.solves + 1)
