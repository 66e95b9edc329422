"""Check, rescale and copy a large sparse model in one compiled pass. This imports Numba.

The pass only says whether all is well. If not, `arrays.py` reads the model again and names the
fault, so a model that this pass gives up on costs time and nothing else.
"""

from typing import Any

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from lesson_lib._internal.parsing.tidying import Parsed
from lesson_lib._internal.parsing.validation import SUM_TOLERANCE
from lesson_lib._internal.storage import Flags, Floats, Integers, Matrix, row_lengths
from lesson_lib._internal.threads import in_parallel

Rows = tuple[Integers, Integers, Floats]  # a CSR matrix: starts, columns, weights
u: Any = np.uint64  # unsigned indices spare Numba a test for negative ones on every read


def read_rows(given: Matrix, R: Floats, allowed: Flags) -> Parsed | None:
    """The model, or None if `given` has a fault."""
    # Numba would compile once for each mix of writable and read-only arrays.
    rows: Any = tuple(array.view() for array in (given.indptr, given.indices, given.data))
    for array in rows:
        array.setflags(write=False)
    starts, ends = np.zeros(R.size + 1, np.int32), np.zeros(R.shape)
    longest, has_endings = _lay_out(rows, R, allowed, starts, ends)
    if longest < 0:
        return None
    copy = starts, np.empty(starts[-1], np.int32), np.empty(starts[-1])
    verdicts = in_parallel(_copy, R.size, given.nnz, rows, allowed.ravel(), copy, len(R))
    valid, tidy = np.all(verdicts, axis=0)
    if not valid:
        return None
    P = csr_array(copy[::-1], shape=given.shape)
    P.has_canonical_format = tidy
    if not tidy:
        P.sum_duplicates()
        P.eliminate_zeros()
        longest = int(row_lengths(P).max())
    return Parsed((P, R, allowed, ends), {"has_endings": has_endings, "n_successors": longest})


@njit(cache=True)
def _lay_out(given: Rows, R: Floats, allowed: Flags, new_starts: Integers, ends: Floats) -> Any:
    """Fill `new_starts`, with no room for forbidden actions or terminal states, and fill `ends`.

    Returns the longest row's length, or -1 if the rows overlap, and whether any state is terminal.
    """
    (starts, columns, weights), (S, A) = given, R.shape
    size, longest, has_endings = min(len(columns), len(weights)), 0, False
    for s in range(S):
        terminal = True
        for a in range(A):
            j, last = starts[u(s * A + a)], starts[u(s * A + a + 1)]
            if not 0 <= j <= last <= size:
                return -1, False
            terminal &= R[u(s), u(a)] == 0
            while terminal and allowed[s, a] and j < last:
                terminal, j = columns[j] == s or weights[j] == 0, j + 1
        for a in range(A):
            row, kept = u(s * A + a), allowed[u(s), u(a)] and not terminal
            length = (starts[row + u(1)] - starts[row]) * kept
            new_starts[row + u(1)], longest = new_starts[row] + length, max(longest, length)
        if terminal:
            ends[s], has_endings = allowed[s], True
    return longest, has_endings


@njit(cache=True, nogil=True, error_model="numpy")
def _copy(begin: int, end: int, given: Rows, allowed: Flags, copy: Rows, S: int) -> Any:
    """Copy these rows. Returns whether they are valid, and whether they ascend with no zeros."""
    (starts, columns, weights), (new_starts, new_columns, new_weights) = given, copy
    valid = tidy = True
    for row in range(u(begin), u(end)):
        if not allowed[row]:
            continue
        first, last, total, previous = u(starts[row]), u(starts[row + u(1)]), 0.0, -1
        for j in range(first, last):
            total += weights[j]
            valid &= (weights[j] >= 0) & (u(columns[j]) < u(S))
            tidy &= (weights[j] > 0) & (columns[j] > previous)
            previous = columns[j]
        valid &= 1 - SUM_TOLERANCE <= total <= 1 + SUM_TOLERANCE
        place = u(new_starts[row])
        for j in range(u(new_starts[row + u(1)]) - place):
            new_columns[place + j] = columns[first + j]
            new_weights[place + j] = weights[first + j] / total
    return valid, tidy
