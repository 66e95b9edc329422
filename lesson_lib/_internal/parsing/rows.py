"""Group rows of (state, action, probability, next_state, reward) into a table."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any

from lesson_lib._internal.dicts import is_pandas
from lesson_lib._internal.names import listed, shown
from lesson_lib._internal.parsing.tables import Table
from lesson_lib.errors import ModelError

FIELDS = ("state", "action", "probability", "next_state", "reward")
EMPTY = (None, "")
ROW = f"Each row is ({', '.join(FIELDS)}), with hashable names."


def table_of_rows(rows: Any) -> Table:
    """The table that the rows describe. A state with no row of its own is terminal."""
    if is_pandas(rows) and rows.ndim == 2:
        rows = _from_frame(rows)
    if isinstance(rows, str | bytes | Mapping) or not isinstance(rows, Iterable):
        raise ModelError(
            "from_rows takes a list of rows, or a DataFrame such as pd.read_csv(path)."
        )
    table: Table = {}
    successors = {}
    for number, row in enumerate(rows, start=1):
        fields = [row[key] for key in _keys(row)] if isinstance(row, dict) else row
        try:
            state, action, p, successor, reward, *terminated = fields
            successor = None if successor == "" or successor != successor else successor
            if state in EMPTY or action in EMPTY or action != action:
                if not all(map(_is_empty, (action, p, successor, reward))):
                    raise ValueError
                table.setdefault(state, {})
                continue
            successors[successor] = number
            outcome = float(p), successor, float(reward), *terminated
            table.setdefault(state, {}).setdefault(action, []).append(outcome)
        except (TypeError, ValueError):
            raise ModelError(f"Row {number} is {shown(row)}. {_fault(fields)}") from None
    table = {state: actions for state, actions in table.items() if not _is_empty(state)}
    if not table:
        raise ModelError(f"There are no rows. {ROW}")
    terminal = {
        state: n for state, n in successors.items() if not (state is None or state in table)
    }
    _refuse_misspelt(terminal, table)
    return table | {state: {} for state in terminal}


def _is_empty(field: Any) -> bool:
    return field in EMPTY or field != field  # pandas gives NaN


def _fault(fields: Any) -> str:
    """What is wrong with a row that could not be read."""
    named = dict(zip(FIELDS, fields, strict=False)) if isinstance(fields, Iterable) else {}
    for name, field in named.items():
        if name in FIELDS[:2] and isinstance(field, str | float | None) and _is_empty(field):
            return (
                f"Its {name} is empty. If pandas took a name such as None or NA for an empty cell, "
                "read the file with keep_default_na=False."
            )
        try:
            float(field if name in ("probability", "reward") else 0)
        except (TypeError, ValueError):
            return f"Its {name}, {shown(field)}, is not a plain number such as -0.5. {ROW}"
    return ROW


def _keys(header: Iterable[Any]) -> list[Any]:
    """The names of the columns that hold the fields, as this header spells them."""
    spelt = {str(key).strip().lower().replace(" ", "_"): key for key in header}
    if missing := [field for field in FIELDS if field not in spelt]:
        raise ModelError(
            f"There is no column {listed(missing)}, only {listed(header)}. Rename the columns to "
            f"{', '.join(FIELDS)}. If they came from a file, check its separator and header line."
        )
    return [spelt[field] for field in (*FIELDS, "terminated") if field in spelt]


def _from_frame(frame: Any) -> Iterable[tuple[Any, ...]]:
    """A DataFrame's rows, with None for an empty cell and no spaces round a word."""
    frame = frame.reset_index() if set(frame.index.names) & set(FIELDS) else frame
    cells = frame[_keys(frame.columns)].convert_dtypes().astype(object)
    columns = cells.where(cells.notna(), None).to_numpy().T.tolist()
    # Names that all have one length, such as the boards "X  " and "  X", need their spaces.
    lengths = {len(name) for name in {*columns[0], *columns[3]} if type(name) is str and name}
    for i in range(len(columns)) if len(lengths) > 1 else [1]:
        columns[i] = [cell.strip() if type(cell) is str else cell for cell in columns[i]]
    state, action, p, successor, *rest = columns
    # One word among numbers, such as "end", makes pandas read that whole column as text.
    known = {str(name): name for name in set(state) - {None}}
    successor = [known.get(str(name), name) for name in successor]
    return zip(state, action, p, successor, *rest, strict=True)


def _refuse_misspelt(terminal: dict[Any, int], table: Table) -> None:
    """A slip in a next state would quietly make a terminal state, so refuse a likely one."""

    def spelling(state: Any) -> tuple[tuple[str, ...], str]:
        text = re.sub(r"\W", "", str(state).lower())
        numbers = re.findall(r"-?\d+", str(state))  # "day 9" is no slip for "day 8"
        return (text[:1], *numbers), text

    alike: dict[tuple[str, ...], dict[str, Any]] = defaultdict(dict)
    for state in table if terminal else ():
        group, text = spelling(state)
        alike[group][text] = state
    for state, number in terminal.items():
        group, text = spelling(state)
        one_slip = 1 - 1.01 / max(len(text), 4) if isinstance(state, str) else 1
        for close in get_close_matches(text, alike[group], n=1, cutoff=one_slip):
            raise ModelError(
                f"Row {number} leads to {shown(state)}, which has no rows. Is it a slip for "
                f"{shown(alike[group][close])}? If it is a terminal state, add a row with that "
                "state and None, or an empty cell, in every other field."
            )
