"""The gambler's problem, judged against bold and timid play."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from dp_course.checks.ch04_value_iteration.casino import (
    best_chances,
    best_stakes,
    chances,
    largest_stakes,
    residual,
    wrong_backup,
)
from dp_course.checks.ch04_value_iteration.gambler_probes import (
    STAKES_NOT_GREEDY,
    STAKES_ZERO,
    probe_gambler,
)
from dp_course.checks.sections import GAMBLER
from dp_course.spec.banned_calls import FROM_SCRATCH
from dp_course.spec.comparing import as_numbers, as_parts, compare
from dp_course.spec.exercise import Case, Function, Mistake
from dp_course.spec.feedback import Wrong

LOSS_ALLOWED = 1e-4  # so that stakes may be compared after rounding


def cases(rng: np.random.Generator) -> Iterator[Case]:
    for title, p_heads, goal in [
        ("a game that one flip decides", 0.4, 2),
        ("a goal of 3", 0.4, 3),
        ("a goal of 4, where the size of the stake first matters", 0.4, 4),
        ("a coin that favours the gambler", 0.75, 4),
        ("a fair coin, with which all stakes tie", 0.5, 6),
        ("a random bad coin", round(rng.uniform(0.2, 0.45), 2), 13),
        ("a random good coin", round(rng.uniform(0.55, 0.65), 2), 10),
        ("the lesson's casino", 0.4, 100),
    ]:
        args = {"p_heads": p_heads, "goal": goal, "theta": 1e-10}
        yield Case(title, args, best_chances(p_heads, goal))


def stakes_in(case: Case, got: Any) -> np.ndarray:
    """The stakes, once the values are found right. The entries at both ends are not read."""
    values, stakes = as_parts(got, 2, "a pair: the values, then the stakes")
    values = as_numbers(values, case.expected.shape, "The values, for capitals 0 to `goal`,")
    right = case.expected.copy()
    right[[0, -1]] = values[[0, -1]] = np.nan_to_num(values[[0, -1]])
    try:
        compare(values, right, case.tol, what="The value")
    except Wrong as wrong:
        raise Wrong(*wrong.feedback, *wrong_backup(case.args["p_heads"], values)) from None
    return as_numbers(stakes, case.expected.shape, "The stakes, for capitals 0 to `goal`,")


def judge(case: Case, got: Any) -> str | None:
    stakes, (p_heads, goal, theta) = stakes_in(case, got), case.args.values()
    # At gamma 1, theta bounds no error, but it does bound the next change, in any order of sweep.
    if (change := residual(p_heads, as_numbers(got[0], stakes.shape))) > theta:
        raise Wrong(
            f"It stops too soon: one more sweep would change a value by {change:.2g}. Sweep "
            "until the largest change is below `theta`."
        )
    stakes[[0, -1]] = 0
    right, limits = best_stakes(p_heads, goal), largest_stakes(goal)
    for capital in range(1, goal):
        if stakes[capital] not in range(1, limits[capital] + 1):
            raise Wrong(
                f"With a capital of {capital} you stake {stakes[capital]:g}. A stake there is a "
                f"whole number from 1 to {limits[capital]}, and {right[capital]} is optimal."
            )
    earned = chances(p_heads, stakes.astype(int))
    worst = (case.expected - earned).argmax()
    if case.expected[worst] - earned[worst] > LOSS_ALLOWED:
        raise Wrong(
            f"Your values are right, but your stakes do not earn them. From a capital of {worst} "
            f"they win with probability {earned[worst]:.6g}, and {case.expected[worst]:.6g} is "
            "possible."
        )
    if p_heads < 0.5 and (stakes != right).any():
        return "You do not always stake the most that you may. Your stakes are optimal too."
    return None


def stakes_nothing(case: Case, got: Any) -> bool:
    """In a long game, where rounding can decide it. The probes look at short ones."""
    return case.args["goal"] > 6 and bool((stakes_in(case, got)[1:-1] == 0).any())


def stakes_badly(case: Case, got: Any) -> bool:
    """With settled values and stakes that are allowed, only the choice of stake can have failed."""
    stakes, (p_heads, goal, theta) = stakes_in(case, got), case.args.values()
    allowed = (stakes >= 1) & (stakes <= largest_stakes(goal)) & (stakes == stakes.round())
    return bool(allowed[1:-1].all()) and residual(p_heads, as_numbers(got[0], (goal + 1,))) <= theta


MISTAKES = [
    Mistake(**vars(STAKES_ZERO), versions=[], sign=stakes_nothing),
    Mistake(**vars(STAKES_NOT_GREEDY), versions=[], sign=stakes_badly),
]

exercise = Function(
    "solve_gambler",
    10,
    GAMBLER,
    cases=cases,
    judge=judge,
    banned_calls=(*FROM_SCRATCH, "lesson_lib*.gambler"),
    mistakes=MISTAKES,
    probes=[probe_gambler],
)
