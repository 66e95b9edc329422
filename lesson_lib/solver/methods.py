"""The named methods: each runs its own textbook generator, and returns a proved answer."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from lesson_lib import algorithms
from lesson_lib._internal.arguments import ByState, as_actions, as_count, as_policy, as_values
from lesson_lib._internal.storage import Floats, Integers
from lesson_lib.errors import ModelError
from lesson_lib.mdp import MDP, as_model
from lesson_lib.solver.improving import policy_rounds
from lesson_lib.solver.solution import Method, Solution
from lesson_lib.solver.stopping import candidate, checked_steps, conclude, refuse_overrun
from lesson_lib.solver.task import Candidate, Task
from lesson_lib.steps import Step

MAX_SWEEPS = 1_000_000
ASKED = "as asked"


def policy_evaluation(
    mdp: MDP,
    policy: ByState,
    gamma: float,
    tol: float | None = None,
    *,
    method: str = "synchronous",
    start: ByState | None = None,
    max_sweeps: int = MAX_SWEEPS,
    progress: bool = True,
) -> Solution:
    """The values of a policy, within `tol`.

    Args:
        mdp: The model.
        policy: S actions, or S x A probabilities. By name, it is `{state: action}` or
            `{state: {action: probability}}`, and may leave out the states that have no choice.
        gamma: The discount, from 0 to 1.
        tol: The largest true error to accept in any value. The default is that of `solve`.
        method: "synchronous" or "in-place" sweeps, or "exact" for a linear solve.
        start: The values to sweep from; zeros by default.
        max_sweeps: Raise `ConvergenceError` if this many sweeps are not enough.
        progress: Show a progress bar if the solve takes more than two seconds.

    Raises:
        ModelError: At gamma 1, as for `solve`, but under this policy.

    >>> from lesson_lib import envs
    >>> mdp = envs.gridworld(4, terminals=[(0, 0), (3, 3)])
    >>> policy_evaluation(mdp, mdp.uniform_policy(), gamma=1).values[:4].round(3)
    array([  0., -14., -20., -22.])
    """
    policy = as_policy(policy, as_model(mdp))
    # With the policy as the only action, the optimal values are the policy's.
    task = Task.checked(mdp.under(policy), gamma, tol, progress)
    generators = {
        "synchronous": algorithms.evaluation_steps,
        "in-place": algorithms.in_place_evaluation_steps,
    }
    if method not in (*generators, "exact"):
        raise ValueError(f'method must be "synchronous", "in-place" or "exact", not {method!r}.')
    values, origin = (None, "None needed") if method == "exact" else _starting(mdp, start)
    words = Method(f"{method.capitalize()} policy evaluation", ASKED, origin)
    max_sweeps = as_count(max_sweeps, "max_sweeps")

    def run(task: Task) -> tuple[Method, Iterable[Candidate]]:
        if method == "exact":
            return words, []
        sweeps = generators[method](task.mdp, np.zeros(mdp.n_states), task.gamma, values)
        return words, checked_steps(task, sweeps, max_sweeps)

    try:
        solution = conclude(task, run)
    except ModelError as error:
        raise ModelError(f"This policy has no finite value. {error}") from None
    return replace(solution, policy=policy, rounds=0, mdp=mdp, optimal=False)


def value_iteration(
    mdp: MDP,
    gamma: float,
    tol: float | None = None,
    *,
    start: ByState | None = None,
    max_sweeps: int = MAX_SWEEPS,
    progress: bool = True,
) -> Solution:
    """The optimal values within `tol`, and a policy that earns them, by value iteration.

    The options are those of `policy_evaluation`.

    >>> from lesson_lib import envs
    >>> solution = value_iteration(envs.gridworld(4), gamma=0.9)
    >>> print(f"{solution.values[0]:.3f} after {solution.sweeps} sweeps")
    -4.686 after 7 sweeps
    """
    task = Task.checked(mdp, gamma, tol, progress)
    start, origin = _starting(mdp, start)
    words, max_sweeps = Method("Value iteration", ASKED, origin), as_count(max_sweeps, "max_sweeps")
    steps = algorithms.value_iteration_steps
    return conclude(
        task, lambda t: (words, checked_steps(t, steps(t.mdp, t.gamma, start), max_sweeps))
    )


def modified_policy_iteration(
    mdp: MDP,
    gamma: float,
    k: int,
    tol: float | None = None,
    *,
    start: ByState | None = None,
    max_sweeps: int = MAX_SWEEPS,
    progress: bool = True,
) -> Solution:
    """The optimal values and policy, with `k` sweeps for each greedy step.

    `k = 1` is value iteration. The options are those of `policy_evaluation`.

    >>> from lesson_lib import envs
    >>> solution = modified_policy_iteration(envs.gridworld(4, slip=0.1), gamma=0.99, k=5)
    >>> print(f"{solution.values[0]:.3f}")
    -6.428
    """
    task, k = Task.checked(mdp, gamma, tol, progress), as_count(k, "k")
    max_sweeps = as_count(max_sweeps, "max_sweeps")
    if k > max_sweeps:
        raise ValueError(
            f"k={k:,} exceeds max_sweeps={max_sweeps:,}. Use policy_iteration instead."
        )
    start, origin = _starting(mdp, start)
    steps = algorithms.modified_policy_iteration_steps
    words = Method(f"Modified policy iteration with k = {k}", ASKED, origin)
    return conclude(
        task, lambda t: (words, checked_steps(t, steps(t.mdp, t.gamma, k, start), max_sweeps))
    )


def policy_iteration(
    mdp: MDP,
    gamma: float,
    tol: float | None = None,
    *,
    policy: ByState | None = None,
    max_sweeps: int = MAX_SWEEPS,
    progress: bool = True,
) -> Solution:
    """The optimal values and policy, by exact evaluation and greedy improvement.

    It starts from `policy`, or else from each state's first action. At gamma 1 it starts from a
    policy that ends. Each round makes one sweep; the options are those of `policy_evaluation`,
    but `max_sweeps` does not limit the rounds at gamma 1.

    >>> from lesson_lib import envs
    >>> solution = policy_iteration(envs.jacks_rental(), gamma=0.9, policy=[5] * 441)
    >>> print(f"{solution.values[0]:.2f} after {solution.rounds} rounds")
    421.41 after 5 rounds
    """
    task = replace(Task.checked(mdp, gamma, tol, progress), look_ahead=False)
    first = None if policy is None else as_actions(policy, mdp)
    origin = "Each state's first action" if first is None else "The policy given"
    max_sweeps = as_count(max_sweeps, "max_sweeps")
    if task.gamma == 1:
        origin = "A policy that ends" if first is None else f"{origin}, mended where it cannot end"
    stop = "When a greedy step no longer changed the policy."
    words = Method("Policy iteration", ASKED, origin, stop)
    return conclude(task, lambda task: (words, _stable(task, first, max_sweeps)))


def _stable(task: Task, policy: Integers | None, max_sweeps: int) -> Iterator[Candidate]:
    """The last step of policy iteration, as its one candidate."""
    allowed = task.mdp.allowed
    if policy is not None:  # an action that risks a trap is no longer on offer
        policy = np.where(allowed[np.arange(len(policy)), policy], policy, allowed.argmax(axis=1))
    start = Step(np.zeros(task.mdp.n_states), policy)
    if task.gamma == 1:  # the exact finish is policy iteration, with the care that gamma 1 needs
        yield Candidate(start, np.inf)
        return
    for step in policy_rounds(task, start):
        if step.sweeps > max_sweeps:
            refuse_overrun(step, max_sweeps, task.aim(step.values))
    yield candidate(task, step)


def _starting(mdp: MDP, start: ByState | None) -> tuple[Floats, str]:
    """The values to sweep from, and the report's words for them."""
    origin = "All values 0" if start is None else "The values given"
    return as_values(start, mdp.names, "start"), origin
