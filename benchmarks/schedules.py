"""Time chapter 5's schedules on its rough ground, from a pessimistic start."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.measuring import in_turns, save
from lesson_lib import envs, policy_iteration
from lesson_lib.algorithms import value_iteration_steps
from lesson_lib.asynchronous import ordered_steps, prioritised_steps, random_steps
from lesson_lib.steps import Step

GAMMA = 0.99


def main() -> None:
    """Print the times and store them for the lesson."""
    square = envs.Grid.square(12)
    costs = np.random.default_rng(0).uniform(0.5, 1.5, square.shape)
    mdp = envs.Grid(square.walls, square.terminals, -costs, slip=0.1).mdp
    v_star, start = policy_iteration(mdp, GAMMA).values, np.full(mdp.n_states, -150.0)
    schedules: dict[str, Callable[[], Iterator[Step]]] = {
        "synchronous": partial(value_iteration_steps, mdp, GAMMA, start),
        "random": partial(random_steps, mdp, GAMMA, 0, start),
        "exit last": partial(ordered_steps, mdp, GAMMA, None, start),
        "exit first": partial(ordered_steps, mdp, GAMMA, range(mdp.n_states)[::-1], start),
        "prioritised": partial(prioritised_steps, mdp, GAMMA, start),
    }

    def finish(schedule: Callable[[], Iterator[Step]]) -> Step:
        return next(step for step in schedule() if np.abs(step.values - v_star).max() < 1e-3)

    with threadpool_limits(1):
        times = in_turns([partial(finish, each) for each in schedules.values()], 3.0, least=5)
    rows = []
    for (name, schedule), seconds in zip(schedules.items(), times, strict=True):
        rows.append({"schedule": name, "backups": finish(schedule).backups, "seconds": seconds})
        print(f"{name}: {rows[-1]['backups']:,} backups, {1000 * seconds:.1f} ms")
    save("schedules", rows)


if __name__ == "__main__":
    main()
