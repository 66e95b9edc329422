"""The experiment that gives each k the same number of lookaheads."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from dp_course.checks import exact
from dp_course.checks.ch05_gpi.modified_policy_iteration import after_rounds, untied_table
from dp_course.checks.exact import Table
from dp_course.checks.models import end, go, table
from dp_course.checks.probes.parts import Part, PartProbes
from dp_course.checks.sections import MODIFIED
from dp_course.spec.banned_calls import FROM_SCRATCH
from dp_course.spec.exercise import Case, Function, Mistake


def errors(
    P: Table,
    gamma: float,
    ks: list[int],
    budget: int,
    true_value: float,
    cost: Callable[[int, int], int] = lambda A, k: A + k - 1,
    fits: Callable[[int, int], bool] = lambda price, left: price <= left,
    size: Callable[[float], float] = abs,
) -> list[float]:
    """`cost` is a round's lookaheads for each state, and `fits` says whether to make another."""
    found = []
    for k in ks:
        price, rounds = len(P) * cost(len(P[0]), k), 0
        while fits(price, budget - rounds * price):
            rounds += 1
        found.append(size(after_rounds(P, gamma, k, rounds)[0] - true_value))
    return found


def cases(rng: np.random.Generator) -> Iterator[Case]:
    def case(title: str, P: Table, gamma: float, ks: list[int], budget: int) -> Case:
        true_value = float(exact.optimal_values(P, gamma)[0])
        args: dict[str, Any] = {"P": P, "gamma": gamma, "ks": ks, "budget": budget}
        args["true_value"] = true_value
        return Case(title, args, errors(**args))

    P = table([go(0, 1), end(0, 0)])
    yield case("a budget of exactly two rounds, of 2 lookaheads each", P, 0.5, [1], 4)
    yield case("a budget of two rounds and a half", P, 0.5, [1], 5)
    yield case("rounds of 2, 4 and 13 lookaheads, with 12 to spend", P, 0.5, [1, 3, 12], 12)
    yield case("an estimate that is too high", table([go(0, -1), end(0, -3)]), 0.5, [2], 7)
    yield case("a random model with 5 states", untied_table(rng, 5, 3), 0.9, [1, 2, 5, 10], 130)
    ring = table(*([go((s + 1) % 4, 1 + s), go(s, -9), go(s, -8)] for s in range(4)))
    yield case("a ring of 4 states", ring, 0.9, [5, 1, 2], 50)


MISTAKES = [
    Mistake(
        "evaluation_is_free",
        "Every `k` gets the same number of rounds, so the extra sweeps come free. Each costs one "
        "lookahead for each state.",
        MODIFIED,
        [partial(errors, cost=lambda A, k: A)],
    ),
    Mistake(
        "evaluation_overcharged",
        "An evaluation sweep is charged for every action. It looks only at the policy's own.",
        MODIFIED,
        [partial(errors, cost=lambda A, k: A * k)],
    ),
    Mistake(
        "first_sweep_charged_twice",
        "A round is charged for `k` evaluation sweeps. The first comes with the greedy sweep, "
        "which leaves `k - 1`.",
        MODIFIED,
        [partial(errors, cost=lambda A, k: A + k)],
    ),
    Mistake(
        "budget_overspent",
        "A round is begun whenever any budget is left. Make only the rounds that fit whole.",
        MODIFIED,
        [partial(errors, fits=lambda price, left: left > 0)],
    ),
    Mistake(
        "signed_error",
        "The error keeps its sign. Return its absolute value.",
        MODIFIED,
        [partial(errors, size=lambda error: error), partial(errors, size=lambda error: -error)],
    ),
]


def spending(name: str, rule: str, k: int, budget: int, working: str) -> Part:
    args = {"P": table([go(0, 1), end(0, 0)]), "gamma": 0.5, "ks": [k], "budget": budget}
    return Part(name, rule, args | {"true_value": 2.0}, "the size of the error", working, np.abs)


PROBES = PartProbes(
    errors,
    MISTAKES,
    MODIFIED,
    [
        spending(
            "round_mispriced",
            "charges a round of one sweep rightly",
            1,
            4,
            "Two rounds of 2 lookaheads reach 1.5.",
        ),
        spending(
            "budget_misspent",
            "makes only whole rounds",
            1,
            5,
            "A third round of 2 lookaheads does not fit.",
        ),
        spending(
            "sweeps_mispriced",
            "charges each further sweep once for each state",
            3,
            12,
            "Three rounds of 4 lookaheads make 9 sweeps.",
        ),
    ],
)

exercise = Function(
    "errors_at_budget",
    4,
    MODIFIED,
    follows=["modified_policy_iteration"],
    cases=cases,
    builds_on=["modified_policy_iteration", "action_value_table"],
    banned_calls=FROM_SCRATCH,
    mistakes=MISTAKES,
    probes=[PROBES],
)
