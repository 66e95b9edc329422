"""What a move really pays, and where it really ends.

The solvers need only expected rewards, and that is all that `mdp.R` holds. A simulation needs each
outcome's own reward. So a model also has an `Outcomes`, which keeps what P and R leave out, in the
smallest form that the model's source allows. Whatever plays a model draws from its `sampler`.
"""

from bisect import bisect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from typing import Any

import numpy as np

from lesson_lib._internal.storage import Flags, Floats, Integers, row_entries, row_sums

Model = Any  # an MDP, whose module imports this one
Outcome = tuple[int, float, bool]  # (next_state, reward, terminated)
Uniform = Callable[[], float]  # draws a number in [0, 1)
Sampler = Callable[[int, int], Outcome]  # draws an outcome of a state and an allowed action


def pick(cumulative: list[float], uniform: Uniform) -> int:
    """Draw an index, given the running totals of the probabilities."""
    return bisect(cumulative, uniform() * cumulative[-1])  # the last total may be just short of 1


class Outcomes:
    """The outcomes of a model that has only P and R: every outcome of an action pays r(s, a)."""

    def finished(self, mdp: Model) -> Flags:
        """The states in which nothing is left to play."""
        return mdp.terminal

    def without_actions(self, mdp: Model) -> Flags:
        """The states to show as ends. A numbered model lists actions even where play is over."""
        if mdp.names.actions is None:
            return self.finished(mdp)
        return ~np.fromiter(map(bool, mdp.names.actions), bool, mdp.n_states)

    def staying(self, mdp: Model) -> Floats:
        """The chance that each action stays put in a terminal state, with the episode going on.

        P leaves such loops out, since they earn nothing. In arrays, every terminal state is one.
        """
        return mdp.ends * mdp.terminal[:, None]

    def sampler(self, mdp: Model, uniform: Uniform) -> Sampler:
        """A function that draws moves. It lists an action's outcomes when it first needs them."""
        finished = self.finished(mdp)

        @cache
        def listed(s: int, a: int) -> tuple[list[float], list[Outcome]]:
            chances, outcomes = self.listed(mdp, s * mdp.n_actions + a, finished)
            return list(accumulate(chances)), outcomes

        def sample(s: int, a: int) -> Outcome:
            cumulative, outcomes = listed(s, a)
            return outcomes[pick(cumulative, uniform)]

        return sample

    def listed(self, mdp: Model, row: int, finished: Flags) -> tuple[list[float], list[Outcome]]:
        """The probabilities and the outcomes of row s*A + a."""
        successors, p = row_entries(mdp.P, row)
        chances = p.tolist()
        outcomes = _zipped(successors, self.rewards(mdp, row, successors), finished[successors])
        if ends := mdp.ends.item(row):  # P names no last state for this share, so s stands for it
            chances.append(ends)
            outcomes.append((row // mdp.n_actions, mdp.R.item(row), True))
        return chances, outcomes

    def rewards(self, mdp: Model, row: int, successors: Integers) -> Floats:
        """What it pays to reach each of a row's successors."""
        return np.full(len(successors), mdp.R.item(row))


@dataclass(frozen=True, eq=False)
class ArrivalOutcomes(Outcomes):
    """Entering state t pays `reward[t]`, as in a grid. One number stands for all states."""

    reward: Floats

    def rewards(self, mdp: Model, row: int, successors: Integers) -> Floats:
        return np.broadcast_to(self.reward, mdp.n_states)[successors]

    def staying(self, mdp: Model) -> Floats:
        return np.zeros(mdp.R.shape)


@dataclass(frozen=True, eq=False)
class TransitionOutcomes(Outcomes):
    """`R[s, a, s']`, kept for P's entries alone: a row's rewards begin at `starts[row]`."""

    starts: Integers
    reward: Floats

    def rewards(self, mdp: Model, row: int, successors: Integers) -> Floats:
        return self.reward[self.starts[row] :][: len(successors)]


@dataclass(frozen=True, eq=False)
class TableOutcomes(Outcomes):
    """A table's outcomes as they were written: a row's are `starts[row]:starts[row + 1]`."""

    starts: Integers
    probability: Floats
    successor: Integers
    reward: Floats
    terminated: Flags

    def finished(self, mdp: Model) -> Flags:
        # A fair bet has an expected reward of 0, so it can look terminal. It is still played.
        paying = np.zeros(mdp.R.size, dtype=bool)
        paying[np.searchsorted(self.starts, np.flatnonzero(self.reward), "right") - 1] = True
        return mdp.terminal & ~paying.reshape(mdp.R.shape).any(axis=1)

    def staying(self, mdp: Model) -> Floats:
        row, shape = np.arange(mdp.R.size).repeat(np.diff(self.starts)), mdp.R.shape
        going_on = row_sums(row, self.probability * ~self.terminated, shape)
        total = np.where(mdp.allowed, row_sums(row, self.probability, shape), 1)
        return going_on / total * mdp.terminal[:, None]

    def listed(self, mdp: Model, row: int, finished: Flags) -> tuple[list[float], list[Outcome]]:
        span, A = slice(self.starts[row], self.starts[row + 1]), mdp.n_actions
        successors, over = self.successor[span], self.terminated[span].copy()
        # Arriving ends the episode too, if play could neither pay nor move on from there.
        for i in np.flatnonzero(finished[successors] & ~over):
            t = int(successors[i])
            over[i] = (self.successor[self.starts[t * A] : self.starts[t * A + A]] == t).all()
        return self.probability[span].tolist(), _zipped(successors, self.reward[span], over)


@dataclass(frozen=True, eq=False)
class PolicyOutcomes(Outcomes):
    """The outcomes of `model.under(policy)`: draw the policy's action, and play it in `model`."""

    model: Model
    policy: Integers | Floats

    def finished(self, mdp: Model) -> Flags:
        return self.model.outcomes.finished(self.model)

    def staying(self, mdp: Model) -> Floats:
        staying = self.model.outcomes.staying(self.model)
        if self.policy.ndim == 1:
            return staying[np.arange(mdp.n_states), self.policy.astype(int), None]
        return (self.policy * staying).sum(axis=1, keepdims=True)

    def sampler(self, mdp: Model, uniform: Uniform) -> Sampler:
        sample, policy = self.model.outcomes.sampler(self.model, uniform), self.policy
        if policy.ndim == 1:
            return lambda s, _: sample(s, policy.item(s))
        cumulative = cache(lambda s: policy[s].cumsum().tolist())
        return lambda s, _: sample(s, pick(cumulative(s), uniform))


def _zipped(successors: Integers, rewards: Floats, terminated: Flags) -> list[Outcome]:
    return list(zip(successors.tolist(), rewards.tolist(), terminated.tolist(), strict=True))
