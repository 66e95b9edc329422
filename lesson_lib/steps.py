"""What an algorithm yields, and how to take some of its steps."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from lesson_lib._internal.storage import Floats, Integers
from lesson_lib.errors import ConvergenceError


@dataclass(frozen=True, eq=False)
class Step:
    """Where an algorithm stands, and the work that it has done so far.

    Attributes:
        values: The current estimate for each state.
        policy: The policy last evaluated, in the algorithms that keep one.
        change: The largest change in any value since the step before; infinite at the start.
        rounds: Greedy steps over all states.
        sweeps: Passes over all states, greedy or not.
        backups: Lookaheads made. A greedy sweep costs one for each state-action pair,
            and an evaluation sweep one for each state.
        solves: Linear systems solved. Their cost is in neither `sweeps` nor `backups`.
        updated: The states that this step updated, in order, where the algorithm chose them.
    """

    values: Floats
    policy: Integers | None = None
    change: float = np.inf
    rounds: int = 0
    sweeps: int = 0
    backups: int = 0
    solves: int = 0
    updated: Sequence[int] = ()

    def __post_init__(self) -> None:
        self.values.setflags(write=False)
        if self.policy is not None:
            self.policy.setflags(write=False)

    @property
    def actions(self) -> Integers:
        """`policy`, for callers that cannot do without one."""
        if self.policy is None:
            raise ValueError("This step has no policy. Take `greedy` of its values to get one.")
        return self.policy

    def then(
        self,
        values: Floats,
        policy: Integers | None = None,
        *,
        rounds: int = 0,
        sweeps: int = 0,
        backups: int = 0,
        solves: int = 0,
        updated: Sequence[int] = (),
    ) -> "Step":
        """The next step: new values, with the work that they took added to the counts."""
        change = float(np.abs(values - self.values).max())
        work = self.rounds + rounds, self.sweeps + sweeps, self.backups + backups
        return Step(values, policy, change, *work, self.solves + solves, updated)


def take(steps: Iterable[Step], n: int) -> list[Step]:
    """The first n steps, or all of them if there are fewer."""
    return list(islice(steps, n))


def until(steps: Iterable[Step], theta: float, limit: int = 100_000) -> Iterator[Step]:
    """The steps up to the first whose change is below `theta`: the textbook's stopping rule."""
    for count, step in enumerate(steps):
        yield step
        if step.change < theta:
            return
        if count == limit:
            raise ConvergenceError(
                f"After {limit:,} steps the change is still {step.change:.3g}, not below {theta:g}."
            )
