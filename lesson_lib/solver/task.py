"""A problem to solve: the model, the discount, and how small the error must be."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from lesson_lib._internal.arguments import as_count, as_fraction, as_tolerance
from lesson_lib._internal.storage import Floats
from lesson_lib.errors import ConvergenceError
from lesson_lib.mdp import MDP, as_model
from lesson_lib.solver.bounds import Bounds, largest
from lesson_lib.solver.progress import Progress

DEFAULT_TOL = 1e-6


@dataclass(frozen=True)
class Task:
    """A problem whose arguments have been checked. `tol` is None if the caller gave none."""

    mdp: MDP
    gamma: float
    tol: float | None
    progress: Progress
    max_sweeps: float = np.inf
    look_ahead: bool = True  # whether policy iteration may sweep between its solves

    @classmethod
    def checked(
        cls, mdp: Any, gamma: Any, tol: Any, progress: bool, max_sweeps: Any = np.inf
    ) -> "Task":
        """Check the arguments that every solver takes."""
        gamma, tol = as_fraction(gamma, "gamma"), None if tol is None else as_tolerance(tol)
        most = max_sweeps if max_sweeps is np.inf else as_count(max_sweeps, "max_sweeps")
        return cls(as_model(mdp), gamma, tol, Progress(progress), most)

    @cached_property
    def bounds(self) -> Bounds:
        """The error bounds for this model and discount."""
        return Bounds(self.mdp, self.gamma)

    def aim(self, values: Floats) -> float:
        """The error at which to stop, for an answer like these values."""
        return self.tol or min(DEFAULT_TOL, self.limit(values))

    def limit(self, values: Floats) -> float:
        """The largest error to return when float64 cannot prove the aim."""
        # The true values may be a little smaller than these, by the error itself.
        return self.tol or DEFAULT_TOL * largest(values) / (1 + DEFAULT_TOL)

    def target(self, values: Floats) -> float:
        """The residual at which to check values like these: enough for the aim, or rounding."""
        horizon = self.bounds.horizon(values)
        enough = self.aim(values) / (max(horizon, 1) if horizon < np.inf else 1)
        return max(enough, self.bounds.rounding(values))

    def sweeps_exhausted(self, values: Floats, residual: float) -> bool:
        """Whether more sweeps cannot help: they have met rounding, or could prove nothing."""
        aim = self.aim(values)
        unprovable = residual <= aim < self.bounds.prove(values, 0.0).bound
        return unprovable or residual <= self.bounds.rounding(values)

    def is_done(self, values: Floats, residual: float) -> bool:
        """Whether the residual proves enough, or never will."""
        proved = self.bounds.prove(values, residual).bound <= self.aim(values)
        return proved or self.sweeps_exhausted(values, residual)

    def refuse_overrun(self, sweeps: int, change: float, values: Floats) -> None:
        """Raise once the sweeps have run out."""
        if sweeps >= self.max_sweeps:
            raise ConvergenceError(
                f"The error is not yet provably within tol={self.aim(values):.3g} after "
                f"{sweeps:,} sweeps; the last change was {change:.3g}. Raise max_sweeps or tol, "
                "or use `solve`."
            )
