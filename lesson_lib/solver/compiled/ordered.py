"""In-place sweeps that move outwards from where the agent is heading, for large sparse models.

A state's value depends mostly on states nearer the goal. So on the first pass a window slides along
the states in order of distance, and is swept until its near edge settles, while it is still in the
cache. Whole sweeps in the same order follow. The result is only a start, so it costs no accuracy.
"""

from collections.abc import Iterator
from itertools import count
from math import ceil

import numpy as np

from lesson_lib._internal.linear import factorising_price
from lesson_lib._internal.storage import Flags, Floats, Integers
from lesson_lib._internal.threads import in_parallel
from lesson_lib.solver.compiled import Index, Rows, compiled, inlined, rows_of, u
from lesson_lib.solver.compiled.searching import nearest_first
from lesson_lib.solver.task import Task
from lesson_lib.steps import Step

Packed = tuple[Integers, Floats, Floats]  # rows of equal length: columns, weights, rewards

LEVELS, BLOCK = 4, 1024  # a block spans at least this many distances, and about this many states
WINDOW = 10  # blocks, at most
WINDOW_SWEEPS = 4  # policy-only sweeps after each greedy one, in the window
WHOLE_SWEEPS = 40  # and, at most, on later passes
SOLVES = 2  # the passes stop when they have cost as much as this many linear solves
SLAB = 16 * 10**6  # transitions copied at a time, so that a huge model is never held twice


