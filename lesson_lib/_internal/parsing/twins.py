"""Find two states that differ only by float rounding, such as 0.3 and 0.1 + 0.2."""

from collections.abc import Collection
from dataclasses import is_dataclass
from itertools import chain
from typing import Any

import numpy as np

from lesson_lib._internal.names import parts_of, shown
from lesson_lib.errors import ModelError

CLOSE = 1e-13  # of a number's size: some 500 last digits
DEPTH = 3  # tuples within tuples


def refuse_twins(states: list[Any]) -> None:
    """Refuse such a pair, which would split one state in two. NaN would never be found again."""
    leaves = _leaves(states)
    if not any(issubclass(kind, float) for kind in set(map(type, leaves))):
        return
    for state in states:
        if state != state:
            raise ModelError(f"{shown(state)} cannot be a state, because it does not equal itself.")
    numbers = [x for x in leaves if isinstance(x, float | int) and abs(x) < 2**53]
    if not (meant := _meant(np.unique(numbers))):
        return
    first: dict[Any, Any] = {}
    for state in states:
        if (twin := first.setdefault(_as_meant(state, meant), state)) is not state:
            raise ModelError(
                f"The states {shown(twin)} and {shown(state)} differ only by rounding. Round each "
                "float in a state, as in round(x, 9), or count in whole steps. If the two really "
                "differ, use a unit in which they lie further apart."
            )


def _leaves(states: Collection[Any]) -> Collection[Any]:
    """What the states are made of, once their tuples and dataclasses are taken apart."""
    for _ in range(DEPTH):
        kinds = set(map(type, states))
        if kinds == {tuple}:
            states = set(chain.from_iterable(states))
        elif any(issubclass(kind, tuple) or is_dataclass(kind) for kind in kinds):
            states = [part for state in states for part in parts_of(state) or [state]]
    return states


def _meant(numbers: Any) -> dict[float, float]:
    """For each of these sorted numbers that may be a rounded version of another, that other."""
    # What is left of 0.3 - 0.1 - 0.2 is not small beside itself, only beside every real number.
    sizes = np.unique(np.abs(numbers[numbers != 0]))
    noise = sizes[:-1][(sizes[:-1] < 1e-9 * sizes[1:]) & (sizes[:-1] < 1e-9)].max(initial=0)
    meant = dict.fromkeys(numbers[(np.abs(numbers) <= noise) & (numbers != 0)].tolist(), 0.0)
    gaps = np.diff(numbers)
    for i in np.flatnonzero((gaps <= CLOSE * np.abs(numbers[1:])) & (gaps < 1)):
        meant[numbers[i + 1]] = meant.get(numbers[i], numbers[i])
    return meant


def _as_meant(state: Any, meant: dict[float, float], depth: int = DEPTH) -> Any:
    if not (depth and (parts := parts_of(state))):
        return meant.get(state, state) if isinstance(state, float | int) else state
    return type(state), *(_as_meant(part, meant, depth - 1) for part in parts)
