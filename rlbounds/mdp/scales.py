"""How large a model's rewards are."""

import numpy as np

from .model import MDP


def largest_reward(mdp: MDP) -> float:
    """Rmax: the largest size of a reward that can be drawn."""
    assert mdp.outcomes.reward is not None
    return float(np.abs(mdp.outcomes.reward).max())


def reward_range(mdp: MDP) -> float:
    """The length of an interval that holds every mean reward; 1 if they are all equal."""
    return float(np.ptp(mdp.R[mdp.available])) or 1.0
