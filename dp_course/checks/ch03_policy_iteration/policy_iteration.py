"""Policy iteration, from any start and with either kind of evaluation."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from dp_course.checks import exact, judges, models
from dp_course.checks.exact import Table
from dp_course.checks.models import end, go, table
from dp_course.checks.probes import tables
from dp_course.checks.probes.tables import TableProbes
from dp_course.checks.sections import LOOP
from dp_course.spec.banned_calls import FROM_SCRATCH
from dp_course.spec.exercise import Case, Function

LOOSEST_THETA = 1e-3  # an answer may evaluate by sweeps, to this theta or a smaller one


def case_of(title: str, P: Table, gamma: float, **options: Any) -> Case:
    tol = judges.sweep_tolerance(gamma, LOOSEST_THETA)
    return Case(title, {"P": P, "gamma": gamma}, exact.optimal_values(P, gamma), tol, **options)


def cases(rng: np.random.Generator) -> Iterator[Case]:
    for title, P, gamma in [*models.choice_models(), *models.one_action_models()]:
        yield case_of(title, P, gamma)
    # Both actions end at once, so that evaluation error cannot make the best one alternate.
    P = table([end(0, 0), end(0, 2), [(0.5, 0, 0, True), (0.5, 0, 4, True)]])
    yield case_of("a tie between two best actions", P, 0.5, diagnostic=False)
    yield case_of("a narrow win", table([end(0, 1), end(0, 1.01)]), 0.0)
    for states, actions, gamma, shift in [(3, 2, 0.8, 0), (2, 5, 0.7, -9), (8, 3, 0.9, 0)]:
        P = models.table_without_ties(rng, states, actions, gamma, shift)
        yield case_of(f"a random model with {states} states", P, gamma)
    P = table([end(0, 90), go(0, 1), end(0, 0)])
    yield case_of("a loop with a long horizon", P, 0.99, diagnostic=False)
    P = models.grid_table(3, 4, {11}, slip=0.2)
    yield case_of("a slippery 3x4 grid", P, 0.9, grid=(3, 4), diagnostic=False)
    P = table(*([end(s, 1), go(s + 1, -1)] for s in range(39)), [end(39, 1), end(39, 5000)])
    yield case_of("a corridor of 40 states, which takes many rounds", P, 0.9, diagnostic=False)


PROBES = TableProbes(
    lambda P, gamma: {"P": P, "gamma": gamma},
    values=tables.first,
    policy=tables.second,
    combines=None,
    sweeps=True,
    rounds=True,
    loosest_theta=LOOSEST_THETA,
)

exercise = Function(
    "policy_iteration",
    15,
    LOOP,
    cases=cases,
    judge=judges.judge_optimal,
    builds_on=[
        "evaluate_policy",
        "evaluate_exactly",
        "action_value_table",
        "greedy_policy",
        "improve_policy",
    ],
    banned_calls=FROM_SCRATCH,
    probes=[PROBES],
)
