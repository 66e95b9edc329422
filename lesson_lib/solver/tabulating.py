"""A solution or a plan in rows: for a notebook, a DataFrame or a CSV file."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from io import StringIO
from itertools import chain, groupby
from os import PathLike
from typing import Any, NamedTuple

import numpy as np

from lesson_lib._internal.arguments import as_count
from lesson_lib._internal.names import Names, component_names, components, label, plain
from lesson_lib.solver.report_format import counted

# The modules of these two classes import this one, so it cannot import them.
Solution = Any
Plan = Any
Records = tuple[list[str], Iterator[tuple[Any, ...]]]  # the names of the columns, and every row
BLOCK = 100_000  # action values compared at a time
SHOWN_ACTIONS = 4  # in one cell of a notebook's table
OTHERS = "For others, use .table(states), .to_pandas() or .to_csv(path)."


class Row(NamedTuple):
    """One state of a solution. `Solution.to_pandas` says what each field means."""

    state: Any
    action: Any
    value: float
    ties: tuple[Any, ...] = ()
    next_best: Any = None
    margin: float = np.nan


def rows(solution: Solution, states: Sequence[int]) -> Iterator[Row]:
    """The rows for the states that have these numbers."""
    size = max(1, BLOCK // solution.mdp.n_actions)
    make = _optimal_rows if solution.optimal else _evaluated_rows
    for first in range(0, len(states), size):
        yield from make(solution, np.array(states[first : first + size]))


def _optimal_rows(solution: Solution, states: np.ndarray) -> Iterator[Row]:
    names, chosen = solution.mdp.names, (np.arange(len(states)), solution.policy[states])
    q, tied = solution.action_values[states], solution.optimal_actions[states]
    best = q[chosen]
    q[chosen], tied[chosen] = -np.inf, False
    second, has_tie = q.max(axis=1), tied.any(axis=1)
    # Of the actions that are equally good, to within the error, take the first.
    others = (q >= second[:, None] - 2 * solution.error_bound).argmax(axis=1)
    others = np.where(has_tie, tied.argmax(axis=1), others)
    margins = np.where(has_tie, 0.0, np.where(second > -np.inf, best, 0) - second)
    columns = states, chosen[1], solution.values[states], has_tie, others, margins
    for i, (s, a, value, tie, other, margin) in enumerate(
        zip(*(column.tolist() for column in columns), strict=True)
    ):
        ties = tuple(names.action(s, b) for b in np.flatnonzero(tied[i])) if tie else ()
        rival = (names.action(s, other), margin) if margin < np.inf else ()
        yield Row(names.states[s], names.action(s, a), value, ties, *rival)


def _evaluated_rows(solution: Solution, states: np.ndarray) -> Iterator[Row]:
    names = solution.mdp.names
    for s in states.tolist():
        choice = solution.policy[s]
        taken = np.flatnonzero(choice) if choice.ndim else [choice]
        action = names.action(s, taken[0])
        if len(taken) > 1:
            action = {names.action(s, a): choice.item(a) for a in taken}
        yield Row(names.states[s], action, solution.values.item(s))


def picture(solution: Solution, states: Iterable[Any] | None, most: int, digits: int | None) -> Any:
    """The table that a notebook shows."""
    from lesson_lib import views

    mdp = solution.mdp
    numbers, most = _numbers(states, mdp.names), as_count(most, "rows")
    shown, over = list(rows(solution, numbers[:most])), mdp.outcomes.without_actions(mdp)
    digits = _digits(digits, [row.value for row in shown])

    def margin(row: Row) -> str:
        if np.isnan(row.margin):
            return ""
        if row.ties:
            return "tie"
        text = views.fmt(row.margin, digits)
        return text if float(text) else views.sci(row.margin, floor=0)  # 0.00 would look like a tie

    def cells(s: int, row: Row) -> list[Any]:
        if over[s]:
            return [label(row.state), "(end)", row.value, "", ""][: len(header)]
        action = label(row.action)
        if isinstance(row.action, dict):
            action = _few(f"{label(a)} ({views.fmt(p)})" for a, p in row.action.items())
        rivals = "" if np.isnan(row.margin) else _few(map(label, row.ties or [row.next_best]))
        return [label(row.state), action, row.value, rivals, margin(row)][: len(header)]

    header = ["state", "action", "value", *(["next best", "margin"] if solution.optimal else [])]
    table = views.table(header, map(cells, numbers, shown), digits=digits)
    if len(numbers) <= most:
        return table
    caption = f"The first {most:,} of {counted(len(numbers), 'state')}. {OTHERS}"
    return views.panels(table, caption=caption)


def plan_picture(plan: Plan, states: Iterable[Any] | None, most: int, digits: int | None) -> Any:
    """A row for each stretch of time in which a state's action stays the same."""
    from lesson_lib import views

    numbers, most = _numbers(states, plan.names), as_count(most, "rows")
    body: list[list[Any]] = []
    for s in numbers[:most]:
        state, first = plan.names.states[s], 0
        for a, stretch in groupby(plan.policy[:, s].tolist()):
            last = first + len(list(stretch)) - 1
            times = f"{first} to {last}" if last > first else str(first)
            ended = plan.names.actions is not None and not plan.names.actions[s]
            action = "(end)" if ended else label(plan.names.action(s, a))
            body.append([label(state), times, action, plan.values.item(first, s)])
            first = last + 1
    digits = _digits(digits, [row[-1] for row in body[:most]])
    table = views.table(["state", "time", "action", "value"], body[:most], digits=digits)
    if max(len(body), len(numbers)) <= most:
        return table
    return views.panels(table, caption=f"The first {counted(most, 'row')}. {OTHERS}")


