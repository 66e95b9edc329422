"""The methods under test, and an independent judge in exact arithmetic."""

import json
from fractions import Fraction
from functools import partial
from itertools import product
from pathlib import Path

from lesson_lib import modified_policy_iteration, policy_iteration, solve, value_iteration

CONTROL = {
    "solve": solve,
    "value_iteration": value_iteration,
    "policy_iteration": policy_iteration,
    "modified_policy_iteration": partial(modified_policy_iteration, k=5),
}
INF = float("inf")
SWINGS = "swings"  # the total of a cycle whose gains and losses cancel


def figures(name):
    data = json.loads(Path(__file__).with_name(f"{name}.json").read_text())
    del data["about"]
    return data


def gauss(rows):
    """Solve the augmented system of Fractions."""
    n = len(rows)
    for i in range(n):
        pivot = next(j for j in range(i, n) if rows[j][i])
        rows[i], rows[pivot] = rows[pivot], rows[i]
        rows[i] = [x / rows[i][i] for x in rows[i]]
        for j in range(n):
            if j != i and rows[j][i]:
                rows[j] = [x - rows[j][i] * y for x, y in zip(rows[j], rows[i], strict=True)]
    return [row[-1] for row in rows]


def chain(table, policy):
    """P and r under a policy given as actions, or as one {action: probability} for each state."""
    n = len(table)
    P, r = [[Fraction(0)] * n for _ in range(n)], [Fraction(0)] * n
    for s, choice in enumerate(policy):
        for a, weight in (choice if isinstance(choice, dict) else {int(choice): 1}).items():
            total = sum(Fraction(outcome[0]) for outcome in table[s][a])
            for p, successor, reward, terminated in table[s][a]:
                p = Fraction(weight) * Fraction(p) / total
                r[s] += p * Fraction(reward)
                P[s][successor] += 0 if terminated else p
    return P, r


def earned(table, policy, gamma):
    """Each state's exact value: a Fraction, an infinity, or SWINGS."""
    P, r = chain(table, policy)
    n, gamma = len(r), Fraction(gamma)
    reach = [{s} | {t for t in range(n) if P[s][t]} for s in range(n)]
    for _ in range(n):
        reach = [set().union(*(reach[t] for t in reach[s])) for s in range(n)]
    fate = {}
    for s in range(n if gamma == 1 else 0):
        if all(s in reach[t] and sum(P[t]) == 1 for t in reach[s]):
            loop = sorted(reach[s])
            balance = [[P[t][u] - (t == u) for t in loop] + [Fraction(0)] for u in loop[1:]]
            share = gauss([[Fraction(1)] * (len(loop) + 1), *balance])
            gain = sum(m * r[t] for m, t in zip(share, loop, strict=True))
            fate[s] = gain * INF if gain else SWINGS if any(r[t] for t in loop) else 0
    values = gauss(
        [
            [Fraction(s == t) - (0 if s in fate else gamma * P[s][t]) for t in range(n)]
            + [Fraction(0) if s in fate else r[s]]
            for s in range(n)
        ]
    )
    for s in range(n):
        fates = [fate[t] for t in reach[s] if t in fate]
        values[s] = next((f for f in (INF, -INF, SWINGS) if f in fates), values[s])
    return values


def brute_force(table, gamma):
    """The best value of each state over all policies, and whether any policy's total swings."""
    every = [earned(table, p, gamma) for p in product(*(range(len(row)) for row in table))]
    best = [max((v for v in vs if v != SWINGS), default=-INF) for vs in zip(*every, strict=True)]
    return best, any(SWINGS in values for values in every)


def distance(values, exact):
    pairs = zip(values, exact, strict=True)
    return max(0 if v == x else INF if -INF in (v, x) else abs(Fraction(v) - x) for v, x in pairs)


def is_refused(mdp, exact):
    """Whether some value is plus infinity, or every start's is minus infinity."""
    starts = [v for v, terminal in zip(exact, mdp.terminal, strict=True) if not terminal]
    return INF in exact or set(starts) == {-INF}


def awkward_table(rng):
    """Up to four states, full of ties, idle loops, dead ends and unequal action counts."""
    n = int(rng.integers(1, 5))
    rewards = [[0, 0, 0, 1], [0, 0, -1], [-1, -1, -2], [0, 0, -1, -1, 1, 2], [0, -0.1, 0.3, -7]][
        rng.integers(5)
    ]
    splits = [[1.0], [1.0], [1.0], [0.5, 0.5], [0.1, 0.9], [1 / 3] * 3, [0.99, 0.01]]

    def action(s):
        if rng.random() < 0.12:
            return [(1.0, s, 0.0, False)]
        reward = float(rng.choice(rewards))
        split = splits[rng.integers(len(splits))]
        return [(p, int(rng.integers(n)), reward, bool(rng.random() < 0.25)) for p in split]

    table = [[action(s) for _ in range(rng.integers(1, 4))] for s in range(n)]
    for actions in table:
        if len(actions) == 2 and rng.random() < 0.3:
            actions.append(actions[0][::-1])  # a tie, summed in another order
    return table


def limiting_matrix(P):
    """The long-run average of the powers of P, to far more digits than a float has."""
    n, rate = len(P), Fraction(1, 10**80)
    system = [[(s == t) - (1 - rate) * P[s][t] for t in range(n)] for s in range(n)]
    columns = [gauss([[*system[s], rate * (s == t)] for s in range(n)]) for t in range(n)]
    return [[column[s].limit_denominator(10**60) for column in columns] for s in range(n)]
