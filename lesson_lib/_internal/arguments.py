"""Argument validation. Each returns a clean copy or names the fault."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from lesson_lib._internal.dicts import by_labels, default_of, policy_from_dict
from lesson_lib._internal.names import Names
from lesson_lib._internal.outcomes import Model
from lesson_lib._internal.parsing.validation import SUM_TOLERANCE
from lesson_lib._internal.storage import Flags, Floats, Integers

ByState: TypeAlias = ArrayLike | Mapping[Any, Any]  # an array, or a dict by the names of states


def _is_number(value: Any, kind: type) -> bool:
    """Whether it is one number of this kind, perhaps in an array with no axes."""
    number = value[()] if isinstance(value, np.ndarray) else value
    return isinstance(number, kind) and not isinstance(number, bool)


def as_fraction(value: Any, name: str) -> float:
    """A discount or a probability."""
    if not _is_number(value, Real) or not 0 <= value <= 1:
        raise ValueError(f"{name} must be a number from 0 to 1, such as 0.9, not {value!r}.")
    return float(value)


def as_tolerance(tol: Any) -> float:
    """The largest error that the caller accepts."""
    if not _is_number(tol, Real) or not 0 < float(tol) < np.inf:
        raise ValueError(f"tol must be a positive, finite number, such as 1e-6, not {tol!r}.")
    return float(tol)


def as_count(value: Any, name: str, least: int = 1) -> int:
    """A size, or a number of steps."""
    if not _is_number(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number, at least {least}, not {value!r}.")
    return int(value)


def as_floats(array: Any, name: str) -> Floats:
    """Any rectangular array of numbers."""
    try:
        return np.array(array, dtype=float)
    except (TypeError, ValueError):
        raise ValueError(
            f"{name} must be a rectangular list or array of numbers, "
            f"not this {type(array).__name__}."
        ) from None


def as_values(values: Any, names: Names, name: str = "values") -> Floats:
    """One finite number for each state. None stands for zeros, as do the gaps in a plain dict."""
    n_states, values = len(names.states), by_labels(values, names)
    if isinstance(values, Mapping):
        given, values = values, [default_of(values)] * n_states
        for state, value in given.items():
            values[names.index(state)] = value
    values = np.zeros(n_states) if values is None else as_floats(values, name)
    if values.shape != (n_states,):
        raise ValueError(
            f"{name} must hold one number for each of the {n_states} states, "
            f"but has shape {values.shape}."
        )
    if not np.isfinite(values).all():
        s = np.isfinite(values).argmin()
        raise ValueError(
            f"The value of state {names.state(s)} is {values[s]}. Every value must be finite."
        )
    return values


def as_policy(policy: Any, mdp: Model) -> Integers | Floats:
    """S actions, or S x A probabilities, using only the allowed actions."""
    allowed, names = mdp.allowed, mdp.names
    policy = _policy_array(policy, allowed, names)
    if policy.shape == allowed.shape[:1]:
        return as_actions(policy, mdp)
    if policy.shape != allowed.shape:
        hint = " Its axes look swapped: pass policy.T." if policy.shape == allowed.T.shape else ""
        raise ValueError(
            f"The policy has shape {policy.shape}. Give one action for each of the {len(allowed)} "
            f"states, or probabilities of shape {allowed.shape}.{hint}"
        )
    total = policy.sum(axis=1)
    proper = (policy >= 0).all(axis=1) & (np.abs(total - 1) <= SUM_TOLERANCE)
    if not proper.all():
        s = proper.argmin()
        raise ValueError(
            f"In state {names.state(s)} the policy is {policy[s]}, which is not a distribution. "
            "Its probabilities must be at least 0 and sum to 1."
        )
    states, actions = np.nonzero(policy)
    _check_allowed(states, actions, allowed, names)
    return policy / total[:, None]


def as_actions(policy: Any, mdp: Model) -> Integers:
    """One allowed action for each state."""
    allowed, names = mdp.allowed, mdp.names
    n_states, n_actions = allowed.shape
    policy = _policy_array(policy, allowed, names)
    if policy.shape != (n_states,):
        raise ValueError(
            f"The policy has shape {policy.shape}, but here it must be one action for each of the "
            f"{n_states} states."
        )
    known = (policy >= 0) & (policy < n_actions) & (policy == np.floor(policy))
    if not known.all():
        s = known.argmin()
        raise ValueError(
            f"In state {names.state(s)} the policy takes action {policy[s]:g}, "
            f"but actions are the whole numbers 0 to {n_actions - 1}.{_by_name(names)}"
        )
    actions = policy.astype(np.intp)
    _check_allowed(np.arange(n_states), actions, allowed, names)
    return actions


def _policy_array(policy: Any, allowed: Flags, names: Names) -> Floats:
    policy = by_labels(policy, names)
    if isinstance(policy, Mapping):
        return policy_from_dict(policy, allowed, names)
    if _is_number(policy, Real):
        raise ValueError(
            f"The policy is the one number {policy}, but it needs an action for each state. "
            "Have the policy and gamma changed places?"
        )
    if hasattr(policy, "error_bound"):
        raise ValueError("policy must be an array or a dict, not this Solution. Pass its .policy.")
    try:
        return as_floats(policy, "policy")
    except ValueError as error:
        raise ValueError(f"{error}{_by_name(names)}") from None


def _by_name(names: Names) -> str:
    return "" if names.actions is None else " To use names, give a dict {state: action}."


def _check_allowed(states: Integers, actions: Integers, allowed: Flags, names: Names) -> None:
    fine = allowed[states, actions]
    if not fine.all():
        s, a = states[fine.argmin()], actions[fine.argmin()]
        raise ValueError(
            f"In state {names.state(s)} the policy uses action {a}, which is not allowed there. "
            f"Choose among {np.flatnonzero(allowed[s]).tolist()}.{_by_name(names)}"
        )
