"""The machine that runs through chapters 0 to 5. With two states, its values fit on a page."""

from lesson_lib.mdp import MDP

# MACHINE[s][a] lists the outcomes as (probability, next_state, reward, terminated).
MACHINE = [
    [  # state 0: good
        [(0.5, 0, 16, False), (0.5, 1, 16, False)],  # action 0: run
        [(1.0, 0, 14, False)],  # action 1: service
    ],
    [  # state 1: worn
        [(1.0, 1, 4, False)],
        [(0.5, 0, -10, False), (0.5, 1, -10, False)],
    ],
]


def machine() -> MDP:
    """A machine is good or worn, and each day its owner runs it or services it.

    Running a good machine earns 16, and wears it half of the time. Servicing it earns 14, and
    keeps it good. Running a worn machine earns 4. Servicing it costs 10, and makes it good half
    of the time.

    >>> from lesson_lib import solve
    >>> best = solve(machine(), gamma=0.8)
    >>> best.action("worn"), best.values.round(3)
    ('service', array([70., 30.]))
    """
    states, actions = ["good", "worn"], ["run", "service"]

    def outcomes(state: str, action: str) -> list[tuple[float, str, float]]:
        listed = MACHINE[states.index(state)][actions.index(action)]
        return [(p, states[next_state], reward) for p, next_state, reward, _ in listed]

    return MDP.from_table({s: {a: outcomes(s, a) for a in actions} for s in states})
