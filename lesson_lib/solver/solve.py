"""`solve`, from top to bottom. The named methods share `conclude`, and bring their own sweeps."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import count

import numpy as np

from lesson_lib._internal import linear
from lesson_lib._internal.storage import EPS, Floats
from lesson_lib.bellman import TIE
from lesson_lib.errors import ConvergenceError
from lesson_lib.mdp import MDP
from lesson_lib.solver.bounds import Argument, Proof, advantages, largest
from lesson_lib.solver.episodic import steps_to, with_rewards
from lesson_lib.solver.exact import finish
from lesson_lib.solver.forecast import Forecast
from lesson_lib.solver.solution import Method, Solution
from lesson_lib.solver.sweepers import Sweeper, suits_compiling, sweeper_for
from lesson_lib.solver.task import Task
from lesson_lib.solver.traps import find_traps, without_traps
from lesson_lib.steps import Step

Candidate = tuple[Step, float]  # values with a greedy policy, and their residual

PATIENCE = 5000  # greedy sweeps, where nothing promises that more would soon be enough
ROUND = 14  # policy sweeps: longer rounds slow the spread of a better policy across a large model
MOST_SOLVES = 25  # a policy that needs more is crawling, and the exact finish looks further ahead
TRIAL = 12  # policy sweeps for each action
TILT = 1e-7  # of the range of the values: far above rounding, and soon swept away

ADAPTIVE = Method(
    "Modified policy iteration",
    "k adapts to the progress made, and a linear solve replaces the sweeps where they are slow",
    "All values low, so that good news is used at once",
)


def solve(mdp: MDP, gamma: float, tol: float | None = None, *, progress: bool = True) -> Solution:
    """The optimal values and a policy that earns them, by a method to suit the model.

    Args:
        mdp: The model.
        gamma: The discount, from 0 to 1. At 1 a value is the expected total reward, and is
            minus infinity where every policy risks paying for ever.
        tol: The largest true error to accept in any value. By default the aim is 1e-6, or a
            millionth of the largest value if that is less. Where float64 cannot prove the
            default, the answer comes with a larger `error_bound`.
        progress: Show a progress bar if the solve takes more than two seconds.

    Raises:
        ModelError: At gamma 1, some value is plus infinity or undefined, or every start is worth
            minus infinity.
        ConvergenceError: float64 cannot reach `tol` or, by default, a millionth of the largest
            value.

    >>> from lesson_lib import envs
    >>> solution = solve(envs.gridworld(4, slip=0.1), gamma=0.99)
    >>> print(f"{solution.values[0]:.3f}", solution.error_bound <= 1e-6)
    -6.428 True
    """
    return conclude(Task.checked(mdp, gamma, tol, progress), ADAPTIVE, iterate)


def conclude(task: Task, method: Method, sweep: Callable[[Task], Candidate]) -> Solution:
    """Set any traps aside, sweep, and prove the result. If that fails, finish exactly."""
    with task.progress, refusing_overflow():
        mdp, trapped = task.mdp, find_traps(task)
        if trapped.any():
            task = replace(task, mdp=without_traps(mdp, trapped))
        step, residual = sweep(task)
        proof = task.bounds.prove(step.values, residual)
        enough = task.aim(step.values)
        large = mdp.n_states > linear.ALWAYS_FACTORISE
        if proof.bound > enough and large and task.sweeps_exhausted(step.values, residual):
            # Only rounding is in the way, and the exact finish would be slow.
            if 2 * (mdp.n_successors + 4) * EPS * largest(step.values) > enough:
                enough = task.limit(step.values)  # nothing could prove the aim of such values
            elif task.gamma < 1:
                step, proof = _corrected(task, step) or (step, proof)
        exactly = not proof.bound <= enough
        if exactly:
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


def iterate(task: Task, start: Floats | None = None) -> Candidate:
    """Modified policy iteration, until the residual proves enough or sweeps are no more use."""
    mdp, gamma, sweeper = task.mdp, task.gamma, sweeper_for(task.mdp, task.gamma)
    values = _low_values(task, sweeper.best_rewards) if start is None else start
    # With no endings, adding c to every value adds gamma * c to every backup. So the part of the
    # change that all states share, which is the slowest to fade, can be summed in closed form.
    ahead = gamma / (1 - gamma) if gamma < 1 and not mdp.has_endings else 0.0
    # In-place sweeps lose that jump, and cannot skip actions. So where there is a jump to lose,
    # they wait until following policies has proved to be the main cost.
    trial = (TRIAL * mdp.n_actions if ahead else 0) if suits_compiling(mdp) else np.inf
    forecast, sweeps, left = Forecast(sweeper), 0, 0.0  # `left` is the spread after evaluation
    for rounds in count(1):
        if min(sweeps, forecast.needed / 4) >= trial:
            step, trial = _swept_in_place(task, values - left * ahead, sweeper.best_rewards), np.inf
            values, sweeps = step.values, sweeps + step.sweeps
            sweeper.backups += step.backups

        before, best, sweeps = sweeper.backups, sweeper.greedy(values), sweeps + 1
        residual, spread, shift = _split(best - values, ahead)
        best = best + shift if shift else best
        target = task.target(best)
        if rounds == PATIENCE or (residual <= target and task.is_done(values, residual)):
            break
        task.refuse_overrun(sweeps, residual, values)
        task.progress.shrinking(residual, target, sweeps)
        forecast.record(sweeps, spread, target)

        settled = spread <= 2 * left  # the greedy sweep found little that evaluation had not
        if forecast.favours_solving(sweeps, solves_needed=2 if settled and gamma < 1 else 8):
            if gamma == 1 or forecast.solves == MOST_SOLVES:
                break  # at gamma 1 the policy may never end, which the exact finish sorts out
            values, left = forecast.solve(otherwise=best), 0.0
        elif spread > target / 2:
            # Early policies will not last, so evaluating them closely is wasted.
            goal = max(spread / 4 ** min(rounds, 6), target / 2)
            # The more that a greedy sweep costs, the rarer it should be.
            cost = (sweeper.backups - before + mdp.R.size // 4) // mdp.n_states
            longest = max(ROUND, cost) + (sweeps // 32 if settled else 0)
            values = _tilted(mdp, best) if rounds == 2 else best
            values, made, left = _evaluate(sweeper, values, ahead, goal, longest)
            sweeps += made
        else:
            values = best
    work = rounds, sweeps, sweeper.backups, forecast.solves
    return Step(values, sweeper.policy(), np.inf, *work), residual


def _low_values(task: Task, best_rewards: Floats) -> Floats:
    """Values below the answer: what the worst of the best immediate rewards would add up to.

    Near gamma 1 the number of steps is a guess. A wrong one costs sweeps, not accuracy.
    """
    mdp, steps = task.mdp, min(task.bounds.discount_horizon, max(task.mdp.n_states, 1000))
    low = np.full(mdp.n_states, best_rewards.min(initial=0.0) * steps)
    if mdp.has_endings:
        free = np.flatnonzero(best_rewards == 0)
        low[free[(mdp.ends[free] == mdp.allowed[free]).all(axis=1)]] = 0  # the terminal states
    return low


def _swept_in_place(task: Task, values: Floats, best_rewards: Floats) -> Step:
    """In-place sweeps, outwards from a few prizes, or else from the end or the best state."""
    from lesson_lib.solver.compiled.ordered import swept_outwards

    mdp, goals = task.mdp, np.flatnonzero(best_rewards > 0)
    if not mdp.has_endings:
        goals = np.array([values.argmax()])
    elif not 0 < len(goals) < mdp.n_states / 2:  # with prizes, most endings may be mere holes
        goals = np.unique(np.flatnonzero(mdp.ends > 0) // mdp.n_actions)
    return swept_outwards(task, values, goals)


def _tilted(mdp: MDP, values: Floats) -> Floats:
    """The values with any plateau sloping very slightly up towards the better states.

    Far from any reward all actions tie, and the first of them may lead away from it. News of
    the reward would then spread by one state a round, however many sweeps each round made.
    """
    level, noise = np.median(values[:: 1 + len(values) // 1000]), TIE * largest(values)
    flat, higher = np.abs(values - level) <= noise, values > level + noise
    if mdp.n_actions == 1 or flat.mean() < 0.25 or not higher.any():
        return values
    steps = steps_to(mdp, higher)
    flat &= steps < np.inf
    nearness = np.where(flat, 1 - steps / (1 + steps.max(where=flat, initial=0)), 0)
    return values + TILT * (values.max() - level) * nearness


def _evaluate(
    sweeper: Sweeper, values: Floats, ahead: float, goal: float, longest: int
) -> tuple[Floats, int, float]:
    """Sweep until the spread is down to `goal`. Return the values, the sweeps and that spread."""
    sweeps, check_at = 0, 2
    while True:
        before, values, sweeps = values, sweeper.follow(values), sweeps + 1
        if sweeps in (check_at, longest):  # measuring costs as much as sweeping
            _, spread, shift = _split(values - before, ahead)
            if spread <= goal or sweeps == longest:
                return values + shift if shift else values, sweeps, spread
            check_at += min(check_at, 16)


def _split(change: Floats, ahead: float) -> tuple[float, float, float]:
    """The sizes of a change and of its unshared part, and the sum of the shared parts to come."""
    low, high = change.min(), change.max()
    size = float(max(high, -low))
    if not size < np.inf:
        raise FloatingPointError  # compiled and sparse code overflow silently
    if not ahead:
        return size, size, 0.0
    return size, float((high - low) / 2), float(ahead * (low + high) / 2)


def _corrected(task: Task, step: Step) -> tuple[Step, Proof] | None:
    """Values whose rounding has been corrected, for gamma below 1. None if they miss the aim.

    Sweeps stall at the rounding of large values, but can go on in the model of advantages, whose
    optimum is the error in those values.
    """
    mdp, aim = task.mdp, task.aim(step.values)
    advantage, noise = advantages(mdp, step.values, task.gamma)
    inner = replace(task, mdp=with_rewards(mdp, advantage + noise), tol=aim / 4)
    error, residual = iterate(inner, np.zeros(mdp.n_states))
    # The rewards were rounded up, so the policy may earn less by twice the noise a step.
    shortfall = 2 * float(noise[np.arange(mdp.n_states), error.actions].max())
    bound = shortfall * task.bounds.discount_horizon + EPS * largest(step.values)
    bound += inner.bounds.prove(error.values, residual).bound
    work = {name: getattr(error, name) for name in ("rounds", "sweeps", "backups", "solves")}
    corrected = step.then(step.values + error.values, error.policy, **work)
    return (corrected, Proof(bound, Argument.CONTRACTION)) if bound <= aim else None


def _out_of_reach(task: Task, step: Step, proof: Proof) -> ConvergenceError:
    goal, cure = "a millionth of the largest value", "a smaller gamma, or a larger tol"
    if task.tol:
        goal, cure = f"tol={task.tol:g}", "a larger tol, smaller rewards or a smaller gamma"
    return ConvergenceError(
        f"float64 cannot reach {goal} here. The values are as large as {largest(step.values):.3g}, "
        f"and rounding leaves an error of up to {proof.bound:.1g}. Use {cure}."
    )


@contextmanager
def refusing_overflow() -> Iterator[None]:
    """Turn values too large for float64 into an error, not an answer of inf or NaN."""
    try:
        with np.errstate(over="raise", invalid="raise"):
            yield
    except FloatingPointError:
        raise ConvergenceError("The values overflow float64. Scale the rewards down.") from None
