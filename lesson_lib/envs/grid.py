"""Gridworlds of any size, with slip, walls and terminal cells."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lesson_lib._internal.arguments import as_count, as_fraction
from lesson_lib._internal.outcomes import ArrivalOutcomes
from lesson_lib._internal.parsing.tidying import zero_if_cancelled
from lesson_lib._internal.storage import Flags, Floats, Integers, assemble, check_size
from lesson_lib.errors import ModelError
from lesson_lib.mdp import MDP, preset

MOVES = ((-1, 0), (0, 1), (1, 0), (0, -1))  # up, right, down, left, as (row, column) steps


@dataclass(frozen=True, eq=False)
class Grid:
    """The map of a gridworld. Its model is `.mdp`.

    The state is `row * columns + column`, and actions 0 to 3 go up, right, down and left. A move
    into a wall or off the edge enters the same cell again. Walls keep their state numbers, and
    are worth 0.

    Attributes:
        walls: Which cells cannot be entered.
        terminals: Which cells end the episode.
        rewards: The reward for entering each cell.
        slip: The chance of moving sideways instead, split equally between the two sides.
        starts: The states in which an episode may begin, each with the same chance.
    """

    walls: Flags
    terminals: Flags
    rewards: Floats
    slip: float = 0.0
    starts: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        as_fraction(self.slip, "slip")
        for name, kind in ("walls", None), ("terminals", None), ("rewards", float):
            object.__setattr__(self, name, np.asarray(getattr(self, name), kind))
        same = self.walls.shape == self.terminals.shape == self.rewards.shape
        if not same or self.walls.ndim != 2 or self.walls.size == 0:
            raise ModelError("walls, terminals and rewards must have one shape: (rows, columns).")
        if self.walls.dtype != bool or self.terminals.dtype != bool:
            raise ModelError("walls and terminals must be arrays of True and False.")
        if not np.isfinite(self.rewards).all():
            row, column = np.argwhere(~np.isfinite(self.rewards))[0]
            raise ModelError(f"The reward of cell ({row}, {column}) must be finite.")
        starts = tuple(as_count(s, "A start", least=0) for s in self.starts)
        object.__setattr__(self, "starts", starts)
        for s in starts:
            if s >= self.walls.size or self.walls.flat[s]:
                raise ModelError(f"State {s} cannot be a start: it is a wall, or off the grid.")

    @classmethod
    def square(
        cls, size: int, slip: float = 0.0, terminals: Iterable[tuple[int, int]] | None = None
    ) -> "Grid":
        """An open square where every move costs 1. By default the last cell is the terminal."""
        size = as_count(size, "size")
        _check_cells(size * size, as_fraction(slip, "slip"))
        ends = np.zeros((size, size), dtype=bool)
        for cell in [(size - 1, size - 1)] if terminals is None else terminals:
            if np.shape(cell) != (2,) or not all(index in range(size) for index in cell):
                raise ModelError(
                    f"The terminal {cell!r} is not a cell of this grid. Give a list of "
                    f"(row, column) pairs, each number from 0 to {size - 1}."
                )
            ends[int(cell[0]), int(cell[1])] = True
        return cls(np.zeros_like(ends), ends, np.broadcast_to(-1.0, ends.shape), slip)

    @classmethod
    def from_picture(
        cls,
        picture: str,
        slip: float = 0.0,
        rewards: Mapping[str, float] | None = None,
        terminals: str = "G",
    ) -> "Grid":
        """Read a map with one character for each cell. Spaces and empty lines are ignored.

        Args:
            picture: `.` is floor, `#` a wall, `G` a goal, and `S` floor that marks a start.
            slip: The chance of moving sideways.
            rewards: The reward for entering each kind of cell, which may add new characters.
                Any that is not given is that of `.`, which is -1 unless given.
            terminals: The characters that end the episode.

        >>> grid = Grid.from_picture(". S G\\n. # X", rewards={"X": -10}, terminals="GX")
        >>> grid.start, grid.rewards[1], grid.pits[1]
        (1, array([ -1.,  -1., -10.]), array([False, False,  True]))
        """
        if not isinstance(picture, str):
            raise ModelError("The picture must be one string, with a line for each row.")
        rows = ["".join(line.split()) for line in picture.splitlines() if line.strip()]
        if len({len(row) for row in rows}) != 1:
            raise ModelError("The picture needs at least one row, and rows of equal length.")
        _check_cells(len(rows) * len(rows[0]), as_fraction(slip, "slip"))
        given = dict(rewards or {})
        legend = dict.fromkeys([*".#SG", *terminals], given.get(".", -1.0)) | given
        if unknown := set("".join(rows)) - set(legend):
            raise ModelError(
                f"The picture uses {min(unknown)!r}, which has no meaning yet. "
                "Name it in `rewards` or `terminals`, or use . # S G."
            )
        cells = np.array([list(row) for row in rows])
        reward = np.array([[legend[cell] for cell in row] for row in rows], dtype=float)
        starts = tuple(np.flatnonzero(cells == "S").tolist())
        return cls(cells == "#", np.isin(cells, list(terminals)), reward, slip, starts)

    @property
    def shape(self) -> tuple[int, int]:
        """(rows, columns)."""
        return self.walls.shape[0], self.walls.shape[1]

    @property
    def start(self) -> int:
        """The state marked `S`."""
        if len(self.starts) != 1:
            raise ModelError(
                f"This grid has {len(self.starts)} starts, not one. Mark one cell of its picture "
                "with S, or use `starts`."
            )
        return self.starts[0]

    @property
    def pits(self) -> Flags:
        """The terminal cells that are bad news. The other terminal cells are goals.

        A pit pays nothing or costs, and is worse than some other ending or than every floor cell.
        """
        floor = self.rewards[~self.walls & ~self.terminals]
        worst_floor = floor.min() if floor.size else -np.inf
        benchmark = self.rewards.max(where=self.terminals, initial=worst_floor)
        return self.terminals & (self.rewards <= 0) & (self.rewards < benchmark)

    def destinations(self, action: int) -> Integers:
        """For each state, where a move in this direction lands."""
        rows, columns = self.shape
        down, right = MOVES[action]
        row = np.clip(np.arange(rows, dtype=np.int32) + down, 0, rows - 1)
        column = np.clip(np.arange(columns, dtype=np.int32) + right, 0, columns - 1)
        target = (row[:, None] * columns + column).ravel()
        blocked = np.flatnonzero(self.walls.ravel()[target])
        target[blocked] = blocked
        return target

    @cached_property
    def mdp(self) -> MDP:
        """The grid as a model."""
        S, slip = self.walls.size, float(self.slip)
        _check_cells(S, slip)
        turns = {0: 1 - slip, -1: slip / 2, 1: slip / 2} if slip else {0: 1.0}
        lands = [self.destinations(action) for action in range(4)]
        reward = self.rewards.ravel()
        successor = np.empty((S, 4, len(turns)), dtype=np.int32)
        R = np.zeros((S, 4))
        for action in range(4):
            targets = [lands[(action + turn) % 4] for turn in turns]
            successor[:, action] = np.stack(targets, axis=1)
            terms = [p * reward[t] for p, t in zip(turns.values(), targets, strict=True)]
            R[:, action] = zero_if_cancelled(sum(terms), sum(map(np.abs, terms)), len(terms))
        del lands, targets, terms

        probability = np.empty(successor.shape)
        probability[:] = list(turns.values())
        inactive = np.flatnonzero(self.walls | self.terminals)
        ends = np.zeros((S, 4))
        probability[inactive], R[inactive], ends[inactive] = 0, 0, 1
        starts = np.arange(0, successor.size + 1, len(turns), dtype=np.int32)
        P = assemble(starts, successor.ravel(), probability.ravel(), S)
        # Where all cells pay alike, one number is enough, and a huge grid takes no more memory.
        outcomes = ArrivalOutcomes((reward if (reward != reward[0]).any() else reward[:1]).copy())
        begins = np.bincount(self.starts, minlength=S) / len(self.starts) if self.starts else None
        return preset(MDP(P, R, np.ones((S, 4), dtype=bool), ends, begins), outcomes=outcomes)


def _check_cells(n_cells: int, slip: float) -> None:
    check_size(n_cells, 4, n_cells * 4 * (3 if slip else 1))


def gridworld(
    size: int, slip: float = 0.0, terminals: Iterable[tuple[int, int]] | None = None
) -> MDP:
    """An open `size` x `size` grid in which every move costs 1.

    The state is `row * size + column`, and actions 0 to 3 go up, right, down and left.

    Args:
        size: The length of a side.
        slip: The chance of moving sideways instead, split equally between the two sides.
        terminals: (row, column) pairs; by default the last cell.

    >>> gridworld(4, terminals=[(0, 0), (3, 3)])
    MDP(n_states=16, n_actions=4)
    """
    return Grid.square(size, slip, terminals).mdp
