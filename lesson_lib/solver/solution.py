"""What every solver returns."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from typing import Any, NamedTuple

import numpy as np

from lesson_lib import bellman
from lesson_lib._internal.storage import Flags, Floats, Integers
from lesson_lib.mdp import MDP
from lesson_lib.solver import tabulating
from lesson_lib.solver.bounds import Argument, value_iteration_limit
from lesson_lib.solver.episodic import risking
from lesson_lib.solver.report_format import counted, labelled


class Method(NamedTuple):
    """A method, in words for the report."""

    name: str
    why: str
    start: str
    stop: str = "When the bound on the true error, not the last change, was within {tol}."


@dataclass(frozen=True, eq=False)
class Solution:
    """Values, a policy that earns them, a proved bound on their error, and the work done.

    A notebook shows it as its `table`.

    Attributes:
        values: The value of each state. At gamma 1 it is minus infinity where paying for ever
            is a risk that cannot be avoided.
        policy: An action for each state; from `policy_evaluation`, the policy that was evaluated.
        error_bound: No value is further than this from the truth, or from what `policy` earns.
        rounds: Greedy steps over all states.
        sweeps: Passes over all states. The last check on a named method's answer is not counted.
        backups: Action values computed in those sweeps.
        solves: Linear systems solved.
        finished_exactly: Whether exact evaluation and improvement produced the answer.

    >>> from lesson_lib import envs, solve
    >>> solution = solve(envs.gridworld(2), gamma=1)
    >>> solution.action_values[0]
    array([-3., -2., -2., -3.])
    >>> solution.optimal_actions[0]
    array([False,  True,  True, False])
    """

    values: Floats
    policy: Integers | Floats
    error_bound: float
    rounds: int
    sweeps: int
    backups: int
    solves: int
    finished_exactly: bool
    mdp: MDP = field(repr=False)
    gamma: float = field(repr=False)
    tol: float = field(repr=False)
    method: Method = field(repr=False)
    argument: Argument = field(repr=False)
    optimal: bool = field(default=True, repr=False)

    def value(self, state: Any) -> float:
        """The value of the state that has this name."""
        return self.values.item(self.mdp.index(state))

    def action(self, state: Any) -> Any:
        """The name of the policy's action in this state; None if the state offers no action."""
        s = self.mdp.index(state)
        choices = np.flatnonzero(self.policy[s]) if self.policy.ndim == 2 else [self.policy[s]]
        if len(choices) > 1:
            raise ValueError(
                f"In state {self.mdp.names.state(s)} this policy picks its action at random. "
                f"The probabilities are in .policy[{s}]."
            )
        return self.mdp.names.action(s, choices[0])

    @cached_property
    def action_values(self) -> Floats:
        """q[s, a], within `error_bound` of the truth; minus infinity where a is not allowed."""
        return bellman.action_values(*self._finite, self.gamma)

    @cached_property
    def optimal_actions(self) -> Flags:
        """`optimal_actions[s, a]` is True for every action that the error bound cannot rule out.

        At gamma 1, a policy made of these actions is optimal only if it does not idle for ever.
        """
        if not self.optimal:
            raise ValueError(
                "These are one policy's values, which do not say what is optimal. "
                "Use `solve`, or `policy_improvement` for the greedy actions."
            )
        slack = 2 * self.gamma * self.error_bound
        return bellman.best_actions(*self._finite, self.gamma, slack) & self.mdp.allowed

    @cached_property
    def _finite(self) -> tuple[MDP, Floats]:
        """The model without the actions that are worth minus infinity, and values to suit it."""
        mdp, trapped = self.mdp, np.isinf(self.values)
        if trapped.any():
            mdp = replace(mdp, allowed=mdp.allowed & ~risking(mdp, trapped))
        return mdp, np.where(trapped, 0.0, self.values)

    def table(
        self, states: Iterable[Any] | None = None, *, rows: int = 20, digits: int | None = None
    ) -> Any:
        """A picture of each state's action and value, and its margin over the next best action.

        Args:
            states: A list of the states to show; by default, all of them.
            rows: The most rows to show.
            digits: Decimal places. By default they suit the size of the values.

        >>> from lesson_lib import envs, solve
        >>> solve(envs.gridworld(2), gamma=1).table([0, 1])
        state  action   value  next best  margin
            0       1  -2.000          2     tie
            1       2  -1.000          0   1.000
        """
        return tabulating.picture(self, states, rows, digits)

    def _repr_html_(self) -> str:
        return self.table()._repr_html_()

    def to_pandas(self) -> Any:
        """A DataFrame with a row for each state. This needs pandas, which you install yourself.

        Its columns are `state`, `action` and `value`; `ties`, the other actions that are as good;
        `next_best`, the best of the other actions; and `margin`, what taking that one once would
        lose. The parts of a tuple or dataclass follow, as `state_0`, `state_1` or `state_<field>`.
        A solution from `policy_evaluation` has no ties, next best or margin.
        """
        return tabulating.data_frame(*tabulating.records(self))

    def to_csv(self, path: str | PathLike[str] | None = None) -> str | None:
        """Write the columns of `to_pandas` to a UTF-8 file or, with no path, return the text.

        A name that a spreadsheet would take for a formula gets an apostrophe in front.
        """
        return tabulating.to_csv(*tabulating.records(self), path)

    def report(self) -> str:
        """How the answer was found and verified, and how to use it, in a few lines."""
        # The bound's own digits are mostly rounding, so the report rounds it up to a power of ten.
        bound = max(self.error_bound, self.tol / 500)
        if bound > 0:
            bound = 10 ** np.ceil(np.log10(bound))
        if self.error_bound < float(f"{self.tol:g}") <= self.tol:
            bound = min(bound, self.tol)
        size = f"{counted(self.mdp.n_states, 'state')}, {counted(self.mdp.n_actions, 'action')}"
        size += f", gamma {self.gamma:.15g}"
        if trapped := int(np.isinf(self.values).sum()):
            size += f". The value is minus infinity in {counted(trapped, 'state')}"
        truth = "the optimum and of what the policy earns" if self.optimal else "the policy's value"
        return labelled(
            {
                "Problem": f"{size}.",
                "Method": f"{self.method.name}: {self.method.why}.",
                "Start": f"{self.method.start}.",
                "Stop": self._stop(),
                "Work": self._work(),
                "Verified": f"Every value is within {bound:g} of {truth}. {self._proof()}",
                "Baseline": "Compare a learner's estimates with .values or .action_values. "
                "audit(mdp, gamma, policy=...) or audit(mdp, gamma, q=...) says what its choices "
                "lose, and in which states.",
            }
        )

    @property
    def _solved(self) -> MDP:
        return self.mdp if self.optimal else self.mdp.under(self.policy)

    def _stop(self) -> str:
        if self.finished_exactly and not self.optimal:
            return "Finished with an exact solve of the policy's equations."
        if self.finished_exactly:
            return "Finished with exact evaluation and improvement, when no action could gain."
        return self.method.stop.format(tol=f"{self.tol:.2g}")

    def _work(self) -> str:
        work = f"{counted(self.sweeps, 'sweep')} ({counted(self.backups, 'backup')})"
        if self.solves:
            work += f" and {counted(self.solves, 'linear solve')}"
        if self.gamma == 1:
            return f"{work}. At gamma 1 theory sets no limit from the discount."
        limit = value_iteration_limit(self._solved, self.gamma, self.tol)
        return f"{work}. Theory allows plain iteration from zero {counted(limit, 'sweep')}."

    def _proof(self) -> str:
        if self.gamma < 1 and self.argument != Argument.STEP_COSTS:
            return (
                "The backup is a contraction, so the Bellman residuals, with rounding allowed for, "
                "bound the error."
            )
        opening = "So near gamma 1 the contraction proves little."
        if self.gamma == 1:
            opening = "At gamma 1 the contraction guarantee is gone."
        if self.argument == Argument.STEP_COSTS:
            return (
                f"{opening} Instead, every step that cannot end the episode costs something, so "
                "the values limit the expected episode, and the residual times that length bounds "
                "the error."
            )
        return (
            f"{opening} Instead, the policy ends or idles for free, no cycle makes a profit, and "
            "the residuals were added up over its expected episode."
        )
