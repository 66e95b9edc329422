"""The policies that policy iteration passes through, which no other method would list."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from dp_course.checks import exact, judges, models
from dp_course.checks.ch03_policy_iteration.policy_iteration import exercise as policy_iteration
from dp_course.checks.exact import Table
from dp_course.checks.models import end, go, table
from dp_course.checks.probes.parts import Part, PartProbes
from dp_course.checks.probes.tables import TableProbes
from dp_course.checks.sections import LOOP
from dp_course.spec.banned_calls import FROM_SCRATCH
from dp_course.spec.comparing import show
from dp_course.spec.exercise import Case, Function, Mistake
from dp_course.spec.feedback import Listing, Wrong

MARGIN = 0.01  # by which every greedy action wins, so that ties and rounding never matter


def lookahead(P: Table, gamma: float, policy: np.ndarray) -> np.ndarray:
    return exact.action_values(P, exact.policy_values(P, policy, gamma), gamma)


def sequence(P: Table, gamma: float, policy: np.ndarray) -> tuple[np.ndarray, ...]:
    better = lookahead(P, gamma, policy).argmax(axis=1)
    return (policy,) if (better == policy).all() else (policy, *sequence(P, gamma, better))


def is_clear(P: Table, gamma: float, policy: np.ndarray) -> bool:
    tables = (np.sort(lookahead(P, gamma, each)) for each in sequence(P, gamma, policy))
    return all((q[:, -1] - q[:, -2]).min() > MARGIN for q in tables)


def cases(rng: np.random.Generator) -> Iterator[Case]:
    def case(title: str, P: Table, gamma: float, start: Any) -> Case:
        args: dict[str, Any] = {"P": P, "gamma": gamma, "policy": np.array(start)}
        return Case(title, args, sequence(**args), 0)

    P = table([end(0, 3), end(0, 1)])
    yield case("a first policy that is optimal already", P, 0.5, [0])
    yield case("a first policy that takes the worse action", P, 0.5, [1])
    P = table([end(0, 1), end(0, 2)], [end(1, 1), end(1, 2)])
    yield case("two states that change in the same round", P, 0.5, [0, 0])
    P = table([go(0, 1), end(0, 5)])
    yield case("a loop whose worth shows only after many sweeps", P, 0.9, [0])
    for title, P, gamma in models.choice_models():
        for action in (0, 1):
            if is_clear(P, gamma, start := np.full(len(P), action)):
                yield case(f"{title}, from action {action}", P, gamma, start)
    P = table(*([end(s, 1), go(s + 1, 0)] for s in range(4)), [end(4, 1), end(4, 50)])
    yield case("a corridor in which one state changes in each round", P, 0.9, [0] * 5)
    for states, actions, shift in [(4, 3, 0), (5, 4, -9), (8, 3, 0)]:
        while True:
            P = models.table_without_ties(rng, states, actions, 0.9, shift)
            if is_clear(P, 0.9, start := rng.integers(actions, size=states)):
                break
        yield case(f"a random model with {states} states", P, 0.9, start)


def judge(case: Case, got: Any) -> None:
    P, gamma, start = case.args.values()
    if not isinstance(got, list | tuple | np.ndarray) or not len(got):
        raise Wrong(
            "It should return a list of one or more policies.", Listing("You gave", show(got))
        )
    policies = [judges.as_actions(each, len(P), len(P[0])) for each in got[:100]]
    both = [
        Listing(caption, "\n".join(str(each.tolist()) for each in listed[:12]))
        for caption, listed in [("Yours", policies), ("Right", case.expected)]
    ]
    if (policies[0] != start).any():
        raise Wrong("The list should begin with the policy that it was given.", *both)
    for number, (old, new) in enumerate(zip(case.expected, policies[1:], strict=False), start=1):
        try:
            judges.judge_actions(new, lookahead(P, gamma, old), MARGIN / 2)
        except Wrong as wrong:
            said = f"Entry {number} is not greedy for the values of entry {number - 1}."
            raise Wrong(said, wrong.feedback[0], *both) from None
    if len(got) != len(case.expected):
        raise Wrong(f"The list's length is {len(got)}, and should be {len(case.expected)}.", *both)


def after_one_sweep(P: Table, gamma: float, policy: np.ndarray, best: bool) -> tuple:
    """Each round makes one sweep, with the policy's actions or, if `best`, the best ones."""
    found, V = [policy], np.zeros(len(P))
    for _ in range(100):
        q = exact.action_values(P, V, gamma)
        V = q.max(axis=1) if best else q[np.arange(len(P)), found[-1]]
        better = exact.action_values(P, V, gamma).argmax(axis=1)
        if (better == found[-1]).all():
            break
        found.append(better)
    return tuple(found)


MISTAKES = [
    Mistake(
        "start_left_out",
        "The first policy is missing. The list begins with the one that you are given.",
        LOOP,
        [
            lambda *args: sequence(*args)[1:],
            lambda *args: (*sequence(*args)[1:], sequence(*args)[-1]),
        ],
    ),
    Mistake(
        "last_policy_repeated",
        "The last policy is listed twice. Add a policy only if it differs from the one before.",
        LOOP,
        [lambda *args: (*sequence(*args), sequence(*args)[-1])],
    ),
    Mistake(
        "policies_share_an_array",
        "Every entry is the last policy. Probably the list holds one array many times, which each "
        "round then changes: add a copy.",
        LOOP,
        [lambda *args: sequence(*args)[-1:] * len(sequence(*args))],
    ),
    Mistake(
        "evaluation_cut_short",
        "Each policy is greedy for the values after one more sweep, as in value iteration. Policy "
        "iteration evaluates a policy in full before it improves it.",
        LOOP,
        [partial(after_one_sweep, best=best) for best in (False, True)],
    ),
]

PROBES = TableProbes(
    lambda P, gamma: {"P": P, "gamma": gamma, "policy": np.zeros(len(P), dtype=int)},
    policy=lambda got: got[-1],
)


ONE_CHANGE = {"P": table([end(0, 3), end(0, 1)]), "gamma": 0.5, "policy": np.array([1])}
LOOPING = {"P": table([go(0, 1), end(0, 5)]), "gamma": 0.9, "policy": np.array([0])}
LISTING = PartProbes(
    sequence,
    MISTAKES,
    LOOP,
    [
        Part(
            "list_wrong",
            "lists the first policy, and then each new one once",
            ONE_CHANGE,
            "the list",
            "One round changes the action, and the next does not.",
            np.ravel,
        ),
        Part(
            "evaluation_wrong",
            "evaluates a policy in full",
            LOOPING,
            "the largest action listed",
            "Staying is worth 10 and leaving 5, so action 1 is never taken.",
            np.max,
        ),
    ],
)

exercise = Function(
    "policy_sequence",
    5,
    LOOP,
    follows=["policy_iteration"],
    cases=cases,
    judge=judge,
    builds_on=policy_iteration.builds_on,
    banned_calls=FROM_SCRATCH,
    mistakes=MISTAKES,
    probes=[PROBES, LISTING],
)
