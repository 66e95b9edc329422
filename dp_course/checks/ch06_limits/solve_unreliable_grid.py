"""A grid with no discount, in which a move may go in any of the three wrong directions."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from dp_course.checks import exact, judges, models
from dp_course.checks.exact import Outcome, Table
from dp_course.checks.probes.parts import Part, PartProbes
from dp_course.checks.sections import BUILDING, TERMINAL, UNDISCOUNTED
from dp_course.spec.banned_calls import FROM_SCRATCH, WORLDS
from dp_course.spec.comparing import as_numbers, as_parts
from dp_course.spec.exercise import Case, Function, Mistake

NEARLY_ONE = 1 - 1e-10  # keeps the linear systems of policies that never end solvable


def grid_table(
    picture: Sequence[str],
    noise: float,
    spread: Sequence[float] = (0, 1 / 3, 1 / 3, 1 / 3),
    pit_cost: float = 50,
    goal_cost: float = 1,
    wraps: bool = False,
    endings: str = "GX",
) -> Table:
    """`spread` shares the noise among no turn and one, two and three quarter turns."""
    cells, shape = "".join(picture), (len(picture), len(picture[0]))
    costs = {".": 1, "G": goal_cost, "X": pit_cost}
    chances = noise * np.array(spread) + [1 - noise, 0, 0, 0]

    def outcomes(state: int, action: int) -> list[Outcome]:
        if cells[state] in endings:
            return models.end(state, 0)
        places = np.roll(models.MOVES, -action, axis=0) + divmod(state, shape[1])
        landings = np.ravel_multi_index(tuple(places.T), shape, mode="wrap" if wraps else "clip")
        pairs = zip(chances, np.ravel(landings), strict=True)
        return [(p, t, -costs[cells[t]], cells[t] in endings) for p, t in pairs]

    return models.table(*([outcomes(s, a) for a in range(4)] for s in range(len(cells))))


def cases(rng: np.random.Generator) -> Iterator[Case]:
    cells = rng.permutation(list("GGXX" + "." * 8)).reshape(4, 3)
    for title, picture, noise in [
        ("one sure step to the goal", [".G"], 0.0),
        ("one step to the goal, which may go wrong", [".G"], 0.3),
        ("a cell between a pit and the goal", ["XX.GG"], 0.3),
        ("an upright corridor", ["G", ".", ".", ".", "."], 0.1),
        ("a cell whose only way out is a pit", [".X..G"], 0.0),
        ("a way round a pit", ["...", ".XG"], 0.1),
        ("a random 4x3 grid", ["".join(row) for row in cells], 0.2),
        ("a ledge above two pits", ["....", "....", ".XXG"], 0.1),
        ("a long corridor, where the values settle slowly", ["." * 19 + "G"], 0.3),
    ]:
        V = exact.optimal_values(grid_table(picture, noise), NEARLY_ONE).round(6)
        shape = len(picture), len(picture[0])
        yield Case(title, {"picture": picture, "noise": noise}, V, 1e-4, shape)


def judge(case: Case, got: Any) -> str | None:
    values, policy = as_parts(got, 2, judges.PAIR)
    P = grid_table(**case.args)
    judges.judge_values(case, values, P, 1)
    # Every step has a cost, so a greedy policy ends, and earns these values (Theorem 6.3).
    q = exact.action_values(P, case.expected, 1)
    # Nothing is chosen in a goal or a pit, so a placeholder such as None or -1 will do there.
    floor = [cell == "." for cell in "".join(case.args["picture"])]
    actions = np.where(floor, as_numbers(policy, case.expected.shape, "The policy"), 0)
    return judges.judge_actions(actions, q, 2 * case.tol, case.grid)


def faulty_solve(gamma: float = NEARLY_ONE, **fault: Any) -> Callable[..., Any]:
    return lambda *args: (exact.optimal_values(grid_table(*args, **fault), gamma), ...)


def is_nearly_right(case: Case, got: Any) -> bool:
    values = as_numbers(as_parts(got, 2, judges.PAIR)[0], case.expected.shape)
    return bool(case.tol < np.abs(values - case.expected).max() < 0.02)


MISTAKES = [
    Mistake(
        "noise_ignored",
        "Every move goes the way that was meant. With probability `noise` it should not.",
        BUILDING,
        [faulty_solve(spread=(1, 0, 0, 0))],
    ),
    Mistake(
        "slips_sideways_only",
        "A wrong move goes only to the sides, as in the lessons. Here it may go backwards too.",
        BUILDING,
        [faulty_solve(spread=(0, 1 / 2, 0, 1 / 2))],
    ),
    Mistake(
        "noise_includes_intended",
        "The noise is shared among all four directions, so a quarter of the wrong moves go right "
        "after all. Share it among the other three.",
        BUILDING,
        [faulty_solve(spread=(1 / 4,) * 4)],
    ),
    Mistake(
        "pit_costs_51",
        "A move into a pit is charged 51. The 50 takes the place of the usual cost of 1.",
        BUILDING,
        [faulty_solve(pit_cost=51)],
    ),
    Mistake(
        "last_move_free",
        "The move into a goal is free. It costs 1; only what follows is worth nothing.",
        TERMINAL,
        [faulty_solve(goal_cost=0)],
    ),
    Mistake(
        "edges_wrap",
        "A move off one edge comes back at the opposite one. It should leave the robot in place.",
        BUILDING,
        [faulty_solve(wraps=True)],
    ),
    Mistake(
        "pits_do_not_end",
        "The robot climbs out of a pit and walks on. A pit ends the episode, and is worth 0.",
        TERMINAL,
        [faulty_solve(endings="G")],
    ),
    Mistake(
        "costs_as_values",
        "The values have the wrong sign. A cost is a negative reward, so no value is above 0.",
        BUILDING,
        [lambda *args: (-faulty_solve()(*args)[0], ...)],
    ),
    Mistake(
        "discounted",
        "Later costs are discounted. In this problem every move counts in full.",
        UNDISCOUNTED,
        [faulty_solve(gamma) for gamma in (0.9, 0.95, 0.99, 0.999)],
    ),
    Mistake(
        "stops_early",
        "The values are nearly right, as when the sweeps stop too soon. With no discount the "
        "error can be many times the last change, so set the threshold far below 1e-4.",
        UNDISCOUNTED,
        [],
        sign=is_nearly_right,
    ),
]


def first_cell(name: str, rule: str, picture: list[str], noise: float, working: str) -> Part:
    args = {"picture": picture, "noise": noise}
    return Part(name, rule, args, "the value of state 0", working, lambda got: got[0][0])


PROBES = PartProbes(
    faulty_solve(),
    MISTAKES,
    BUILDING,
    [
        first_cell(
            "last_move_wrong",
            "charges 1 for the move into a goal",
            [".G"],
            0.0,
            "It takes one move.",
        ),
        first_cell(
            "moves_miscounted",
            "counts every move in full",
            ["..G", "XXX"],
            0.0,
            "It takes two moves.",
        ),
        first_cell(
            "pit_wrong",
            "charges 50 for a pit, and ends there",
            [".X"],
            0.0,
            "The only way out is the pit.",
        ),
        first_cell(
            "noise_wrong",
            "goes astray with probability `noise`",
            [".G"],
            0.3,
            "Each try works with probability 0.7, so it takes 1 / 0.7 moves.",
        ),
    ],
    tol=1e-3,
)

exercise = Function(
    "solve_unreliable_grid",
    10,
    UNDISCOUNTED,
    cases=cases,
    judge=judge,
    builds_on=["action_value_table", "greedy_policy"],
    banned_calls=(*FROM_SCRATCH, *WORLDS),
    mistakes=MISTAKES,
    probes=[PROBES],
)
