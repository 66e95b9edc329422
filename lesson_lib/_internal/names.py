"""The names of states and actions. Users speak in these, and the arrays in numbers."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, fields, is_dataclass
from difflib import get_close_matches
from enum import Enum
from functools import cached_property
from itertools import islice
from numbers import Real
from typing import Any, SupportsInt

import numpy as np

from lesson_lib._internal.storage import Flags

LONGEST = 200  # characters of a name in a message
LISTED = 12  # names in a message
SEARCHED = 100_000  # names among which to look for the nearest


@dataclass(frozen=True, eq=False)
class Names:
    """What the rows and columns of a model's arrays are called.

    Attributes:
        states: `states[s]` names state s. It is a range if states go by their numbers.
        actions: `actions[s][a]` names action a of state s, and is None if actions go by their
            numbers. A state that was given no action has an empty entry. In the arrays it has
            action 0, which ends the episode and is called None.
    """

    states: Sequence[Any] = range(0)
    actions: Sequence[Sequence[Any]] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.states, self.actions)  # without `_numbers`, which can be rebuilt

    @cached_property
    def _numbers(self) -> dict[Hashable, int]:
        return {state: s for s, state in enumerate(self.states)}

    @property
    def are_numbers(self) -> bool:
        """Whether every state and action goes by its number in the arrays."""
        return isinstance(self.states, range) and self.actions is None

    def index(self, state: Any) -> int:
        """The number of the state that has this name."""
        try:
            if isinstance(self.states, range):  # which can find a plain int without a search
                return self.states.index(int(state) if int(state) == state else -1)
            return self._numbers[state]
        except (KeyError, TypeError, ValueError, OverflowError):
            advice = f"The states are 0 to {len(self.states) - 1}."
            if not isinstance(self.states, range):
                advice = suggestion(state, self.states)
            raise ValueError(f"The model has no state {shown(state)}. {advice}") from None

    def action(self, s: SupportsInt, a: SupportsInt) -> Any:
        """The name of action a in state s."""
        if self.actions is None:
            return int(a)
        names = self.actions[int(s)]
        return names[int(a)] if names else None

    def offered(self, s: int, allowed: Flags) -> dict[Any, int]:
        """The number of each action that state s offers, by its name."""
        if self.actions is not None and not self.actions[s]:
            return {}
        return {self.action(s, a): a for a in np.flatnonzero(allowed[s]).tolist()}

    def column(self, s: int, action: Any, offered: dict[Any, int]) -> int:
        """The number of the action that has this name, among those that state s offers."""
        try:
            return offered[action] if offered or action is not None else 0
        except (KeyError, TypeError):
            choice = f"actions [{listed(offered)}]" if offered else "no action"
            raise ValueError(
                f"State {self.state(s)} offers {choice}, not {shown(action)}."
            ) from None

    def state(self, s: SupportsInt) -> str:
        """State s, as a message writes it."""
        return shown(self.states[int(s)])

    def pair(self, s: SupportsInt, a: SupportsInt) -> str:
        """State s and action a, as a message writes them."""
        return pair(self.states[int(s)], self.action(s, a))


def plain(name: Any) -> Any:
    """The name with Python's numbers for NumPy's, which print as `np.int64(3)`."""
    if type(name) is tuple:
        return tuple(map(plain, name))
    return name.item() if isinstance(name, np.number | np.bool_ | np.str_) else name


def shown(name: Any) -> str:
    """A name, or any value of the user's, as a message writes it."""
    try:
        text = repr(plain(name))
    except (RecursionError, ValueError):  # too deeply nested, or an integer of too many digits
        return f"<a huge {type(name).__name__}>"
    return text if len(text) <= LONGEST else f"{text[:LONGEST]}..."


def label(name: Any, most: int | None = 60) -> str:
    """A name as a table or a picture writes it: with no quotes, and at most this long."""
    if isinstance(name, tuple):
        text = f"({', '.join(label(part, most) for part in name)})"
    elif isinstance(name, frozenset):  # whose order may change from run to run
        text = f"{{{', '.join(sorted(label(part, most) for part in name))}}}"
    elif isinstance(name, Enum):
        text = str(name.name)
    else:
        text, kind = str(name), type(name)
        # A dataclass loses the names of its fields, unless it has its own way to print.
        if is_dataclass(kind) and text.startswith(f"{kind.__qualname__}("):
            text = kind.__name__ + label(parts_of(name), most)
    return text if most is None or len(text) <= most else f"{text[: most - 1]}…"


def component_names(states: Sequence[Any]) -> list[Any]:
    """What the parts of the commonest tuple or dataclass are called: its fields, or 0, 1, 2..."""
    if isinstance(states, range):
        return []
    kinds = Counter((type(state), len(parts)) for state in states if (parts := parts_of(state)))
    for (kind, length), _ in kinds.most_common(1):
        return _field_names(kind) or list(getattr(kind, "_fields", range(length)))
    return []


def components(state: Any, names: list[Any]) -> tuple[Any, ...]:
    """The parts of a state that `component_names` names. A state of another form has none."""
    if isinstance(state, tuple):
        return state if len(state) == len(names) else ()
    return parts_of(state) if _field_names(type(state)) == names else ()


def parts_of(state: Any) -> tuple[Any, ...]:
    """The items of a tuple, or the fields of a dataclass. Anything else has none."""
    if isinstance(state, tuple):
        return state
    return tuple(getattr(state, name) for name in _field_names(type(state)))


def _field_names(kind: Any) -> list[str]:
    """The fields that tell two states of a dataclass apart. Other types have none."""
    return [field.name for field in fields(kind) if field.compare] if is_dataclass(kind) else []


def pair(state: Any, action: Any) -> str:
    """A state and an action, as a message writes them."""
    return f"state {shown(state)}, action {shown(action)}"


def listed(names: Iterable[Any], most: int = LISTED) -> str:
    """The first few names, with commas between them."""
    first = [shown(name) for name in islice(names, most + 1)]
    return ", ".join(first if len(first) <= most else [*first[:most], "..."])


def suggestion(unknown: Any, names: Iterable[Any]) -> str:
    """A sentence that gives the known name nearest to an unknown one, or else some examples."""
    known = list(islice(names, SEARCHED))
    nearest = min(known, key=lambda name: _distance(unknown, name))
    if _distance(unknown, nearest) < np.inf:
        return f"The nearest is {shown(nearest)}."
    texts = {_text(name): name for name in known[: SEARCHED // 20]}
    if close := get_close_matches(_text(unknown), texts, n=1):
        return f"The nearest is {shown(texts[close[0]])}."
    return f"The states are {listed(known, 5)}."


def _text(name: Any) -> str:
    return shown(name).strip("'").lower()


def _distance(a: Any, b: Any) -> float:
    """How far apart two numbers are, or two tuples that differ only in their numbers."""
    if isinstance(a, tuple | list) and isinstance(b, tuple) and len(a) == len(b):
        return sum(map(_distance, a, b))
    if isinstance(a, Real) and isinstance(b, Real):
        return abs(float(a) - float(b))
    return 0 if type(a) is type(b) and isinstance(a, Hashable) and a == b else np.inf
