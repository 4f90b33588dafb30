"""Problems with continuous states, and the ways from large problems to small ones."""

from .action_grid import ActionGrid, discretise_actions
from .buckets import Buckets, bucket
from .car import MountainCar, mountain_car
from .discretisation import Discretisation, discretise
from .episodes import Episodes, rollout
from .gym import GymSimulator, gym_simulator
from .puck import PuckWorld, puck_world
from .replacement import Replacement

__all__ = [
    "ActionGrid",
    "Buckets",
    "Discretisation",
    "Episodes",
    "GymSimulator",
    "MountainCar",
    "PuckWorld",
    "Replacement",
    "bucket",
    "discretise",
    "discretise_actions",
    "gym_simulator",
    "mountain_car",
    "puck_world",
    "rollout",
]
