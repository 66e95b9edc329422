"""Play a policy in a Gymnasium environment, to compare a model's predictions with real play."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from lesson_lib._internal.arguments import ByState, as_actions, as_count, as_fraction
from lesson_lib._internal.dicts import by_labels
from lesson_lib._internal.names import plain, shown
from lesson_lib.mdp import MDP


@dataclass(frozen=True)
class Episode:
    """One episode: `actions[t]` was taken in `states[t]`, and earned `rewards[t]`.

    Attributes:
        states: Every observation, so one more than there are actions.
        actions: The actions taken.
        rewards: The rewards received.
        terminated: True if the episode came to its own end, and False if time ran out.
    """

    states: tuple[Any, ...]
    actions: tuple[int, ...]
    rewards: tuple[float, ...]
    terminated: bool

    @property
    def steps(self) -> int:
        """The number of actions taken."""
        return len(self.actions)

    def total(self, gamma: float = 1.0) -> float:
        """The return: the sum of the rewards, discounted by `gamma`."""
        return float(np.dot(as_fraction(gamma, "gamma") ** np.arange(self.steps), self.rewards))


def play(env: Any, policy: ByState, seed: int | None = None, max_steps: int = 10_000) -> Episode:
    """One episode of `policy`, which gives an action for each state, in a Gymnasium environment.

    Args:
        env: What `gymnasium.make` returns, with finitely many states and actions.
        policy: S actions, or a dict. For an environment from `MDP.to_gymnasium` the dict is by
            name. For any other it is `{observation: action}`, and an observation may be a tuple.
        seed: Passed to `env.reset`.
        max_steps: Where to stop. Some environments, CliffWalking among them, have no time limit.

    >>> import gymnasium as gym
    >>> from lesson_lib import MDP, solve
    >>> env = gym.make("CliffWalking-v1")
    >>> best = solve(MDP.from_gymnasium(env), 0.99)
    >>> play(env, best.policy, seed=0).total()
    -13.0
    """
    act, max_steps = _actor(env, policy), as_count(max_steps, "max_steps")
    state, _ = env.reset(seed=seed)
    states, actions, rewards = [plain(state)], [], []
    for _ in range(max_steps):
        actions.append(act(states[-1]))
        state, reward, terminated, truncated, _ = env.step(actions[-1])
        states.append(plain(state))
        rewards.append(float(reward))
        if terminated or truncated:
            break
    return Episode(tuple(states), tuple(actions), tuple(rewards), bool(terminated))


def _actor(env: Any, policy: ByState) -> Callable[[Any], int]:
    """The policy as a function from an observation to an action."""
    mdp = getattr(getattr(env, "unwrapped", None), "mdp", None)
    if isinstance(mdp, MDP) and isinstance(by_labels(policy, mdp.names), Mapping):
        return as_actions(policy, mdp).item
    if isinstance(policy, Mapping) and hasattr(env, "action_space"):
        return partial(_look_up, policy, env.action_space)
    spaces = [getattr(env, name, None) for name in ("observation_space", "action_space")]
    if not all(hasattr(space, "n") and getattr(space, "start", 0) == 0 for space in spaces):
        raise ValueError(
            "env must be a Gymnasium environment whose states and actions are both numbered from "
            "0, such as FrozenLake-v1, or else policy must be a dict {observation: action}. To "
            "play an MDP, pass mdp.to_gymnasium()."
        )
    offered = np.ones((env.observation_space.n, env.action_space.n), dtype=bool)
    return as_actions(policy, MDP(offered, offered * 0.0, offered, offered * 0.0)).item


def _look_up(policy: Mapping[Any, Any], actions: Any, state: Any) -> int:
    try:
        action = policy[state]
    except (KeyError, TypeError):
        raise ValueError(f"The policy has no action for state {shown(state)}.") from None
    if action not in actions:
        raise ValueError(
            f"In state {shown(state)} the policy takes action {shown(action)}, but the "
            f"environment's actions are {actions}."
        )
    return int(action)
