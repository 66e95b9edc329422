"""Bring the layouts that `MDP.from_arrays` accepts to one, with the state first.

A dense array comes out as `[s, a, s']`, and a sparse one as a CSR matrix with row s*A + a.
"""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np

from lesson_lib._internal.dicts import in_label_order
from lesson_lib._internal.names import pair
from lesson_lib._internal.parsing.validation import Place, require
from lesson_lib._internal.storage import Flags, Integers, check_size, row_lengths
from lesson_lib.errors import ModelError

ORDERS = ("sat", "ast", "sta", "ats", "tsa", "tas")  # of state, action and target


def state_first(P: Any, R: Any, allowed: Any, axes: str | None) -> tuple[Any, Any, Flags]:
    """P, R and `allowed`, with their shapes checked. Only `allowed` is sure to be a copy."""
    if not (axes is None or (isinstance(axes, str) and axes in ORDERS)):
        raise ValueError(f"axes cannot be {axes!r}. {_choice(ORDERS, 'P')}")
    P, R = _as_arrays(P, "P", axes), _as_arrays(R, "R", axes)
    order = axes or ("ast" if isinstance(P, list) else "sat")
    S, A = _sizes(P, order)
    check_size(S, A, _n_stored(P))
    R = _shaped_rewards(R, S, A, order)
    allowed = _mask(allowed, R, S, A)
    if axes is None and S == A:
        _refuse_ambiguous(P, "P", allowed)
        if not is_sparse(P):  # one sparse matrix has rows s*A + a, and so says that s comes first
            _refuse_ambiguous(R, "R", allowed)
    return _reordered(P, "P", A, order), _reordered(R, "R", A, order), allowed


def place_of_row(n_actions: int) -> Place:
    return lambda row: pair(*divmod(int(row), n_actions))


def _written(name: str, order: str) -> str:
    """An array with its axes, such as P[a, s, s']."""
    return f"{name}[{', '.join(order)}]".replace("t", "s'")


def _choice(orders: Iterable[str], name: str) -> str:
    options = (f'axes="{order}" if it is {_written(name, order)}' for order in orders)
    return f"Pass {', or '.join(options)}."


def is_sparse(array: Any) -> bool:
    """Whether this is a SciPy sparse matrix, found without importing SciPy."""
    return hasattr(array, "tocsr")


def real_numbers(array: Any, name: str) -> Any:
    """The input as a dense array of real numbers, not copied if it is one already."""
    if type(array) is np.ndarray and array.dtype.kind in "biuf":
        return array
    if np.ma.is_masked(array):  # NumPy would hand over whatever lies under the mask
        array = array.astype(float).filled(np.nan)
    array = in_label_order(array, name)
    with suppress(TypeError, ValueError, OverflowError):
        numbers = np.asarray(array)
        if numbers.dtype == object:  # fractions, for one
            return numbers.astype(float)
        if numbers.dtype.kind in "biuf":
            return numbers
    other = "" if name == "allowed" else ", one SciPy sparse matrix, or a list of sparse matrices"
    raise ModelError(f"{name} must be one dense, rectangular array of real numbers{other}.")


def _as_arrays(given: Any, name: str, axes: str | None) -> Any:
    """A dense array, a sparse matrix, or a list with an S x S sparse matrix for each action."""
    if is_sparse(given):
        return given
    objects = isinstance(given, np.ndarray) and given.dtype == object and given.ndim == 1
    if not ((objects or isinstance(given, list | tuple)) and any(map(is_sparse, given))):
        return real_numbers(given, name)
    if axes not in (None, "ast"):
        raise ModelError(
            f"{name} is a list of sparse matrices, which is read as {name}[a][s, s'], not as "
            f'{axes!r}. Pass axes="ast", and bring anything that is in another order to that one.'
        )
    matrices = [each if is_sparse(each) else real_numbers(each, name) for each in given]
    for a, matrix in enumerate(matrices):
        if matrix.shape != matrices[0].shape[:1] * 2 or matrix.ndim != 2 or 0 in matrix.shape:
            raise ModelError(
                f"A list {name} must hold one matrix of shape (S, S) for each action, but "
                f"{name}[{a}] has shape {matrix.shape}."
            )
    return matrices


def _sizes(P: Any, order: str) -> tuple[int, int]:
    """S and A."""
    if isinstance(P, list):
        return P[0].shape[0], len(P)
    shape = P.shape
    if is_sparse(P) and len(shape) == 2 and 0 not in shape and shape[0] % shape[1] == 0:
        return shape[1], shape[0] // shape[1]
    is_cube = len(shape) == 3 and 0 not in shape and not is_sparse(P)
    if is_cube and shape[order.index("s")] == shape[order.index("t")]:
        return shape[order.index("s")], shape[order.index("a")]
    fitting = [o for o in ORDERS if is_cube and shape[o.index("s")] == shape[o.index("t")]]
    wanted = (
        "(S*A, S), with a row for each state and action" if is_sparse(P) else _written("P", order)
    )
    hint = f"Its axes look swapped. {_choice(fitting, 'P')}" if fitting else _flat_advice(P)
    raise ModelError(f"P must be {wanted}, but its shape is {shape}. {hint}".strip())


