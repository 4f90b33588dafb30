"""Stochastic policies, as (S, A) probabilities that respect a model's available actions."""

import numpy as np
from numpy.typing import ArrayLike

from ..numerics.arrays import Floats, positive
from .model import MDP

__all__ = ["epsilon_greedy", "probabilities", "softmax", "uniform"]


def uniform(mdp: MDP) -> Floats:
    """Each available action equally often."""
    return _normalised(mdp.available.astype(np.float64))


def probabilities(mdp: MDP, policy: ArrayLike) -> Floats:
    """Any policy as (S, A) probabilities."""
    policy = mdp.as_policy(policy)
    return policy if policy.ndim == 2 else (policy[:, None] == np.arange(mdp.n_actions)).astype(np.float64)


def softmax(mdp: MDP, scores: ArrayLike, *, temperature: float = 1.0) -> Floats:
    """Probabilities proportional to exp(scores / temperature).

    >>> softmax(MDP([[[1], [1]]], [0], gamma=0.5), [[0, np.log(3)]])
    array([[0.25, 0.75]])
    """
    temperature, q = positive(temperature, "temperature"), mdp.as_q(scores, "scores")
    with np.errstate(over="ignore"):
        return _normalised(np.exp((q - q.max(axis=1, keepdims=True)) / temperature))


def epsilon_greedy(mdp: MDP, q: ArrayLike, *, exploration: float) -> Floats:
    """Uniform with probability ``exploration``; otherwise the best actions share the rest."""
    if not 0 <= exploration <= 1:
        raise ValueError(f"exploration must be from 0 to 1, not {exploration!r}")
    q = mdp.as_q(q)
    best = _normalised((q == q.max(axis=1, keepdims=True)).astype(np.float64))
    return exploration * uniform(mdp) + (1 - exploration) * best


def _normalised(weights: Floats) -> Floats:
    return np.divide(weights, weights.sum(axis=1, keepdims=True))  # type: ignore[no-any-return]
