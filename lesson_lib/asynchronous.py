"""Value iteration one state at a time: in a fixed order, at random, or by priority.

An update sets one state's value to that of its best action. Each generator yields its start, then
a step after every S updates. A step's `backups` counts every action value computed, for whatever
purpose. Its `change` bounds the error only if the step updated every state, so judge these
methods by `bellman.residual`.

The arithmetic is in plain floats, which round alike on every CPU, so equal priorities stay equal.
"""

import heapq
import math
import random
from collections.abc import Hashable, Iterable, Iterator
from itertools import count, cycle, islice

import numpy as np

from lesson_lib._internal.arguments import ByState, as_count, as_fraction, as_values
from lesson_lib._internal.storage import entries
from lesson_lib.mdp import MDP, as_model
from lesson_lib.steps import Step

Choice = tuple[float, list[tuple[float, int]]]  # r(s, a), and each (probability, successor)


def choices(mdp: MDP) -> list[dict[int, Choice]]:
    """The model as lists, which beat arrays when one state is read at a time: `[s][a]`."""
    model: list[dict[int, Choice]] = [
        {a: (float(mdp.R[s, a]), []) for a in np.flatnonzero(allowed).tolist()}
        for s, allowed in enumerate(as_model(mdp).allowed)
    ]
    for row, successor, p in zip(*(part.tolist() for part in entries(mdp.P)), strict=True):
        s, a = divmod(row, mdp.n_actions)
        model[s][a][1].append((p, successor))
    return model


def backup(choice: Choice, values: list[float], gamma: float) -> float:
    """One action value."""
    reward, outcomes = choice
    return reward + gamma * math.fsum([p * values[successor] for p, successor in outcomes])


def asynchronous_steps(
    mdp: MDP, gamma: float, states: Iterable[Hashable], start: ByState | None = None
) -> Iterator[Step]:
    """Update the given states in turn, each from the newest values, until they run out."""
    gamma = as_fraction(gamma, "gamma")
    model, numbers = choices(mdp), map(mdp.index, states)
    step = Step(as_values(start, mdp.names))
    values = step.values.tolist()
    yield step
    while batch := list(islice(numbers, mdp.n_states)):
        for s in batch:
            values[s] = max(backup(choice, values, gamma) for choice in model[s].values())
        step = step.then(np.array(values), backups=sum(len(model[s]) for s in batch))
        yield step


def ordered_steps(
    mdp: MDP, gamma: float, order: Iterable[Hashable] | None = None, start: ByState | None = None
) -> Iterator[Step]:
    """Go through the states in one order, again and again; by default that of `mdp.states`.

    >>> from lesson_lib import envs, steps
    >>> backwards = ordered_steps(envs.gridworld(2), 1, order=[3, 2, 1, 0], start=[-9] * 4)
    >>> steps.take(backwards, 2)[-1].values
    array([-2., -1., -1.,  0.])
    """
    order = list(as_model(mdp).states if order is None else order)
    if missing := set(range(mdp.n_states)).difference(map(mdp.index, order)):
        state = mdp.names.state(min(missing))
        raise ValueError(f"order leaves out state {state}, whose value would never change.")
    return asynchronous_steps(mdp, gamma, cycle(order), start)


def random_steps(mdp: MDP, gamma: float, seed: int, start: ByState | None = None) -> Iterator[Step]:
    """Draw each state to update uniformly at random."""
    rng = random.Random(as_count(seed, "seed", least=0))
    return asynchronous_steps(mdp, gamma, (rng.choice(mdp.states) for _ in count()), start)


def prioritised_steps(mdp: MDP, gamma: float, start: ByState | None = None) -> Iterator[Step]:
    """Always update the state whose value would change most. Ends if none would change."""
    gamma = as_fraction(gamma, "gamma")
    model = choices(mdp)
    readers = _predecessors(model)  # for each state, the pairs that can lead to it
    step = Step(as_values(start, mdp.names))
    values = step.values.tolist()
    yield step

    def entry(s: int) -> tuple[float, int]:
        return -abs(max(q[s].values()) - values[s]), s  # a heap gives its smallest entry first

    q = [{a: backup(choice, values, gamma) for a, choice in row.items()} for row in model]
    backups = mdp.n_pairs  # the first priorities cost a whole sweep
    while True:
        queue = sorted(map(entry, range(mdp.n_states)))
        updated: list[int] = []
        while queue and queue[0][0] < 0 and len(updated) < mdp.n_states:
            priority, s = heapq.heappop(queue)
            if (priority, s) != entry(s):
                continue  # out of date
            values[s] = max(q[s].values())
            updated.append(s)
            for before, a in readers[s]:  # keeping the priorities right is the real cost
                q[before][a] = backup(model[before][a], values, gamma)
                backups += 1
            for before in {before for before, _ in readers[s]}:
                heapq.heappush(queue, entry(before))
        step, backups = step.then(np.array(values), backups=backups, updated=updated), 0
        yield step
        if len(updated) < mdp.n_states:
            return


def _predecessors(model: list[dict[int, Choice]]) -> list[list[tuple[int, int]]]:
    pairs: list[list[tuple[int, int]]] = [[] for _ in model]
    for s, row in enumerate(model):
        for a, (_, outcomes) in row.items():
            for _, successor in outcomes:
                pairs[successor].append((s, a))
    return pairs
