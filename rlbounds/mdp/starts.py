"""Where runs on a model start, and with which policy."""

import numpy as np
from numpy.typing import ArrayLike

from ..numerics.arrays import Floats, Ints
from .model import MDP


def start_of(mdp: MDP, initial: ArrayLike | None, name: str = "initial") -> Floats:
    return np.array(mdp.initial) if initial is None else mdp.as_weights(initial, name)


def start_law(mdp: MDP, law: Floats | None = None) -> Floats:
    """``law``, by default ``mdp.initial``, given that the episode has at least one step."""
    live = np.where(mdp.terminal, 0.0, mdp.initial if law is None else law)
    if not live.any():
        raise ValueError("every start state is terminal, so no step is ever taken")
    return live / float(live.sum())


def first_policy(mdp: MDP, start: ArrayLike | None) -> Ints:
    policy = mdp.greedy(np.zeros(mdp.n_states)) if start is None else mdp.as_policy(start, "start")
    if policy.ndim != 1:
        raise ValueError("start must give one action for each state, not probabilities")
    return policy
