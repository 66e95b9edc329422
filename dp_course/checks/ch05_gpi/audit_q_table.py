"""The errors in a table of action values, and what its greedy policy loses."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from dp_course.checks import exact, models
from dp_course.checks.exact import Table
from dp_course.checks.models import end, go, table
from dp_course.checks.probes.tables import TableProbes
from dp_course.checks.sections import ACTION_VALUES, AUDIT, STOPPING
from dp_course.spec.banned_calls import FROM_SCRATCH
from dp_course.spec.comparing import as_parts, close, compare
from dp_course.spec.exercise import Case, Function, Mistake


def loss(P: Table, gamma: float, Q: np.ndarray, v_star: np.ndarray) -> np.ndarray:
    return v_star - exact.policy_values(P, Q.argmax(axis=1), gamma)


def error(P: Table, gamma: float, Q: np.ndarray, v_star: np.ndarray) -> np.ndarray:
    return Q - exact.action_values(P, v_star, gamma)


def cases(rng: np.random.Generator) -> Iterator[Case]:
    def case(title: str, P: Table, gamma: float, entries: Any = None) -> Case:
        shape = len(P), len(P[0])
        if entries is None:  # all different, so that the greedy policy is not in doubt
            entries = rng.permutation(shape[0] * shape[1]).reshape(shape) - 2
        Q, v_star = np.array(entries, dtype=float), exact.optimal_values(P, gamma).round(12)
        args = {"P": P, "gamma": gamma, "Q": Q, "v_star": v_star}
        return Case(title, args, (error(P, gamma, Q, v_star), loss(P, gamma, Q, v_star)))

    for_ever = table([go(0, 1), go(0, 3), end(0, 0)])
    once = table([end(0, 1), end(0, 3)])
    yield case("a perfect table", once, 0.5, [[1, 3]])
    yield case("wrong values that still choose well", once, 0.5, [[0, 7]])
    yield case("a wrong choice that is made once", once, 0.5, [[4, 2]])
    yield case("a wrong choice that is made for ever", for_ever, 0.5, [[7, 6, 0]])
    for title, P, gamma in [*models.one_action_models(), *models.choice_models()]:
        yield case(title, P, gamma)
    for states, actions in [(2, 4), (7, 3)]:
        yield case(
            f"a random model with {states} states", models.random_table(rng, states, actions), 0.9
        )


def judge(case: Case, got: Any) -> None:
    errors, losses = as_parts(got, 2, "a pair: the errors, then the losses")
    compare(errors, case.expected[0], case.tol, what="The error")
    compare(losses, case.expected[1], case.tol, what="The loss")


def wrong_errors(errors: Callable[..., np.ndarray]) -> Callable[..., Any]:
    return lambda *args: (errors(*args), ...)


def wrong_losses(losses: Callable[..., np.ndarray]) -> Callable[..., Any]:
    return lambda *args: (error(*args), losses(*args))


def action_gaps(P: Table, gamma: float, Q: np.ndarray, v_star: np.ndarray) -> np.ndarray:
    return v_star - exact.action_values(P, v_star, gamma)[np.arange(len(P)), Q.argmax(axis=1)]


def losses_nearly_right(case: Case, got: Any) -> bool:
    """Called on a wrong result: whether its only fault is a small error in the losses."""
    errors, losses = as_parts(got, 2, "a pair")
    return close(errors, case.expected[0], case.tol) and close(losses, case.expected[1], 1e-3)


MISTAKES = [
    Mistake(
        "loss_trusts_the_table",
        "The loss is measured from the table's own largest entry, which is only what the learner "
        "believes. Evaluate its greedy policy in the model, to find what it really earns.",
        AUDIT,
        [
            wrong_losses(lambda P, gamma, Q, v: v - Q.max(axis=1)),
            wrong_losses(lambda P, gamma, Q, v: np.abs(v - Q.max(axis=1))),
        ],
    ),
    Mistake(
        "loss_of_one_step",
        "The loss counts one wrong choice, followed by perfect play. The policy goes on making "
        "its own choices, so it needs a full evaluation.",
        AUDIT,
        [wrong_losses(action_gaps)],
    ),
    Mistake(
        "loss_reversed",
        "The loss has the wrong sign. It is the optimum minus what the policy earns.",
        AUDIT,
        [wrong_losses(lambda *args: -loss(*args))],
    ),
    Mistake(
        "error_sign_lost",
        "The errors have the right size but not the right sign. Return `Q` minus the true action "
        "values: whether a learner is too high or too low is evidence.",
        AUDIT,
        [wrong_errors(lambda *a: -error(*a)), wrong_errors(lambda *a: np.abs(error(*a)))],
    ),
    Mistake(
        "compared_with_state_values",
        "Each entry is compared with its state's value. Only the best action is worth that much: "
        "look one step ahead of `v_star` to find every action's true value.",
        ACTION_VALUES,
        [wrong_errors(lambda P, gamma, Q, v: Q - v[:, None])],
    ),
    Mistake(
        "evaluation_stopped_early",
        "The losses are nearly right, as when the evaluation stops too soon. A last change below "
        "1e-6 does not mean an error below 1e-6. Use a smaller threshold, or the exact solve.",
        STOPPING,
        [],
        sign=losses_nearly_right,
    ),
]


def empty_table(P: Table, gamma: float) -> dict[str, Any]:
    """With Q all zeros, each error is an action's true value with its sign changed."""
    Q, v_star = np.zeros((len(P), len(P[0]))), exact.optimal_values(P, gamma)
    return {"P": P, "gamma": gamma, "Q": Q, "v_star": v_star}


PROBES = TableProbes(
    empty_table, values=lambda got: np.abs(got[0]).max(axis=1), combines=None, losses=False
)

exercise = Function(
    "audit_q_table",
    8,
    AUDIT,
    cases=cases,
    judge=judge,
    builds_on=["action_value_table", "evaluate_exactly", "evaluate_policy"],
    banned_calls=(*FROM_SCRATCH, "lesson_lib*.audit"),
    mistakes=MISTAKES,
    probes=[PROBES],
)
