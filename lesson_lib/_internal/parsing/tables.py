"""Read a table, or rows, as the rules that look each state and action up in it."""

from collections.abc import Iterable, Mapping
from itertools import islice
from operator import length_hint
from typing import Any

from lesson_lib._internal.dicts import by_labels, is_pandas
from lesson_lib._internal.names import pair, shown, suggestion
from lesson_lib._internal.parsing.exploring import MAX_EXPLORED, Explorer
from lesson_lib._internal.parsing.layouts import is_sparse
from lesson_lib._internal.parsing.rules import NONE_IS_NO_STATE, read_explored
from lesson_lib._internal.parsing.tidying import Parsed
from lesson_lib._internal.parsing.twins import refuse_twins
from lesson_lib._internal.parsing.validation import OUTCOME
from lesson_lib._internal.storage import MAX_TRANSITIONS, check_size
from lesson_lib.errors import ModelError

Table = dict[Any, dict[Any, Any]]


def read_table(given: Any) -> Parsed:
    """Read `table[state][action] = [(probability, next_state, reward), ...]`."""
    if is_pandas(given) and "probability" in map(str.lower, map(str, given.keys())):
        raise ModelError("This DataFrame has a row for each outcome, so use MDP.from_rows.")
    table = _as_dicts(by_labels(given))
    if None in table:
        raise ModelError(NONE_IS_NO_STATE)
    explorer = Explorer(table, MAX_TRANSITIONS)
    explorer.run(lambda state: tuple(table.get(state, ())), lambda state, a: table[state][a])
    for missing in [*explorer.states[len(table) :], *explorer.last_states]:
        if missing is not None and missing not in table:
            refuse_twins([*table, missing])
            place = next(
                pair(state, action)
                for state, actions in table.items()
                for action, outcomes in actions.items()
                if any(outcome[1] in [missing] for outcome in outcomes)
            )
            raise ModelError(
                f"In {place} leads to {shown(missing)}, but there is no state {shown(missing)}. "
                f"{suggestion(missing, table)} If it is terminal, give it an entry with no "
                f"actions, {shown(missing)}: {{}}, or lead to None instead."
            )
    return read_explored(explorer)


def _as_dicts(given: Any) -> Table:
    """The table with dicts for its lists. One past the limits is refused before it is all read."""
    table: Table = {}
    n_states, n_outcomes = length_hint(given), 0
    check_size(n_states, 1, n_states)
    is_collection = isinstance(given, Iterable) and not (isinstance(given, str) or is_sparse(given))
    for state, row in _items(given) if is_collection else ():
        try:
            table[state] = actions = row if type(row) is dict else dict(_items(row))
        except TypeError:
            raise ModelError(
                f"In state {shown(state)}, table[{shown(state)}] must be a list or dict of "
                "actions. For a terminal state it is empty: {}."
            ) from None
        if not (actions or isinstance(row, Mapping) or isinstance(given, Mapping)):
            raise ModelError(  # among nested lists, an empty one is more often never filled in
                f"In this table state {state} has no action. Write a terminal state as {{}}."
            )
        try:
            n_outcomes += sum(map(len, actions.values()))
        except TypeError:
            table[state] = {action: _as_list(state, action, actions[action]) for action in actions}
        check_size(max(n_states, len(table)), 1, n_outcomes, at_least=True)
    if not table:
        raise ModelError(
            f"The table must be a non-empty list or dict with table[s][a] = [{OUTCOME}, ...]. "
            "For a Gymnasium environment use MDP.from_gymnasium, and for a matrix MDP.from_arrays."
        )
    return table


def _items(collection: Any) -> Iterable[tuple[Any, Any]]:
    return collection.items() if hasattr(collection, "items") else enumerate(collection)


def _as_list(state: Any, action: Any, outcomes: Any) -> list[Any]:
    try:
        return [*islice(outcomes, MAX_EXPLORED)]  # a generator may never end
    except TypeError:
        fault = f"must be a list of outcomes {OUTCOME}."
        raise ModelError(f"In {pair(state, action)} {fault}") from None
