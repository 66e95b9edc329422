"""The experiment that counts policy iteration's rounds and lookaheads."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from dp_course.checks import bellman, models
from dp_course.checks.ch04_value_iteration.work_counts import (
    case_of,
    judge_counts,
    run,
    small_cases,
    sweeps_in_place,
)
from dp_course.checks.exact import Table
from dp_course.checks.models import end, go, table
from dp_course.checks.probes import tables
from dp_course.checks.probes.parts import Part, PartProbes
from dp_course.checks.probes.tables import TableProbes
from dp_course.checks.sections import COMPARING, LOOP, WARM_STARTS
from dp_course.spec.banned_calls import FROM_SCRATCH
from dp_course.spec.exercise import Case, Function, Mistake


def policy_work(
    P: Table,
    gamma: float,
    theta: float,
    in_place: bool = False,
    warm: bool = True,
    miscount: int = 0,
    keep_last: bool = True,
    cost: Callable[[int, int, int], int] = lambda sweeps, rounds, A: sweeps + rounds * A,
) -> tuple[np.ndarray, int, int]:
    """The values, rounds and lookaheads. `cost` gives the lookaheads for each state."""
    M, R = bellman.true_model(P, gamma)
    S, A = R.shape
    V, policy, sweeps, rounds = np.zeros(S), np.zeros(S, dtype=int), 0, 0
    while True:
        combine = bellman.mean_under(np.eye(A)[policy])
        V, more = run((M, R), combine, V if warm else np.zeros(S), theta, in_place, keep_last)
        sweeps, rounds = sweeps + more, rounds + 1
        q = R + M @ V
        gains = q.max(axis=1) - q[np.arange(S), policy] > theta
        if not gains.any():
            return V, rounds + miscount, S * cost(sweeps, rounds, A)
        policy[gains] = q.argmax(axis=1)[gains]


def cases(rng: np.random.Generator) -> Iterator[Case]:
    yield from small_cases(policy_work)
    for title, gain in [("smaller than", 0.125), ("of exactly", 0.25), ("a little over", 0.375)]:
        P = table([end(0, 1), end(0, 1 + gain)])
        yield case_of(policy_work, f"a gain {title} `theta`", P, 0.5, 0.25, diagnostic=False)
    P = table([end(0, 1), go(0, 2)], [end(1, 1), go(1, 0.2)])
    title = "a large gain in one state and a gain below `theta` in another"
    yield case_of(policy_work, title, P, 0.9, 0.25, diagnostic=False)
    P = table([go(0, 0.5), go(0, 3), end(0, 0)])
    yield case_of(
        policy_work, "a second round that goes on from the first's last sweep", P, 0.75, 0.5
    )
    for states, actions in [(2, 4), (6, 3)]:
        P = models.table_without_ties(rng, states, actions, 0.8)
        yield case_of(policy_work, f"a random model with {states} states", P, 0.8, 1e-6)


MISTAKES = [
    sweeps_in_place(policy_work),
    Mistake(
        "cold_start",
        "Every evaluation starts again from zero. It should go on from the last round's values.",
        WARM_STARTS,
        [partial(policy_work, warm=False)],
    ),
    Mistake(
        "last_sweep_discarded",
        "An evaluation's last sweep is counted, but its result is thrown away. Store the new "
        "values before you leave the loop.",
        WARM_STARTS,
        [partial(policy_work, keep_last=False)],
    ),
    Mistake(
        "last_round_not_counted",
        "The rounds are one too few. The last round, which changes no action, counts too.",
        LOOP,
        [partial(policy_work, miscount=-1)],
    ),
    Mistake(
        "greedy_step_undercharged",
        "The greedy step is charged too little. It looks ahead for every action of every state.",
        COMPARING,
        [
            partial(policy_work, cost=lambda sweeps, rounds, A: sweeps),
            partial(policy_work, cost=lambda sweeps, rounds, A: sweeps + rounds),
        ],
    ),
    Mistake(
        "evaluation_overcharged",
        "An evaluation sweep is charged for every action. It looks only at the policy's own, "
        "which is why it is cheap.",
        COMPARING,
        [partial(policy_work, cost=lambda sweeps, rounds, A: (sweeps + rounds) * A)],
    ),
]


PROBES = TableProbes(
    tables.with_theta, values=tables.first, combines=None, hidden_policy=True, sweeps=True
)
NOTHING = {"P": table([end(0, 0)] * 3), "gamma": 0.5, "theta": 0.25}
CHAIN = {"P": table([end(0, 4)], [go(0, 1)]), "gamma": 0.5, "theta": 100}
COUNTS = PartProbes(
    policy_work,
    MISTAKES,
    COMPARING,
    [
        Part(
            "rounds_miscounted",
            "counts the last round",
            NOTHING,
            "the number of rounds",
            "One round finds nothing to change.",
            tables.second,
        ),
        Part(
            "backups_miscounted",
            "charges a sweep and a greedy step rightly",
            NOTHING,
            "the number of lookaheads",
            "One sweep makes 1, and the greedy step 3.",
            lambda got: got[2],
        ),
        Part(
            "sweep_wrong",
            "keeps a synchronous sweep's values",
            CHAIN,
            "the values",
            "One sweep from zero gives each state its reward.",
            tables.first,
        ),
    ],
)

exercise = Function(
    "count_backups",
    8,
    COMPARING,
    follows=["count_sweeps"],
    cases=cases,
    judge=judge_counts("rounds", "lookaheads"),
    builds_on=["action_value_table", "improve_policy"],
    banned_calls=FROM_SCRATCH,
    mistakes=MISTAKES,
    probes=[PROBES, COUNTS],
)
