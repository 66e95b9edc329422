"""What every answer can do: be read by name, or in rows for a notebook, pandas or a CSV file."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from io import StringIO
from itertools import groupby, islice
from os import PathLike
from typing import Any

import numpy as np

from lesson_lib._internal.arguments import as_count
from lesson_lib._internal.names import component_names, components, label, plain
from lesson_lib.mdp import MDP
from lesson_lib.solver.report_format import counted

Row = dict[str, Any]  # by the names of the columns
SHOWN_ACTIONS = 4  # in one cell of a notebook's table
OTHERS = "For others, use .table(states), .to_pandas() or .to_csv(path)."


class Answer:
    """Values and a policy for a model. In a plan, both have time for their first axis."""

    mdp: MDP
    values: Any
    policy: Any
    optimal = False  # whether it has the `action_values` and `optimal_actions` of an optimum

    def value(self, state: Any) -> float:
        """The value of the state that has this name."""
        return self.values.item(self.mdp.index(state))

    def action(self, state: Any) -> Any:
        """The name of the policy's action in this state; None if the state offers no action."""
        s = self.mdp.index(state)
        if isinstance(action := _choice(self, s), dict):
            raise ValueError(
                f"In state {self.mdp.names.state(s)} this policy picks its action at random. "
                f"The probabilities are in .policy[{s}]."
            )
        return action

    def table(
        self, states: Iterable[Any] | None = None, *, rows: int = 20, digits: int | None = None
    ) -> Any:
        """A picture of each state's action and value, with the columns of `to_pandas`.

        A plan's row covers the times over which the action is the same. Its value is for the first.

        Args:
            states: A list of the states to show; by default, all of them.
            rows: The most rows to show.
            digits: Decimal places. By default they suit the size of the values.

        >>> from lesson_lib import envs, solve
        >>> solve(envs.gridworld(2), gamma=1).table([0, 1])
        state  action   value  next best  margin
            0       1  -2.000          2     tie
            1       2  -1.000          0   1.000
        """
        from lesson_lib import views

        numbers, most = _numbers(states, self.mdp), as_count(rows, "rows")
        found = _rows(self, numbers[: most + 1])
        shown = [*islice(_stretches(found) if "time" in _columns(self) else found, most + 1)]
        digits = _digits(digits, [row["value"] for row in shown[:most]])
        over = self.mdp.outcomes.without_actions(self.mdp)
        header = [name.replace("_", " ") for name in _columns(self) if name != "ties"]
        cells = [_cells(row, over[self.mdp.index(row["state"])], digits) for row in shown[:most]]
        table = views.table(
            header, [[row[name] for name in header] for row in cells], digits=digits
        )
        if len(shown) <= most:
            return table
        part = counted(most, "row") if "time" in header else f"{most:,} of {len(numbers):,} states"
        return views.panels(table, caption=f"The first {part}. {OTHERS}")

    def _repr_html_(self) -> str:
        return self.table()._repr_html_()

    def to_pandas(self) -> Any:
        """A DataFrame of `state`, `action` and `value`. This needs pandas, which you install.

        A plan adds `time`. An optimal `Solution` adds `ties`, the other actions that are as good;
        `next_best`, the best of the other actions; and `margin`, what taking that one once would
        lose. The parts of a tuple or dataclass follow, as `state_0`, `state_1` or `state_<field>`.
        """
        import pandas as pd

        # Left to itself, pandas would turn the names 1 and None into 1.0 and NaN.
        series = {
            name: pd.Series(column, dtype=object if len({*map(type, column)}) > 1 else None)
            for name, *column in zip(*_records(self), strict=True)
        }
        return pd.DataFrame(series)

    def to_csv(self, path: str | PathLike[str] | None = None) -> str | None:
        """Write the columns of `to_pandas` to a UTF-8 file or, with no path, return the text.

        A name that a spreadsheet would take for a formula gets an apostrophe in front.
        """
        lines = (map(_csv_cell, record) for record in _records(self))
        if path is None:
            csv.writer(text := StringIO()).writerows(lines)
            return text.getvalue()
        with open(path, "w", encoding="utf-8", errors="backslashreplace", newline="") as file:
            csv.writer(file).writerows(lines)
        return None


def _columns(answer: Answer) -> list[str]:
    if answer.values.ndim == 2:
        return ["state", "time", "action", "value"]
    return ["state", "action", "value", *["ties", "next_best", "margin"] * answer.optimal]


def _rows(answer: Answer, states: Sequence[int]) -> Iterator[Row]:
    """The rows for the states that have these numbers."""
    names, values = answer.mdp.names, answer.values
    rivals = _rivals(answer, states)
    for s in states:
        if values.ndim == 1:
            row = {"state": names.states[s], "action": _choice(answer, s), "value": values.item(s)}
            yield row | next(rivals) if answer.optimal else row
            continue
        for time, a in enumerate(answer.policy[:, s].tolist()):
            action, value = names.action(s, a), values.item(time, s)
            yield {"state": names.states[s], "time": time, "action": action, "value": value}


