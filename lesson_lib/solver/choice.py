"""`solve`: pick a method to suit the model, and change it if progress is slow."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from lesson_lib._internal.storage import Floats
from lesson_lib.mdp import MDP
from lesson_lib.solver.forecast import Forecast
from lesson_lib.solver.solution import Method, Solution
from lesson_lib.solver.stopping import conclude
from lesson_lib.solver.sweepers import CompiledSweeper, Sweeper, suits_compiling
from lesson_lib.solver.synchronous import synchronous_candidates
from lesson_lib.solver.task import Candidate, Task
from lesson_lib.steps import Step

TRIAL_SWEEPS = 12  # greedy sweeps' worth of work, before judging how quickly states mix
LOW = "All values low, so that good news is used at once"

PLAIN = Method(
    "Modified policy iteration",
    "its vectorised sweeps are cheap and need no compiler, and k adapts to the progress made",
    LOW,
)
MIXED = Method(
    "Compiled modified policy iteration",
    "the model is large and never ends, and its states mix quickly, so the change that they share "
    "can be summed in one jump",
    "All values 0",
)
FROM_THE_END = Method(
    "Compiled in-place sweeps, outwards from where episodes end",
    "the model is large and sparse, and that order carries values a long way in one sweep",
    LOW,
)
FROM_THE_PRIZES = FROM_THE_END._replace(name="Compiled in-place sweeps, outwards from the prizes")
FROM_THE_BEST = Method(
    "Compiled in-place sweeps, outwards from the best state",
    "the model is large and never ends, and a trial of synchronous sweeps found it slow to mix",
    "The trial's values, lowered to lie below the answer",
)
EXACT = Method(
    "Policy iteration",
    "at gamma 1 some states cannot end, so sweeps could prove nothing",
    "A policy that ends, or idles for free",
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
    return conclude(Task.checked(mdp, gamma, tol, progress), _route)


def _route(task: Task) -> tuple[Method, Iterable[Candidate]]:
    if not suits_compiling(task.mdp):
        return _plain(task)
    return _from_the_end(task) if task.mdp.has_endings or task.gamma == 1 else _continuing(task)


def _plain(task: Task) -> tuple[Method, Iterable[Candidate]]:
    """The method for a model that is not compiled, and its candidates."""
    sweeper = Sweeper(task.mdp, task.gamma)
    start = _low_values(task, sweeper.best_rewards(), task.mdp.n_states)
    return PLAIN, synchronous_candidates(task, sweeper, start, Forecast(task.mdp))


def _from_the_end(task: Task) -> tuple[Method, Iterable[Candidate]]:
    """The same for a large model whose episodes can end."""
    from lesson_lib.solver.compiled.kernels import best_rewards
    from lesson_lib.solver.compiled.ordered import Layout, ordered_candidates

    mdp, rewards = task.mdp, best_rewards(task.mdp.R, task.mdp.allowed)
    prizes = np.flatnonzero(rewards > 0)
    few_prizes = 0 < len(prizes) < mdp.n_states / 2
    if task.gamma == 1 or not few_prizes:
        layout = Layout.around(mdp, np.unique(np.flatnonzero(mdp.ends > 0) // mdp.n_actions))
        if task.gamma == 1 and not layout.all_reach:
            return EXACT, []  # some states idle or diverge, which the exact finish sorts out
    if few_prizes:  # most ways of ending may be holes, which are no guide
        layout = Layout.around(mdp, prizes)
    low = _low_values(task, rewards, 4 * layout.depth)
    method = FROM_THE_PRIZES if few_prizes else FROM_THE_END
    return method, ordered_candidates(task, layout, Step(low))


def _continuing(task: Task) -> tuple[Method, Iterable[Candidate]]:
    """The same for one that never ends. A trial of synchronous sweeps decides, and may solve it."""
    from lesson_lib.solver.compiled.ordered import Layout, ordered_candidates

    def mixes_slowly(target: float) -> bool:
        # In-place sweeps cannot jump ahead, but do better than the discount's own rate.
        digits = np.log(max(forecast.residuals[-1] / target, 1)) if target else np.inf
        in_place = forecast.policy_cost * digits / (1 - task.gamma) / 4
        tried = forecast.spent[-1] >= TRIAL_SWEEPS * forecast.greedy_cost
        slow = tried and forecast.remaining(target) > max(in_place, 2 * forecast.spent[-1])
        # A well-mixed model also looks slow while its policy is changing, and no order helps it.
        return slow and not forecast.is_well_mixed(sweeper.policy)

    sweeper, forecast = CompiledSweeper(task.mdp, task.gamma), Forecast(task.mdp)
    zeros = np.zeros(task.mdp.n_states)
    for step, residual in synchronous_candidates(task, sweeper, zeros, forecast, mixes_slowly):
        solved = task.bounds.prove(step.values, residual).bound <= task.aim(step.values)
        if solved or task.sweeps_exhausted(step.values, residual):
            return MIXED, [Candidate(step, residual)]
    layout = Layout.around(task.mdp, np.array([step.values.argmax()]))
    below = step.values - residual / (1 - task.gamma)
    return FROM_THE_BEST, ordered_candidates(task, layout, replace(step, values=below))


def _low_values(task: Task, best_rewards: Floats, longest_episode: int) -> Floats:
    """Values below the answer: what the worst of the best immediate rewards would add up to.

    Near gamma 1 the number of steps is a guess. A wrong one costs sweeps, not accuracy.
    """
    mdp, steps = task.mdp, min(task.bounds.discount_horizon, max(longest_episode, 1000))
    low = np.full(mdp.n_states, best_rewards.min(initial=0.0) * steps)
    if mdp.has_endings:
        free = np.flatnonzero(best_rewards == 0)
        low[free[(mdp.ends[free] == mdp.allowed[free]).all(axis=1)]] = 0  # the terminal states
    return low
