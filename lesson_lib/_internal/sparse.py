"""Sparse matrices: SciPy's, or in a browser, which has none, a stand-in that needs NumPy alone."""

from importlib import import_module
from typing import Any

import numpy as np

MAX_ENTRIES = 2 * 10**6  # of a stand-in: a larger model would take a browser minutes to solve
MOST_DENSE = 2500  # states: the largest system or graph that is made dense for want of SciPy


def has_scipy() -> bool:
    try:
        import_module("scipy.sparse")
    except ImportError:
        return False
    return True


def csr_array(given: Any, shape: Any = None, dtype: Any = None) -> Any:
    """`scipy.sparse.csr_array`, of a matrix or of `(data, indices, indptr)`."""
    if has_scipy():
        from scipy import sparse

        return sparse.csr_array(given, shape=shape, dtype=dtype)
    matrix = RowMatrix.of(given, shape)
    if matrix.nnz > MAX_ENTRIES:
        why = f"A model of over {MAX_ENTRIES:,} transitions needs SciPy, which is not here."
        raise ModuleNotFoundError(why, name="scipy")
    return matrix


class RowMatrix:
    """The part of SciPy's CSR array that the library uses, under the same names.

    Row i has the values `data[indptr[i]:indptr[i + 1]]`, in the columns that `indices` gives.
    """

    __array_ufunc__ = None  # so that a NumPy number on the left calls `__rmul__`

    def __init__(self, data: Any, indices: Any, indptr: Any, shape: tuple[int, int]) -> None:
        self.data, self.indices, self.indptr, self.shape = data, indices, indptr, shape

    @classmethod
    def of(cls, given: Any, shape: Any = None) -> "RowMatrix":
        if isinstance(given, RowMatrix):
            return cls(given.data, given.indices, given.indptr, given.shape)
        if isinstance(given, np.ndarray):
            rows, columns = np.nonzero(given)
            return cls(given[rows, columns], columns, _starts(rows, len(given)), given.shape)
        data, indices, indptr = given
        return cls(data, indices, indptr, shape or (len(indptr) - 1, int(indices.max()) + 1))

    @property
    def nnz(self) -> int:
        return len(self.data)

    size = nnz

    @property
    def dtype(self) -> Any:
        return self.data.dtype

    def __repr__(self) -> str:
        return f"<sparse matrix of shape {self.shape} with {self.nnz} entries: see .toarray()>"

    def _rows(self) -> Any:
        """The row of each entry."""
        return np.arange(self.shape[0]).repeat(np.diff(self.indptr))

    @property
    def T(self) -> "RowMatrix":
        order, (n, m) = np.argsort(self.indices, kind="stable"), self.shape
        starts = _starts(self.indices[order], m)
        return RowMatrix(self.data[order], self._rows()[order], starts, (m, n))

    def tocsr(self) -> "RowMatrix":
        return self

    def copy(self) -> "RowMatrix":
        return RowMatrix(self.data.copy(), self.indices.copy(), self.indptr.copy(), self.shape)

    def toarray(self) -> Any:
        dense = np.zeros(self.shape)
        np.add.at(dense, (self._rows(), self.indices), self.data)
        return dense

    def sum(self, axis: int) -> Any:
        return _totals(self._rows() if axis else self.indices, self.data, self.shape[1 - axis])

    def sum_duplicates(self) -> None:
        places = self._rows().astype(np.int64) * self.shape[1] + self.indices
        places, place_of_entry = np.unique(places, return_inverse=True)
        self._set(*np.divmod(places, self.shape[1]), _totals(place_of_entry, self.data, 0))

    def eliminate_zeros(self) -> None:
        kept = self.data != 0
        self._set(self._rows()[kept], self.indices[kept], self.data[kept])

    def _set(self, rows: Any, columns: Any, data: Any) -> None:
        self.data, self.indices = data, columns.astype(np.int32)
        self.indptr = _starts(rows, self.shape[0])

    def __getitem__(self, rows: Any) -> "RowMatrix":
        """The matrix of these rows."""
        if isinstance(rows, tuple | int | np.integer):
            raise IndexError("Without SciPy, take a list of rows, as in P[[0]].toarray().")
        first = self.indptr[:-1][rows]
        lengths = self.indptr[1:][rows] - first
        indptr = np.append(0, lengths.cumsum())
        kept = np.arange(indptr[-1]) + (first - indptr[:-1]).repeat(lengths)
        return RowMatrix(self.data[kept], self.indices[kept], indptr, (len(first), self.shape[1]))

    def __mul__(self, factor: float) -> "RowMatrix":
        return RowMatrix(self.data * float(factor), self.indices, self.indptr, self.shape)

    __rmul__ = __mul__

    def __matmul__(self, other: Any) -> Any:
        """The product with a vector, or with another of these matrices."""
        if not isinstance(other, RowMatrix):
            if np.shape(other) != self.shape[1:]:
                raise ValueError(f"Cannot multiply shapes {self.shape} and {np.shape(other)}.")
            return _totals(self._rows(), self.data * np.take(other, self.indices), self.shape[0])
        terms, shape = other[self.indices], (self.shape[0], other.shape[1])
        weights = terms.data * self.data[terms._rows()]
        product = RowMatrix(weights, terms.indices, terms.indptr[self.indptr], shape)
        product.sum_duplicates()
        product.eliminate_zeros()
        return product


def _starts(rows: Any, n_rows: int) -> Any:
    """`indptr`, from the sorted row of each entry."""
    return np.searchsorted(rows, np.arange(n_rows + 1)).astype(np.int32)


def _totals(groups: Any, terms: Any, n_groups: int) -> Any:
    """The sum of the terms in each group."""
    return np.bincount(groups, terms, n_groups).astype(float, copy=False)