def _choice(answer: Answer, s: int) -> Any:
    """The name of the action in state s, or `{action: probability}` if there are several."""
    names, choice = answer.mdp.names, answer.policy[s]
    taken = np.flatnonzero(choice) if choice.ndim else [choice]
    if len(taken) > 1:
        return {names.action(s, a): choice.item(a) for a in taken}
    return names.action(s, taken[0])


def _rivals(solution: Any, states: Sequence[int]) -> Iterator[Row]:
    """For each of these states, how the other actions compare with the chosen one."""
    names, numbers = solution.mdp.names, np.array(states, dtype=int)
    chosen = np.arange(len(numbers)), solution.policy[numbers]
    q, tied = solution.action_values[numbers], solution.optimal_actions[numbers]
    best = q[chosen]
    q[chosen], tied[chosen] = -np.inf, False
    second, has_tie = q.max(axis=1), tied.any(axis=1)
    # Of the actions that are equally good, to within the error, take the first.
    others = (q >= second[:, None] - 2 * solution.error_bound).argmax(axis=1)
    for i, s in enumerate(states):
        if has_tie[i]:
            ties = tuple(names.action(s, a) for a in tied[i].nonzero()[0])
            yield {"ties": ties, "next_best": ties[0], "margin": 0.0}
        elif second.item(i) > -np.inf:
            margin = best.item(i) - second.item(i)
            yield {"ties": (), "next_best": names.action(s, others[i]), "margin": margin}
        else:
            yield {"ties": (), "next_best": None, "margin": np.nan}


def _stretches(rows: Iterable[Row]) -> Iterator[Row]:
    """One row for each stretch of time in which a state's action stays the same."""
    for _, (first, *later) in groupby(rows, lambda row: (row["state"], row["action"])):
        yield first | {"time": f"{first['time']} to {later[-1]['time']}"} if later else first


def _cells(row: Row, ended: bool, digits: int) -> Row:
    """A row as a notebook's table writes it."""
    from lesson_lib import views

    action, ties, margin = row["action"], row.get("ties"), row.get("margin", np.nan)
    cells = row | {"state": label(row["state"]), "action": label(action)}
    if isinstance(action, dict):
        cells["action"] = _few(f"{label(a)} ({views.fmt(p)})" for a, p in action.items())
    if ended or np.isnan(margin):
        return cells | {"next best": "", "margin": ""} | ({"action": "(end)"} if ended else {})
    if ties:
        return cells | {"next best": _few(map(label, ties)), "margin": "tie"}
    # A margin of 0.00 would look like a tie.
    text = views.fmt(margin, digits) if round(margin, digits) else views.sci(margin, floor=0)
    return cells | {"next best": label(row["next_best"]), "margin": text}


def _numbers(states: Any, mdp: MDP) -> Sequence[int]:
    """The numbers of the states that a table was asked for."""
    if states is None:
        return range(mdp.n_states)
    several = isinstance(states, Iterable) and not isinstance(states, str)
    if not several or (isinstance(states, tuple | frozenset) and states in mdp.states):
        raise ValueError(f"states must be a list of states, such as [{states!r}].")
    return [mdp.index(state) for state in states]


def _digits(digits: int | None, values: list[float]) -> int:
    """Those asked for, or else four figures of the largest value, and at least two places."""
    from lesson_lib import views

    if digits is not None:
        return as_count(digits, "digits", least=0)
    largest = float(views.sci(max(filter(np.isfinite, np.abs(values)), default=0), floor=0))
    return int(np.clip(3 - np.floor(np.log10(largest or 1)), 2, 12))


def _few(texts: Iterable[str]) -> str:
    first = list(texts)
    more = [f"and {len(first) - SHOWN_ACTIONS:,} more"] if len(first) > SHOWN_ACTIONS else []
    return ", ".join(first[:SHOWN_ACTIONS] + more)


def _records(answer: Answer) -> Iterator[list[Any]]:
    """The names of the columns and then every row, with a column for each part of the state."""
    parts = component_names(answer.mdp.states)
    yield _columns(answer) + [f"state_{part}" for part in parts]
    for row in _rows(answer, range(answer.mdp.n_states)):
        yield [*row.values(), *(components(row["state"], parts) or [None] * len(parts))]


def _csv_cell(entry: Any) -> Any:
    entry = plain(entry)
    if entry is None or type(entry) in (int, float):
        return entry if entry == entry else None  # NaN is left empty too
    text = "" if entry == () else label(entry, most=None)
    # A spreadsheet would run text such as =A1 as a formula. Some split a line at ; or a tab.
    return re.sub(r"""(^|[;\t\r\n])([\s"]*[=+@-](?!$))""", r"\1'\2", text)
