"""The setting of T2 and T4: TD(0) on policy, with features of norm at most 1."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ...algorithms.least_squares.limits import solve_td
from ...algorithms.least_squares.mean_path import start_parameters
from ...algorithms.least_squares.prediction import Prediction
from ...algorithms.least_squares.whitening import rounding_level
from ...numerics.arrays import Floats
from . import measuring


@dataclass(frozen=True, eq=False)
class Descent:
    """TD(0) from ``start`` to ``goal``, the fixed point that is nearest to it."""

    problem: Prediction
    start: Floats
    goal: Floats

    @classmethod
    def of(cls, problem: Prediction, start: ArrayLike | None) -> Self:
        theta, moving = start_parameters(problem, start), np.linalg.qr(problem.whitened.mixing)[0]
        if np.abs(theta).max() > measuring.MAX_SCALE:
            raise ValueError(f"start has an entry beyond {measuring.MAX_SCALE:g}; these bounds use squares")
        return cls(problem, theta, solve_td(problem, 0).parameters + theta - moving @ (theta @ moving))

    @property
    def inputs(self) -> dict[str, Any]:
        distance = float(np.linalg.norm(self.start - self.goal))
        return {"initial_distance": distance, "gamma": self.problem.mdp.gamma}

    @property
    def eigenvalue(self) -> float:
        return min(self.problem.whitened.smallest_eigenvalue, 1.0)

    def distance(self, theta: Floats) -> Floats:
        """‖θ − θ*‖², for each row."""
        return np.square(theta - self.goal).sum(axis=-1)  # type: ignore[no-any-return]

    def error(self, theta: Floats) -> Floats:
        """‖V_θ − V_θ*‖²_μ, for each row."""
        return np.square((theta - self.goal) @ self.problem.features.T) @ self.problem.weights

    def rounding(self, square: float, steps: int) -> float:
        """The numerical error of a squared distance after this many steps."""
        size = float(np.linalg.norm(self.goal) + np.linalg.norm(self.start))
        size += measuring.reward_bound(self.problem)
        slack = rounding_level(len(self.goal)) * size * (steps + 1 / (1 - self.problem.mdp.gamma))
        return float(slack * (2 * np.sqrt(square) + slack))


def unmet_assumption(problem: Prediction) -> str:
    if failure := measuring.unusable(problem):
        return failure
    if not problem.is_on_policy:
        return measuring.OFF_POLICY
    longest = measuring.feature_norm(problem)
    return f"The features have norm up to {longest:.4g}; divide them by it." if longest > 1 + 1e-12 else ""


def with_unit_features(problem: Prediction) -> Prediction:
    return replace(problem, features=problem.features / (measuring.feature_norm(problem) or 1.0))
