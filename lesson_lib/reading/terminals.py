"""The last step of reading: bring every way of writing a terminal state to one form."""

import numpy as np

from lesson_lib.storage import Flags, Floats, Matrix, empty_rows, entries, row_lengths

Parts = tuple[Matrix, Floats, Flags, Floats]  # the fields of an `MDP`


def with_terminals(P: Matrix, R: Floats, allowed: Flags, ends: Floats) -> Parts:
    """End the episode in each state that pays nothing and leads to no other. Works in place."""
    A = R.shape[1]
    terminal = ((R == 0) & (row_lengths(P) <= 1).reshape(R.shape)).all(axis=1)
    if terminal.any():  # so far these are only suspects, and in most models few
        rows = np.flatnonzero(np.repeat(terminal, A))
        place, successor, _ = entries(P[rows])
        state = rows[place] // A
        terminal[state[successor != state]] = False
        empty_rows(P, np.repeat(terminal, A))
        ends[terminal] = allowed[terminal]
    return P, R, allowed, ends
