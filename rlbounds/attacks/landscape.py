"""A model as an error sees it: each action's advantage under V*, and how an error δ in V* moves that."""

from functools import cached_property
from typing import Any

import numpy as np

from ..mdp import MDP
from ..numerics.arrays import Array, Floats, Mask
from ..solvers.true_values import TrueValues

_DENSE = 20_000
"""Entries up to which a dense product is quicker than a sparse one."""


def quickest(matrix: Any) -> Any:
    """A sparse matrix, made dense if products with it are then quicker."""
    return matrix.toarray() if matrix.shape[0] * matrix.shape[1] <= max(_DENSE, 4 * matrix.nnz) else matrix


def entries(matrix: Any) -> int:
    """How many are not 0."""
    return int(np.count_nonzero(matrix) if isinstance(matrix, np.ndarray) else matrix.nnz)


class Landscape:
    """Arrays have a last axis of *lanes*, so that many errors or restarts share each product."""

    def __init__(self, truth: TrueValues) -> None:
        self.truth, self.mdp, self.gamma = truth, truth.mdp, truth.mdp.gamma
        (self.values, error), (q, q_error) = truth.values(), truth.q()
        self.advantage: Floats = (q - q.max(axis=1, keepdims=True))[..., None]
        """(S, A, 1), and −∞ where an action is unavailable."""
        self.available: Mask = self.mdp.available[..., None]
        self.error = float(np.max(error))
        """Of V*."""
        # A huge penalty's own rounding is left to the ceilings' relative margin, or it would blur every gap.
        self.noise = 4 * (self.error + float(np.max(q_error + 1e-13 * self.advantage[..., 0])))
        self.best = q.argmax(axis=1)
        self.transitions = P = self.mdp.transitions
        self._forward = quickest(P)
        self.cost = P.nnz + P.shape[0] + 2000
        """Of one backup in one lane, in multiply-adds, with its overhead."""
        self._worst: dict[bytes, Floats] = {}

    def ahead(self, x: Floats) -> Floats:
        """γPx: (S, A, lanes) from (S, lanes)."""
        return (self._forward @ (self.gamma * x)).reshape(*self.mdp.R.shape, -1)  # type: ignore[no-any-return]

    def behind(self, weights: Floats) -> Floats:
        """Its transpose."""
        return self.gamma * (self._backward @ weights.reshape(-1, weights.shape[-1]))  # type: ignore[no-any-return]

    @cached_property
    def _backward(self) -> Any:
        return self._forward.T

    def shortfall(self, policy: Array) -> Floats:
        """V^π − V*."""
        return self._below_best(*self.truth.values(policy))[0]

    def worst_shortfall(self, allowed: Mask) -> Floats:
        """A floor under V^π − V* in each state, for the policies that keep to these (S, A) actions."""
        if (key := allowed.tobytes()) not in self._worst:
            negated = MDP(self.transitions, -self.mdp.R, gamma=self.gamma, available=allowed)
            values, errors = TrueValues(negated).values()
            lost, errors = self._below_best(-values, errors)
            self._worst[key] = lost - errors
        return self._worst[key]

    def _below_best(self, values: Floats, errors: Any) -> tuple[Floats, Floats]:
        """``values`` − V* and its errors. As in a check, a loss that these explain counts as none."""
        lost, errors = values - self.values, errors + self.truth.values().errors
        return np.where(lost < -errors, lost, 0.0), np.where(lost < -errors, errors, 0.0)
