"""The course's worlds. CliffWalking, Taxi and FrozenLake come from `MDP.from_gymnasium`."""

from lesson_lib.envs.casino import gambler
from lesson_lib.envs.grid import Grid, gridworld
from lesson_lib.envs.rental import jacks_rental
from lesson_lib.envs.shop import inventory
from lesson_lib.envs.workshop import MACHINE, machine

__all__ = ["MACHINE", "Grid", "gambler", "gridworld", "inventory", "jacks_rental", "machine"]
