"""What every approximate algorithm checks before it starts."""

from numpy.typing import ArrayLike

from ...approximation import Projection
from ...mdp import MDP
from ...mdp.requirements import require_discount, require_mdp
from ...numerics.arrays import Floats, count, distribution, require_room

LARGEST_VALUE = 1e150
"""Values up to here can still be squared."""


def checked_features(mdp: MDP, features: ArrayLike) -> Floats:
    """The (S, d) matrix, for a model whose values are finite."""
    require_discount(mdp, "approximate dynamic programming")
    if mdp.stored.largest_reward > LARGEST_VALUE * (1 - mdp.gamma):
        raise ValueError(f"the model's values could pass {LARGEST_VALUE:g}; scale its rewards down")
    return mdp.as_features(features)


def checked_weights(mdp: MDP, weights: ArrayLike | None) -> Floats:
    """Uniform over all states by default, since norms include an added terminal state."""
    require_mdp(mdp)
    return distribution(None, mdp.n_states) if weights is None else mdp.as_weights(weights)


def checked_iterations(mdp: MDP, iterations: int) -> int:
    require_mdp(mdp)
    iterations = count(iterations, "iterations", 0)
    require_room((iterations + 1, mdp.n_states), "the trace")
    return iterations


def projection_for(mdp: MDP, features: ArrayLike, norm: str, weights: ArrayLike | None) -> Projection:
    return Projection(checked_features(mdp, features), norm, checked_weights(mdp, weights))
