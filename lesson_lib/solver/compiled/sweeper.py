"""Synchronous sweeps on every core, which compute as few action values as they can.

If no value has risen by more than d since an action's value was last computed, then that action
has gained at most gamma * d. It is skipped until that could make it the best.

Where the action is next period's stock, many actions have the same row of P. Then each distinct
row is summed once, and nothing needs skipping.
"""

import numpy as np

from lesson_lib._internal.storage import EPS, Flags, Floats, Integers
from lesson_lib._internal.threads import in_parallel
from lesson_lib.bellman import greedy
from lesson_lib.mdp import MDP
from lesson_lib.solver.bounds import largest
from lesson_lib.solver.compiled import ONE, Index, Rows, compiled, inlined, rows_of, u
from lesson_lib.solver.sweepers import FEW_ACTIONS, Sweeper

# The policy's rows, copied side by side, since scattered rows are several times slower to read.
# Each state has room for its longest row. The parts are starts, columns, weights, stops, rewards.
Chain = tuple[Integers, Integers, Floats, Integers, Floats]
State = tuple[Rows, Floats, Floats, Integers, Chain, float]  # P, R, ceilings, policy, chain, gamma

PARTS = 4  # the rows are sorted into kinds in this many parts, however many cores there are
FINGERPRINT = 18  # bits
SCRAMBLE = u(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio: a product's top bits are well mixed


class CompiledSweeper(Sweeper):
    """`ceilings[s, a] + _risen` is at least q(s, a), for every action but the policy's own."""

    def __init__(self, mdp: MDP, gamma: float) -> None:
        S = mdp.n_states
        self.mdp, self.gamma, self.backups, self._P = mdp, gamma, 0, rows_of(mdp.P)
        # At values of 0, an action's value is its reward.
        self._values: Floats = np.zeros(S)
        self._largest = self._risen = 0.0
        ceilings, room = np.empty(mdp.R.shape), np.zeros(S + 1, np.uint32)
        self._policy = np.empty(S, np.int32)
        ranked = ceilings, self._policy, room[1:]
        in_parallel(_rank_rewards, S, 2 * mdp.R.size, self._P, mdp.R, mdp.allowed, ranked)
        starts = room.cumsum(dtype=np.uint32)
        self._size = size = int(starts[-1])
        self._rows = starts, np.empty(size, np.uint32), np.empty(size), room[1:], np.empty(S)
        self._state = self._P, mdp.R, ceilings, self._policy, self._rows, gamma
        in_parallel(_copy_policy, S, 4 * size, self._state)
        self.best_rewards = self._rows[-1].copy()
        self._distinct = None
        if mdp.n_actions > FEW_ACTIONS:
            self._kinds = np.empty(mdp.R.shape, np.uint32)
            examples = np.zeros(PARTS + mdp.n_pairs // 4, np.uint32)  # more kinds would save little
            arrays = self._P, self._kinds.ravel(), examples
            found = max(in_parallel(_sort_rows, PARTS, mdp.P.nnz, *arrays))
            self._distinct = mdp.P[examples[:found]] if found <= len(examples) else None

    def greedy(self, values: Floats) -> Floats:
        mdp, best, state = self.mdp, np.empty(len(values)), self._state
        work = mdp.R.size + self._size
        if self._distinct is not None:
            expected = self._distinct @ values
            in_parallel(_greedy_by_kinds, len(best), work, state, self._kinds, expected, best)
            self.backups += mdp.n_pairs
            return best
        change = np.subtract(values, self._values, out=best)
        rise = change.max(initial=0 if mdp.has_endings else -np.inf)  # the end is always worth 0
        # Allow for the rounding of action values, both in this sweep and in the last.
        self._values, before, self._largest = values, self._largest, largest(values)
        size = before + self._largest + abs(self._risen)
        self._risen += self.gamma * rise + 4 * (mdp.n_successors + 6) * EPS * size
        self.backups += sum(in_parallel(_greedy, len(best), work, state, values, self._risen, best))
        return best

    def policy(self) -> Integers:
        return self._policy.copy()

    def follow(self, values: Floats) -> Floats:
        backed_up = np.empty(len(values))
        in_parallel(_follow, len(values), self._size, self._rows, values, backed_up, self.gamma)
        self.backups += len(values)
        return backed_up

    def improve(self, values: Floats, current: Integers | None) -> Integers:
        """Only two actions matter in each state, the current one and the best."""
        mdp, states = self.mdp, np.arange(len(values))
        if mdp.n_actions <= 2:
            return super().improve(values, current)
        self.greedy(values)
        pairs = np.column_stack([self._policy if current is None else current, self._policy])
        rows = states[:, None] * mdp.n_actions + pairs
        R, allowed, ends = mdp.R.take(rows), mdp.allowed.take(rows), mdp.ends.take(rows)
        two = MDP(mdp.P[rows.ravel()], R, allowed, ends)
        return pairs[states, greedy(two, values, self.gamma)]


@inlined
def _expected(columns: Integers, weights: Floats, j: Index, stop: Index, values: Floats) -> float:
    total = 0.0
    while j < stop:  # a `for` loop would be unrolled, which halves the speed on short rows
        total += float(weights[j] * values[columns[j]])
        j += ONE
    return total


@inlined
def _copy_row(P: Rows, R: Floats, s: Index, a: Index, chain: Chain) -> None:
    row, place = s * u(R.shape[1]) + a, u(chain[0][s])
    for j in range(P[0][row], P[0][row + ONE]):
        chain[1][place], chain[2][place] = P[1][j], P[2][j]
        place += ONE
    chain[3][s], chain[4][s] = place, R[s, a]


@compiled
def _rank_rewards(begin: int, end: int, P: Rows, R: Floats, allowed: Flags, into: tuple) -> None:
    """Fill in each action's reward, the best of them, and the length of the longest row."""
    (q, policy, room), A = into, u(R.shape[1])
    for s in range(u(begin), u(end)):
        best, action, longest = -np.inf, u(0), u(0)
        for a in range(A):
            q[s, a] = reward = R[s, a] if allowed[s, a] else -np.inf
            best, action = max(best, reward), a if reward > best else action
            longest = max(longest, u(P[0][s * A + a + ONE] - P[0][s * A + a]))
        policy[s], room[s] = action, longest


@compiled
def _copy_policy(begin: int, end: int, state: State) -> None:
    P, R, _, policy, chain, _ = state
    for s in range(u(begin), u(end)):
        _copy_row(P, R, s, u(policy[s]), chain)


@compiled
def _follow(begin: int, end: int, chain: Chain, values: Floats, out: Floats, gamma: float) -> None:
    starts, columns, weights, stops, rewards = chain
    for s in range(u(begin), u(end)):
        out[s] = rewards[s] + gamma * _expected(columns, weights, u(starts[s]), u(stops[s]), values)


@compiled
def _greedy(begin: int, end: int, state: State, values: Floats, risen: float, out: Floats) -> int:
    """Back up by the policy, and let the other actions challenge it. Returns the backups made."""
    P, R, ceilings, policy, chain, gamma = state
    (starts, columns, weights), A, backups = P, u(R.shape[1]), end - begin
    _follow(begin, end, chain, values, out, gamma)
    for s in range(u(begin), u(end)):
        best, action, held = out[s], u(policy[s]), u(policy[s])
        ceilings[s, held] = best - risen
        for a in range(A):
            if ceilings[s, a] + risen >= best and a != held:
                first, stop = u(starts[s * A + a]), u(starts[s * A + a + ONE])
                q = R[s, a] + gamma * _expected(columns, weights, first, stop, values)
                ceilings[s, a], backups = q - risen, backups + 1
                if q > best or (q == best and a < action):
                    best, action = q, a
        if action != held:
            out[s], policy[s] = best, action
            _copy_row(P, R, s, action, chain)
    return backups


@compiled
def _greedy_by_kinds(
    begin: int, end: int, state: State, kinds: Integers, expected: Floats, out: Floats
) -> None:
    """Back up by the expected value of each kind of row. The ceilings stay as they began."""
    P, R, rewards, policy, chain, gamma = state
    for s in range(u(begin), u(end)):
        held = policy[s]
        best = rewards[s, held] + gamma * expected[kinds[s, held]]
        for a in range(u(R.shape[1])):
            q = rewards[s, a] + gamma * expected[kinds[s, a]]
            if q >= best and (q > best or a < u(policy[s])):
                best, policy[s] = q, a
        out[s] = best
        if policy[s] != held:
            _copy_row(P, R, s, u(policy[s]), chain)


@compiled
def _sort_rows(begin: int, end: int, P: Rows, kinds: Integers, examples: Integers) -> int:
    """Fill in each row's kind, and a row of each kind. Returns the room needed, or gives up.

    A row is compared only with the last one in its part that had the same fingerprint, so a kind
    may recur. Part p numbers its kinds p, p + PARTS, and so on.
    """
    starts, columns, bits, room = P[0], P[1], P[2].view(np.uint64), 0
    for part in range(begin, end):
        latest, new = np.full(2**FINGERPRINT, part, np.uint32), part + PARTS
        for row in range(u(len(kinds) * part // PARTS), u(len(kinds) * (part + 1) // PARTS)):
            j, stop, mix = u(starts[row]), u(starts[row + ONE]), u(0)
            if j < stop:
                for sample in (j, (j + stop) >> ONE, stop - ONE):
                    mix = (mix + bits[sample] + columns[sample]) * SCRAMBLE
            slot = mix >> u(64 - FINGERPRINT)
            other = u(examples[latest[slot]])
            k = u(starts[other])
            same = starts[other + ONE] - k == stop - j
            while same and j < stop:
                same, j, k = columns[j] == columns[k] and bits[j] == bits[k], j + ONE, k + ONE
            if not same:
                if new >= len(examples):
                    return new + 1
                examples[new], latest[slot], new = row, new, new + PARTS
            kinds[row] = latest[slot]
        room = max(room, new - PARTS + 1)
    return room