def swept_outwards(task: Task, start: Floats, goals: Integers) -> Step:
    """Better values than `start`, if some states are far from the goals. Otherwise it is no help.

    `start` should lie below the answer: in-place sweeps then use good news at once.
    """
    mdp = task.mdp
    (S, A), K = mdp.R.shape, mdp.n_successors
    order, distance = nearest_first(mdp, goals)
    edges = np.flatnonzero(np.diff(distance[order] // LEVELS, prepend=-1))
    if len(edges) < WINDOW or 6 * mdp.P.nnz < K * S * A:  # every row is padded to the longest
        return Step(start)
    price = factorising_price(S, K * S, width=S / (LEVELS * len(edges)))
    edges = edges[np.unique(edges // BLOCK, return_index=True)[1]]
    order = np.append(order, np.flatnonzero(np.isinf(distance)).astype(np.uint32))
    sweeps = Sweeps(task, order, np.append(edges, S), start)

    # Values that start at 0 say nothing of the answer's size, so let the rewards say it.
    settled = (task.target(start) or task.target(np.full(S, mdp.R.max()))) / 4
    for blocks in sweeps.slabs():
        # The overlap settled on the low values beyond it, so without a reset it would look calm.
        sweeps.own[:] = start[order[sweeps.held :][: sweeps.size]]
        sweeps.slide(blocks, settled)
    for passes in count(2):
        # Some news travels against the order, such as that of a second, smaller prize.
        change = sweeps.whole(settled, min(2 * passes, WHOLE_SWEEPS), inwards=passes % 4 == 3)
        made = ceil((sweeps.greedy + sweeps.policy_only) / S)
        backups = sweeps.greedy * mdp.n_pairs // S + sweeps.policy_only
        if not change > 4 * settled or backups > SOLVES * price * S:
            break
        task.progress.shrinking(change, settled, made)
    return Step(sweeps.values[sweeps.rank], sweeps=made, backups=backups)


class Sweeps:
    """Values in the given order, cut into blocks at `edges`, and swept one slab at a time."""

    def __init__(self, task: Task, order: Integers, edges: Integers, start: Floats) -> None:
        self.task, self.edges, self.values = task, edges, start[order]
        (S, A), K = task.mdp.R.shape, task.mdp.n_successors
        self.rank = np.empty(S, np.uint32)  # the place of each state in the order
        self.rank[order] = np.arange(S, dtype=np.uint32)
        self.size, self.held = min(S, max(1, SLAB // (A * K))), -1
        self.model, self.chain = _room(self.size * A, K), _room(self.size, K)
        self.greedy = self.policy_only = 0  # states backed up

    def slabs(self) -> Iterator[Integers]:
        """Pack each slab in turn, and yield the edges of its blocks, counted from its start."""
        mdp, size, last = self.task.mdp, self.size, len(self.values) - self.size
        arrays = rows_of(mdp.P), mdp.R, mdp.allowed, self.task.gamma, self.rank
        # Slabs overlap, so that the states at the far edge of one are settled by the next.
        for begin in np.linspace(0, last, 1 + ceil(last / (0.9 * size)), dtype=int).tolist():
            if self.held != begin:
                in_parallel(_pack, mdp.n_states, mdp.P.nnz, *arrays, begin, self.model)
                self.held, self.own = begin, self.values[begin : begin + size]
            yield np.unique(np.clip(self.edges - begin, 0, size))

    def improve(self, edges: Integers, inwards: bool = False) -> Floats:
        """One greedy sweep over these blocks. Returns the largest change in each."""
        self.greedy += int(edges[-1] - edges[0])
        return _improve(self.model, self.chain, self.values, self.own, edges, inwards)

    def evaluate(self, begin: int, end: int, sweeps: int) -> None:
        """Policy-only sweeps, by the actions that `improve` last chose."""
        self.policy_only += sweeps * int(end - begin)
        _evaluate(self.chain, self.values, self.own, begin, end, sweeps)

    def slide(self, edges: Integers, settled: float) -> None:
        """Move the window along one slab."""
        n_blocks, near = len(edges) - 1, 0
        for reach in count(1):
            far = min(reach, n_blocks)
            changes = self.improve(edges[near : far + 1]).tolist()
            calm = next((i for i, change in enumerate(changes) if change > settled), len(changes))
            # A block may still be disturbed by the next, so it leaves when both are calm.
            near = max(near + calm - (near + calm < n_blocks), near, reach - WINDOW)
            if near >= n_blocks:
                return
            self.evaluate(edges[near], edges[far], WINDOW_SWEEPS)
            self.task.progress.show((self.held + edges[near]) / len(self.values), "first pass")

    def whole(self, settled: float, sweeps: int, inwards: bool) -> float:
        """One round of modified policy iteration, which evaluates only where values still move.

        Returns the largest change in its greedy sweep.
        """
        change = 0.0
        for edges in self.slabs():
            changes = self.improve(edges, inwards)
            if len(moving := np.flatnonzero(changes > settled)):
                near, far = max(moving[0] - 1, 0), min(moving[-1] + 2, len(changes))
                self.evaluate(edges[near], edges[far], sweeps)
            change = max(change, float(changes.max()))
        return change


def _room(n_rows: int, K: int) -> Packed:
    return np.empty((n_rows, K), np.uint32), np.empty((n_rows, K)), np.empty(n_rows)


@compiled
def _pack(
    first_state: int,
    end_state: int,
    P: Rows,
    R: Floats,
    allowed: Flags,
    gamma: float,
    rank: Integers,
    begin: int,
    into: Packed,
) -> None:
    """Copy the states ranked from `begin` on, as many as fit, renumbered and with gamma folded in.

    A chance p of staying put is solved in closed form: v = (r + the rest) / (1 - gamma p).
    """
    starts, columns, weights = P
    new_columns, new_weights, rewards = into
    A, K = u(R.shape[1]), u(new_columns.shape[1])
    for s in range(u(first_state), u(end_state)):  # it is faster to read in order than to write so
        place = u(rank[s]) - u(begin)
        if rank[s] < begin or place * A >= len(rewards):
            continue
        for a in range(A):
            first, row, stay = u(starts[s * A + a]), place * A + a, 0.0
            length = u(starts[s * A + a + u(1)]) - first
            for k in range(K):
                t = u(columns[first + k]) if k < length else s
                weight = gamma * weights[first + k] if k < length else 0.0
                if t == s and weight < 1 - 1e-9:
                    stay, weight = stay + weight, 0.0
                new_columns[row, k], new_weights[row, k] = rank[t], weight
            rewards[row] = R[s, a] if allowed[s, a] else -np.inf
            if stay > 0:
                rewards[row] /= 1 - stay
                for k in range(K):
                    new_weights[row, k] /= 1 - stay


@inlined
def _action_value(rows: Packed, row: Index, values: Floats) -> float:
    columns, weights, rewards = rows
    total = float(rewards[row])
    for k in range(u(columns.shape[1])):
        total += weights[row, k] * values[columns[row, k]]
    return total


@compiled
def _improve(
    model: Packed, chain: Packed, values: Floats, own: Floats, edges: Integers, inwards: bool
) -> Floats:
    """Back up the blocks between `edges` in place, by their best rows, and copy those to `chain`.

    `own` is the part of `values` that belongs to the packed states. `inwards` takes the states
    last to first. Returns the largest change in each block.
    """
    A, n_blocks = u(len(model[2]) // len(chain[2])), len(edges) - 1
    changes = np.empty(n_blocks)
    for turn in range(n_blocks):
        block = n_blocks - 1 - turn if inwards else turn
        first, end, change = u(edges[block]), u(edges[block + 1]), 0.0
        for i in range(end - first):
            s = end - u(1) - i if inwards else first + i
            best, best_row = -np.inf, s * A
            for row in range(s * A, s * A + A):
                q = _action_value(model, row, values)
                best_row = row if q > best else best_row
                best = max(best, q)
            change = max(change, abs(best - own[s]))
            own[s], chain[2][s] = best, model[2][best_row]
            for k in range(u(model[0].shape[1])):
                chain[0][s, k], chain[1][s, k] = model[0][best_row, k], model[1][best_row, k]
        changes[block] = change
    return changes


@compiled
def _evaluate(
    chain: Packed, values: Floats, own: Floats, begin: int, end: int, sweeps: int
) -> None:
    """Back up states `begin:end` in place, several times over, by the rows in `chain`."""
    for _ in range(sweeps):
        for s in range(u(begin), u(end)):
            own[s] = _action_value(chain, s, values)
