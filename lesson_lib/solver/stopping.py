"""Run an algorithm until its answer is proved, and hand over to the exact finish if it is not."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from lesson_lib._internal.linear import ALWAYS_FACTORISE
from lesson_lib.bellman import greedy
from lesson_lib.errors import ConvergenceError
from lesson_lib.solver.bounds import LONG_GAMMA, Proof, largest
from lesson_lib.solver.exact import finish
from lesson_lib.solver.refining import policy_residual, refine_by_sweeps, rounding_floor
from lesson_lib.solver.solution import Method, Solution
from lesson_lib.solver.task import Candidate, Task
from lesson_lib.solver.traps import find_traps, without_traps
from lesson_lib.steps import Step

PATIENCE = 5000  # sweeps, where gamma is too near 1 to promise that more would ever be enough


@contextmanager
def refusing_overflow() -> Iterator[None]:
    """Turn values too large for float64 into an error, not an answer of inf or NaN."""
    try:
        with np.errstate(over="raise", invalid="raise"):
            yield
    except FloatingPointError:
        raise ConvergenceError("The values overflow float64. Scale the rewards down.") from None


def conclude(task: Task, run: Callable[[Task], tuple[Method, Iterable[Candidate]]]) -> Solution:
    """The first candidate that is provably close enough, or else the exact finish from the last."""
    with task.progress, refusing_overflow():
        mdp, trapped = task.mdp, find_traps(task)
        if trapped.any():
            task = replace(task, mdp=without_traps(mdp, trapped))
        method, candidates = run(task)
        step, proof = _first_proved(task, candidates)
        exactly = proof is None
        if proof is None:
            step, proof = finish(task, step)
    if not proof.bound <= task.limit(step.values):
        raise _out_of_reach(task, step, proof)
    return Solution(
        np.where(trapped, -np.inf, step.values + 0.0),  # -0.0 + 0.0 is 0.0
        step.actions.astype(np.intp),
        proof.bound,
        *(step.rounds, step.sweeps, step.backups, step.solves),
        finished_exactly=exactly,
        mdp=mdp,
        gamma=task.gamma,
        tol=max(task.aim(step.values), proof.bound),
        method=method,
        argument=proof.argument,
    )


def _first_proved(task: Task, candidates: Iterable[Candidate]) -> tuple[Step, Proof | None]:
    """A step that needs no linear solve, with its proof, or else the last step."""
    step, residual = Step(np.zeros(task.mdp.n_states)), np.inf
    for step, residual in candidates:
        proof = task.bounds.prove(step.values, residual)
        if proof.bound <= task.aim(step.values):
            return step, proof
    if task.mdp.n_states <= ALWAYS_FACTORISE or not task.sweeps_exhausted(step.values, residual):
        return step, None
    # Only rounding is in the way, and a model of this size may be slow to factorise.
    if rounding_floor(task.mdp, step.values) > task.aim(step.values):
        return step, proof if proof.bound <= task.limit(step.values) else None
    refined = refine_by_sweeps(task, step) if task.gamma < 1 else None
    return refined or (step, None)


def _out_of_reach(task: Task, step: Step, proof: Proof) -> ConvergenceError:
    goal, cure = "a millionth of the largest value", "a smaller gamma, or a larger tol"
    if task.tol:
        goal, cure = f"tol={task.tol:g}", "a larger tol, smaller rewards or a smaller gamma"
    return ConvergenceError(
        f"float64 cannot reach {goal} here. The values are as large as {largest(step.values):.3g}, "
        f"and rounding leaves an error of up to {proof.bound:.1g}. Use {cure}."
    )


def candidate(task: Task, step: Step) -> Candidate:
    """The step with a greedy policy, and the residual measured."""
    step = replace(step, policy=greedy(task.mdp, step.values, task.gamma, step.policy))
    return Candidate(step, policy_residual(task.mdp, task.gamma, step))


def checked_steps(task: Task, steps: Iterator[Step], max_sweeps: int) -> Iterator[Candidate]:
    """Candidates from an endless generator: the steps whose change is small enough to check.

    They end when more sweeps are no use: rounding has taken over, or nothing can be proved.
    """
    gamma, bounds = task.gamma, task.bounds
    patience = np.inf if gamma <= LONG_GAMMA else PATIENCE
    # The textbook rule, gamma * change / (1 - gamma) <= tol, says when to look first.
    share = (1 - gamma) / max(gamma, 1e-300) if gamma <= LONG_GAMMA else 1.0
    before, lowest, lowest_at, first_rounding = np.inf, np.inf, 0, 0.0
    for step in steps:
        aim, rounding = task.aim(step.values), bounds.rounding(step.values)
        stalled = before <= step.change <= rounding or step.change == 0
        if step.sweeps == 0:
            first_rounding = rounding
        elif step.change < lowest:
            lowest, lowest_at = step.change, step.sweeps
        elif (step.sweeps - lowest_at) * (1 - gamma) > 2:
            # On a periodic chain rounding builds up, and holds the change this much higher.
            stalled |= step.change * (1 - gamma) <= 2 * rounding
        # Values that fade from the start towards 0 never come within a share of their own size.
        faded = largest(step.values) < first_rounding
        last = stalled or faded or step.sweeps >= patience
        if step.change <= share * aim or last:
            checked = candidate(task, step)
            yield checked
            bound = bounds.prove(step.values, checked.residual).bound
            if last or bound == np.inf:
                return
            share = step.change / max(bound, aim / 0.9)
        refuse_overrun(step, max_sweeps, aim)
        task.progress.shrinking(step.change, share * aim, step.sweeps)
        before = step.change


def refuse_overrun(step: Step, max_sweeps: int, tol: float) -> None:
    """Raise once the sweeps have run out."""
    if step.sweeps >= max_sweeps:
        raise ConvergenceError(
            f"The error is not yet provably within tol={tol:.3g} after {step.sweeps:,} sweeps; "
            f"the last change was {step.change:.3g}. Raise max_sweeps or tol, or use `solve`."
        )