def _flat_advice(P: Any) -> str:
    """What to pass for a matrix. Its shape does not tell its layout, so each step has an "if"."""
    if len(P.shape) != 2 or 0 in P.shape or max(P.shape) % min(P.shape):
        return ""
    S, A = min(P.shape), max(P.shape) // min(P.shape)
    if P.shape[1] > S:
        block = f"P{'.tocsc()' * is_sparse(P)}[:, a * {S} : (a + 1) * {S}]"
        return (
            "If it has a block for each action, side by side, whose rows are the current states, "
            f'pass `[{block} for a in range({A})]` with axes="ast". If their columns are, as in '
            f"""MATLAB's MDPSolve, pass `[{block}.T for a in range({A})]` with axes="ast"."""
        )
    return (
        f'If its rows are s*A + a, pass `P.reshape({S}, {A}, {S})` with axes="sat". If it has a '
        f"block for each action, one above another, pass `P.reshape({A}, {S}, {S})` with "
        'axes="ast".'
    )


def _n_stored(P: Any) -> int:
    if isinstance(P, list):
        return sum(map(_n_stored, P))
    # Counting a huge dense array would itself take seconds, so its size stands for its count.
    return P.nnz if is_sparse(P) else P.size


def _shaped_rewards(R: Any, S: int, A: int, order: str) -> Any:
    """A dense `R[s, a]`, or a reward for each transition as it was given."""
    shape = (len(R), *R[0].shape) if isinstance(R, list) else R.shape
    if shape in ((S,), (S, A)):
        R = real_numbers(R.toarray() if is_sparse(R) else R, "R")
        return R if R.ndim == 2 else R[:, None].repeat(A, axis=1)
    axes = "ast" if isinstance(R, list) else order
    full = (S * A, S) if is_sparse(R) else tuple(A if axis == "a" else S for axis in axes)
    if shape != full:
        swaps: dict[Any, str] = {(A, S): "R.T"}
        if isinstance(R, np.ndarray) and order in ORDERS[:2]:
            swaps[full[1], full[0], S] = "R.transpose(1, 0, 2)"
        hint = f" Its axes look swapped: pass `{swaps[shape]}`." if shape in swaps else ""
        raise ModelError(
            f"R has shape {shape}, but P has {S} states and {A} actions. It must be R[s], R[s, a] "
            f"of shape {(S, A)}, or {_written('R', axes)} of shape {full}.{hint}"
        )
    return R


def _mask(given: Any, R: Any, S: int, A: int) -> Flags:
    """The actions that are allowed, and whose reward is not minus infinity."""
    by_pair = isinstance(R, np.ndarray) and R.ndim == 2
    mask = np.not_equal(R, -np.inf, order="C") if by_pair else np.ones((S, A), dtype=bool)
    if given is not None:
        given = real_numbers(given, "allowed")
        if given.shape != (S, A) or (given.dtype != bool and not np.isin(given, (0, 1)).all()):
            raise ModelError(
                f"allowed[s, a] must hold True or False in shape {(S, A)}; "
                f"it has shape {given.shape} and type {given.dtype}."
            )
        mask &= given.astype(bool, copy=False)
    if not (mask.all() or mask.any(axis=1).all()):  # the first test is far quicker
        raise ModelError(
            f"In this model state {mask.any(axis=1).argmin()} has no action allowed. If it is "
            "terminal, give it one that returns to it with probability 1 and reward 0. If it must "
            "never be reached, also forbid every action that can lead to it."
        )
    return mask


def _refuse_ambiguous(array: Any, name: str, allowed: Flags) -> None:
    """Refuse an S x S x S array whose allowed rows depend on which axis is the state's."""
    if not (isinstance(array, np.ndarray) and array.ndim == 3):
        return
    for s, offered in enumerate(allowed):  # one state at a time, so that no copy is large
        if not np.array_equal(array[s, offered], array[offered, s], equal_nan=True):
            raise ModelError(
                f"{name} has shape {array.shape}. With as many actions as states it can be read in "
                f"two ways or more, which differ. {_choice(ORDERS[:3], name)} The second is "
                "pymdptoolbox's order, and the third R's and MATLAB's."
            )


def _reordered(array: Any, name: str, A: int, order: str) -> Any:
    if isinstance(array, np.ndarray):
        return array.transpose([*map(order.index, "sat")]) if array.ndim == 3 else array
    if isinstance(array, list):
        from scipy.sparse import csr_array, vstack

        matrices = [csr_array(matrix) for matrix in array]
        check_row_starts(np.column_stack([*map(row_lengths, matrices)]), name, A)
        stacked = vstack(matrices, format="csr")
    elif order == "sat":
        return array.tocsr()
    elif order == "ast":
        stacked = array.tocsr()
        check_row_starts(row_lengths(stacked).reshape(A, -1).T, name, A)
    else:
        raise ModelError(
            f'{name} is one sparse matrix, so axes must be "sat" for rows s*A + a, or "ast" for '
            f"rows a*S + s, not {order!r}."
        )
    return stacked[np.arange(stacked.shape[0]).reshape(A, -1).T.ravel()]  # a*S + s to s*A + a


def check_row_starts(lengths: Integers, name: str, A: int) -> None:
    """SciPy trusts a CSR matrix's `indptr`, so check its rows' lengths before any use."""
    fault = f"ends before it starts: {name}.indptr must never decrease."
    require(lengths.ravel() >= 0, place_of_row(A), fault)
