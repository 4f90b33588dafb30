"""Stochastic policies, as (S, A) probabilities that respect a model's available actions."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from ..numerics.arrays import Floats, positive, zero_to_one
from .model import MDP
from .requirements import require_mdp

__all__ = ["epsilon_greedy", "probabilities", "softmax", "uniform"]


def uniform(mdp: MDP) -> Floats:
    """Each available action equally often."""
    require_mdp(mdp)
    return _normalised(mdp.available.astype(np.float64))


def probabilities(mdp: MDP, policy: ArrayLike) -> Floats:
    """Any policy as (S, A) probabilities."""
    require_mdp(mdp)
    policy = mdp.as_policy(policy)
    return policy if policy.ndim == 2 else (policy[:, None] == np.arange(mdp.n_actions)).astype(np.float64)


def softmax(mdp: MDP, scores: ArrayLike, *, temperature: float = 1.0) -> Floats:
    """Probabilities proportional to exp(scores / temperature).

    >>> softmax(MDP([[[1], [1]]], [0], gamma=0.5), [[0, np.log(3)]])
    array([[0.25, 0.75]])
    """
    require_mdp(mdp)
    temperature, q = positive(temperature, "temperature"), mdp.as_q(scores, "scores")
    with np.errstate(over="ignore"):
        return _normalised(np.exp((q - q.max(axis=1, keepdims=True)) / temperature))


def epsilon_greedy(mdp: MDP, q: ArrayLike, *, exploration: float) -> Floats:
    """Uniform with probability ``exploration``; otherwise the best actions share the rest."""
    require_mdp(mdp)
    zero_to_one(exploration, "exploration")
    q = mdp.as_q(q)
    best = _normalised((q == q.max(axis=1, keepdims=True)).astype(np.float64))
    return exploration * uniform(mdp) + (1 - exploration) * best


def _normalised(weights: Floats) -> Floats:
    return np.divide(weights, weights.sum(axis=1, keepdims=True))  # type: ignore[no-any-return]
