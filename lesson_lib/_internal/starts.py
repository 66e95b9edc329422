"""Where episodes begin. `Simulator` and the Gymnasium environment both draw from a `Starts`."""

from collections.abc import Mapping
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from lesson_lib._internal.dicts import by_labels
from lesson_lib._internal.names import plain
from lesson_lib._internal.outcomes import Model, Uniform, pick
from lesson_lib._internal.parsing.rules import read_starts
from lesson_lib._internal.parsing.validation import ROUNDING, SUM_TOLERANCE
from lesson_lib._internal.storage import MAX_STATES, Floats


class Starts(NamedTuple):
    """The numbers of some states, and the running totals of their chances; None if all equal."""

    states: list[int]
    cumulative: list[float] | None = None

    def draw(self, uniform: Uniform) -> int:
        """The first state of an episode."""
        if self.cumulative is None:
            return self.states[int(uniform() * len(self.states))]
        return self.states[pick(self.cumulative, uniform)]


def start_chances(mdp: Model, start: Any) -> dict[int, float]:
    """Read one state, a list of states, `{state: chance}` or an array of S chances.

    None stands for the model's `starts` or, without those, for every state that is not terminal.
    """
    if start is None and mdp.starts is None:
        states = np.flatnonzero(~mdp.outcomes.finished(mdp)).tolist()
        if not states:
            raise ValueError("Every state is terminal, so there is no episode to play.")
        return dict.fromkeys(states, 1 / len(states))
    start = start.tolist() if isinstance(start, np.ndarray) else by_labels(start)
    if start is None or _are_chances(start, mdp):
        chances = mdp.starts if start is None else np.asarray(start)
        states = np.flatnonzero(chances > 0).tolist()
        return dict(zip(states, chances[states].tolist(), strict=True))
    several = isinstance(start, list | set | range | Mapping)  # a tuple may be one state's name
    named = read_starts(start if several else [start], MAX_STATES)
    return {s: p for s, p in zip(map(mdp.index, named), named.values(), strict=True) if p}


def start_vector(mdp: Model, start: Any) -> Floats:
    """The same, as S chances."""
    chances = start_chances(mdp, start)
    return np.bincount([*chances], [*chances.values()], mdp.n_states).astype(float)


def _are_chances(start: Any, mdp: Model) -> bool:
    """Whether these are S floats that make a distribution, and not the names of states."""
    if not isinstance(start, list) or len(start) != mdp.n_states:
        return False
    if {type(plain(x)) for x in start} - {int} != {float} or any(
        isinstance(state, float) for state in mdp.states
    ):
        return False
    return min(start) >= -ROUNDING and abs(sum(start) - 1) <= SUM_TOLERANCE


def as_starts(mdp: Model, start: Any) -> Starts:
    """The starts of episodes that are to be played."""
    chances = start_chances(mdp, start)
    if start is not None:
        for s in np.intersect1d([*chances], np.flatnonzero(mdp.outcomes.finished(mdp))):
            raise ValueError(
                f"start must be a state that is not terminal, not {mdp.names.state(s)}."
            )
    equal = mdp.starts is None if start is None else len(chances) == 1
    return Starts([*chances], None if equal else [*accumulate(chances.values())])