def _numbers(states: Any, names: Names) -> Sequence[int]:
    """The numbers of the states that a table was asked for."""
    if states is None:
        return range(len(names.states))
    if isinstance(states, str) or not isinstance(states, Iterable) or names.has_collection(states):
        raise ValueError(f"states must be a list of states, such as [{states!r}].")
    return [names.index(state) for state in states]


def _digits(digits: int | None, values: list[float]) -> int:
    """Those asked for, or else four figures of the largest value, and at least two places."""
    from lesson_lib import views

    if digits is not None:
        return as_count(digits, "digits", least=0)
    largest = float(views.sci(max(map(abs, filter(np.isfinite, values)), default=0), floor=0))
    return int(np.clip(3 - np.floor(np.log10(largest or 1)), 2, 12))


def _few(texts: Iterable[str]) -> str:
    first = list(texts)
    more = [f"and {len(first) - SHOWN_ACTIONS:,} more"] if len(first) > SHOWN_ACTIONS else []
    return ", ".join(first[:SHOWN_ACTIONS] + more)


def records(solution: Solution) -> Records:
    """A row for each state."""
    fields = Row._fields[: None if solution.optimal else 3]
    body = (row[: len(fields)] for row in rows(solution, range(solution.mdp.n_states)))
    return _with_components([*fields], body, solution.mdp.states)


def plan_records(plan: Plan) -> Records:
    """A row for each state at each time when there is a decision."""
    body = (
        (state, time, plan.names.action(s, a), plan.values.item(time, s))
        for s, state in enumerate(plan.names.states)
        for time, a in enumerate(plan.policy[:, s].tolist())
    )
    return _with_components(["state", "time", "action", "value"], body, plan.names.states)


def _with_components(header: list[str], body: Iterable[Any], states: Sequence[Any]) -> Records:
    """Add a column for each component of the state with which a row begins."""
    parts = component_names(states)
    blank = (None,) * len(parts)
    longer = ((*row, *(components(row[0], parts) or blank)) for row in body)
    return header + [f"state_{part}" for part in parts], longer


def data_frame(header: list[str], body: Iterable[tuple[Any, ...]]) -> Any:
    """Every row, in pandas."""
    import pandas as pd

    columns = [*map(list, zip(*body, strict=True))] or [[] for _ in header]
    # Left to itself, pandas would turn the names 1 and None into 1.0 and NaN.
    series = (pd.Series(c, dtype=object if len({*map(type, c)}) > 1 else None) for c in columns)
    return pd.DataFrame(dict(zip(header, series, strict=True)))


def to_csv(header: list[str], body: Iterable[Any], path: str | PathLike[str] | None) -> str | None:
    """Every row, with numbers in full: in a file or, with no path, as text."""
    lines = (map(_csv_cell, row) for row in chain([header], body))
    if path is None:
        csv.writer(text := StringIO()).writerows(lines)
        return text.getvalue()
    with open(path, "w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        csv.writer(file).writerows(lines)
    return None


def _csv_cell(entry: Any) -> Any:
    entry = plain(entry)
    if entry is None or type(entry) in (int, float):
        return entry if entry == entry else None  # NaN is left empty too
    text = "" if entry == () else label(entry, most=None)
    # A spreadsheet would run text such as =A1 as a formula. Some split a line at ; or a tab.
    return re.sub(r"""(^|[;\t\r\n])([\s"]*[=+@-](?!$))""", r"\1'\2", text)
