"""True values, for the optimum and for a policy, with the reason wherever one is not finite."""

from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from dp_course.hosts.browser.playground.world import World
from lesson_lib import MDP, ConvergenceError, ModelError, solve
from lesson_lib._internal.graphs import components
from lesson_lib._internal.storage import Flags, Floats, Integers, entries
from lesson_lib.solver import episodic
from lesson_lib.solver.episodic import with_rewards
from lesson_lib.solver.policy_values import values_and_errors
from lesson_lib.solver.report_format import counted

ACCURACY = 1e-4  # of a policy's values, or of their size if that is more: finer than the page shows
NUDGE = 1e-6  # a reward that tips a loop which breaks even into profit


@dataclass(frozen=True)
class Fault:
    """What stands in for a value that is not finite, and why. `{}` is a count of cells."""

    value: float
    why: str


TRAPPED = Fault(
    -np.inf,
    "From {} marked −∞, no goal or pit can be reached, and the costs never stop. "
    "Give the robot a way out, or lower γ.",
)
PROFIT = Fault(
    np.inf,
    "From {} marked +∞, the robot can go round a loop at a profit for ever. "
    "Bumping into a wall counts, since it enters the same cell again. "
    "Remove the profit, or lower γ.",
)
UNDEFINED = Fault(
    np.nan,
    "From {} marked ?, the episode cannot end, and gains and costs cancel without ever settling "
    "on a total. Give the robot a way out, or lower γ.",
)
ENDLESS = Fault(
    -np.inf,
    "From {} marked −∞, this policy may never end, and the costs never stop. "
    "Turn an arrow out of the loop, or lower γ.",
)
ENDLESS_GAINS = Fault(
    np.nan,
    "From {} marked ?, this policy may never end, and keeps collecting rewards, so it has no "
    "finite total. Turn an arrow out of the loop, or lower γ.",
)
TOO_LONG = Fault(
    np.nan,
    "From {} marked ?, episodes last too long for floating point to add them up. Lower γ.",
)


@dataclass
class Values:
    """A value and a choice of actions for each state.

    Attributes:
        values: Not finite in the states of `faults`.
        policy: S actions, or S x A probabilities.
        arrows: The actions to draw, ties included.
    """

    values: Floats
    policy: Integers | Floats
    arrows: Flags
    faults: dict[Fault, int] = field(default_factory=dict)  # with the number of states

    def blame(self, states: Flags, fault: Fault) -> None:
        if states.any():
            self.values[states] = fault.value
            self.faults[fault] = self.faults.get(fault, 0) + int(states.sum())

    @property
    def warnings(self) -> list[str]:
        return [fault.why.format(f"the {counted(n, 'cell')}") for fault, n in self.faults.items()]


@lru_cache(maxsize=2)
def optimum(world: World) -> Values:
    """The optimal values and actions."""
    try:
        solution = solve(world.grid.mdp, world.gamma, progress=False)
    except (ModelError, ConvergenceError):
        return optimum_by_rooms(world)
    trapped = np.isneginf(solution.values)
    found = Values(solution.values, solution.policy, solution.optimal_actions & ~trapped[:, None])
    found.blame(trapped, TRAPPED)
    return found


def optimum_by_rooms(world: World) -> Values:
    """Solve each room on its own, so that only the cells at fault lack a value."""
    mdp, S = world.grid.mdp, len(world.cells)
    found = Values(np.zeros(S), np.zeros(S, dtype=int), np.zeros((S, 4), dtype=bool))
    for room in rooms(world):
        model = restricted(mdp, room)
        try:
            solution = solve(model, world.gamma, progress=False)
        except ModelError:
            found.blame(room, why_not_finite(model))
        except ConvergenceError:
            found.blame(room, TOO_LONG)
        else:
            found.values[room], found.policy[room] = solution.values, solution.policy
            found.arrows[room] = solution.optimal_actions
    return found


def rooms(world: World) -> list[Flags]:
    """The connected parts of the floor. Any move can be undone, so a room's cells share a fate."""
    row, successor, _ = entries(world.grid.mdp.P)
    label = components(row // 4, successor, len(world.cells))
    return [label == each for each in np.unique(label[world.floor])]


def restricted(mdp: MDP, room: Flags) -> MDP:
    """The model of one room. A move that leaves it has entered a terminal cell, and so ends."""
    P = mdp.P[np.repeat(room, 4)]
    return MDP(P[:, room], mdp.R[room], mdp.allowed[room], P[:, ~room].sum(axis=1).reshape(-1, 4))


def why_not_finite(room: MDP) -> Fault:
    """The fault of a room that `solve` has refused at gamma 1."""
    if room.has_endings or can_profit(room):
        return PROFIT
    return UNDEFINED if can_profit(with_rewards(room, room.R + NUDGE)) else TRAPPED


def can_profit(room: MDP) -> bool:
    """Whether some loop gains on every lap. Nothing else is infinite if one may always stop."""
    if room.R.max() <= 0:
        return False
    try:
        solve(episodic.with_stop(room, np.ones(room.n_states, dtype=bool)), 1, progress=False)
    except ModelError:
        return True
    except ConvergenceError:
        pass  # finite, though it could not be proved closely
    return False


def policy_values(world: World, policy: Integers | Floats) -> Values:
    chain = world.grid.mdp.under(policy)
    values, errors = values_and_errors(chain, world.gamma, ACCURACY, progress=False)
    arrows = policy > 0 if policy.ndim == 2 else policy[:, None] == np.arange(4)
    found, endless = Values(values, policy, arrows), np.isneginf(values)
    found.blame(~endless & ~(errors <= ACCURACY * np.fmax(1, np.abs(values))), TOO_LONG)
    if endless.any():
        paying = episodic.loops(chain, chain.allowed).states & (chain.R[:, 0] > 0)
        gaining = np.isfinite(episodic.steps_to(chain, paying))
        found.blame(endless & ~gaining, ENDLESS)
        found.blame(gaining, ENDLESS_GAINS)
    return found


@lru_cache(maxsize=2)
def learners_policy(world: World) -> Values:
    """The values of the learner's policy: their arrows, and an optimal action elsewhere."""
    policy = optimum(world).policy.copy()
    policy[list(world.turned)] = list(world.turned.values())
    return policy_values(world, policy)
