"""A model estimated from sampled transitions."""

from typing import Any

import numpy as np

from lesson_lib._internal.arguments import as_count
from lesson_lib.mdp import MDP


def estimated_model(table: Any, n: int, rng: np.random.Generator) -> MDP:
    """Try every action n times in every state, and take the frequencies for probabilities.

    `table` is a Gymnasium-style table, used only to draw outcomes. Each keeps its own reward.
    """
    n = as_count(n, "n")
    mdp = MDP.from_table(table)  # this checks it: frequencies sum to 1 even if the table is faulty

    def observed(outcomes: Any) -> list[tuple[Any, ...]]:
        chances = np.array([outcome[0] for outcome in outcomes], dtype=float).clip(min=0)
        counts = rng.multinomial(n, chances / chances.sum())
        return [(count / n, *outcome[1:]) for count, outcome in zip(counts, outcomes, strict=True)]

    seen = {s: {a: observed(table[s][a]) for a in mdp.actions(s)} for s in mdp.states}
    return MDP.from_table(seen)
