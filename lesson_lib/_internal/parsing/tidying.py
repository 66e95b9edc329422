"""The last steps of every parser: one form for terminal states, and an exact 0 for fair bets."""

from typing import Any, NamedTuple

import numpy as np

from lesson_lib._internal.storage import (
    EPS,
    Flags,
    Floats,
    Integers,
    Matrix,
    empty_rows,
    row_lengths,
    row_sums,
)


class Parsed(NamedTuple):
    """The arrays of an `MDP`, and any other attributes that were found while reading them."""

    arrays: tuple[Matrix, Floats, Flags, Floats]
    attributes: dict[str, Any]


def zero_if_cancelled(total: Any, size: Any, n_terms: Any) -> Floats:
    """The sums, with 0 where only rounding is left of terms whose magnitudes add up to `size`.

    A fair bet must come to exactly 0: repeated for ever, 1e-17 would be worth infinity.
    """
    return np.where(np.abs(total) <= EPS * n_terms * size, 0.0, total)


def expected_rewards(row: Integers, p: Floats, reward: Floats, shape: tuple[int, ...]) -> Floats:
    """The mean reward of each row, from the row, probability and reward of each outcome."""
    terms = p * reward
    return zero_if_cancelled(*(row_sums(row, t, shape) for t in (terms, np.abs(terms), p > 0)))


def end_at_terminals(P: Matrix, R: Floats, allowed: Flags, ends: Floats) -> Integers:
    """End the episode in each state that only returns to itself, for nothing. Return those states.

    P and `ends` are changed in place. A sparse P must have no repeated entry and no stored zero.
    """
    A = R.shape[1]
    states = (R[:, 0] == 0).nonzero()[0]  # in most models this leaves few states to look at
    states = states[~R[states].any(axis=1) & ~ends[states].any(axis=1), None]
    if not len(states):
        return states[:, 0]
    rows = states * A + np.arange(A)
    if isinstance(P, np.ndarray):
        stays = P[rows, states] != 0
        lengths = np.array([row_lengths(P[s * A : s * A + A]) for s in states[:, 0]])
    else:
        first = P.indptr[rows]
        stays = P.indices.take(first, mode="clip") == states if len(P.indices) else False
        lengths = P.indptr[rows + 1] - first
    terminal = (lengths <= stays).all(axis=1)  # each row is empty, or has just the entry that stays
    states = states[terminal, 0]
    empty_rows(P, rows[terminal].ravel())
    ends[states] = allowed[states]
    return states
