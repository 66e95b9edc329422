"""Value iteration, judged against the simplex method."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from dp_course.checks import bellman, exact, judges, models
from dp_course.checks.exact import Table
from dp_course.checks.models import end, go, table
from dp_course.checks.probes import tables
from dp_course.checks.probes.tables import TableProbes
from dp_course.checks.sections import VALUE_ITERATION
from dp_course.spec.banned_calls import FROM_SCRATCH
from dp_course.spec.comparing import as_parts
from dp_course.spec.exercise import Case, Function


def case_of(title: str, P: Table, gamma: float, theta: float = 1e-8, **options: Any) -> Case:
    args, tol = {"P": P, "gamma": gamma, "theta": theta}, judges.sweep_tolerance(gamma, theta)
    return Case(title, args, exact.optimal_values(P, gamma), tol, **options)


def cases(rng: np.random.Generator) -> Iterator[Case]:
    for title, P, gamma in [*models.one_action_models(), *models.choice_models()]:
        yield case_of(title, P, gamma)
    P = table([go(0, -1), end(0, 5)])
    yield case_of("a choice between paying 1 to stay and leaving for 5", P, 0.5)
    P = table([end(0, 0), end(0, 2), end(0, 2)])
    yield case_of("a tie between two best actions", P, 0.5, diagnostic=False)
    yield case_of("a narrow win", table([end(0, 1), go(0, 1.0001), end(0, 1)]), 0.0)
    for states, actions, gamma, shift in [(3, 2, 0.8, 0), (2, 5, 0.7, -9), (8, 3, 0.9, 0)]:
        P = models.table_without_ties(rng, states, actions, gamma, shift)
        yield case_of(f"a random model with {states} states", P, gamma)
    yield case_of("25 states of which only state 12 is slow", models.one_slow_state(25), 0.9, 1e-4)
    P = table([end(0, 90), go(0, 1), end(0, 0)])
    yield case_of("a loop with a long horizon", P, 0.99, 1e-10, diagnostic=False)
    P, title = models.grid_table(4, 4, {15}, slip=0.1), "the slippery 4x4 grid"
    yield case_of(title, P, 0.9, grid=(4, 4), diagnostic=False)
    P, title = models.grid_table(4, 4, {0}, slip=0.4), "a very slippery 4x4 grid with a loose theta"
    yield case_of(title, P, 0.9, 0.01, grid=(4, 4), diagnostic=False)


def judge(case: Case, got: Any) -> str | None:
    values, _ = as_parts(got, 2, judges.PAIR)
    judges.explain_near_miss(case, values)
    return judges.judge_optimal(case, got) or judges.remark_on_sweeps(case, values, bellman.best)


PROBES = TableProbes(tables.with_theta, values=tables.first, policy=tables.second, sweeps=True)

exercise = Function(
    "value_iteration",
    15,
    VALUE_ITERATION,
    cases=cases,
    judge=judge,
    builds_on=["action_value_table", "greedy_policy"],
    banned_calls=FROM_SCRATCH,
    probes=[PROBES],
)
