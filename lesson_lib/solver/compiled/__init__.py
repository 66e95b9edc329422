"""Numba's loops, for large sparse models. Importing this imports Numba.

Indices are unsigned, which spares Numba a test for negative ones on every read.
"""

from typing import Any

import numpy as np
from numba import njit

from lesson_lib._internal.storage import Floats, Integers, Matrix

Rows = tuple[Integers, Integers, Floats]  # a CSR matrix: starts, columns, weights
Index = Any  # an unsigned integer

compiled = njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})
inlined = njit(inline="always")
u: Index = np.uint64
ONE = u(1)


def rows_of(P: Matrix) -> Rows:
    """A SciPy CSR matrix as the loops take it."""
    return P.indptr.view(np.uint32), P.indices.view(np.uint32), P.data
