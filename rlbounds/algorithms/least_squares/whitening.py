"""Coordinates in which linear prediction does not depend on the features' rank or scale."""

from dataclasses import dataclass

import numpy as np

from ...approximation.span import orthonormal
from ...numerics.arrays import UNIT_ROUNDOFF, Floats


@dataclass(frozen=True, eq=False)
class Whitened:
    """``basis = features @ mixing`` has columns that are orthonormal under the weights.

    Each ``mixing @ x`` is the shortest θ with its values on the weighted rows. Updates that start from
    θ = 0 never leave that subspace, so it also decides the values of states that have no weight.
    """

    basis: Floats
    mixing: Floats
    condition: float
    """Of the weighted features, with their columns scaled. Rounding turns the span in proportion."""

    @property
    def rank(self) -> int:
        return int(self.basis.shape[1])

    @property
    def leverage(self) -> Floats:
        """φᵀ(E φφᵀ)⁺φ in each state."""
        return np.einsum("sk,sk->s", self.basis, self.basis)  # type: ignore[no-any-return]

    @property
    def smallest_eigenvalue(self) -> float:
        """The smallest positive eigenvalue of E φφᵀ; infinite if there is none."""
        return float(np.linalg.norm(self.mixing, 2) ** -2) if self.rank else np.inf

    def solve(self, matrix: Floats, target: Floats) -> tuple[Floats, float]:
        """The least-squares x of a system in these coordinates, and the least singular value.

        That is 0 if rounding can explain it, and x then gives the shortest θ. The entries are differences
        of terms of size 1, so rounding is measured against 1 even if all are small.
        """
        U, sizes, Vt = np.linalg.svd(matrix, full_matrices=False)
        kept = sizes > rounding_level(self.rank) * sizes.max(initial=1.0)
        x = Vt[kept].T @ (target @ U[:, kept] / sizes[kept])
        if kept.all():
            return x, float(sizes.min(initial=np.inf))
        free = Vt[~kept].T
        return x - free @ np.linalg.lstsq(self.mixing @ free, self.mixing @ x)[0], 0.0

    def least_singular_value(self, matrix: Floats) -> float:
        """As ``solve`` gives it: 0 if rounding can explain it."""
        return self.solve(matrix, np.zeros(len(matrix)))[1]


def whiten(features: Floats, weights: Floats) -> Whitened:
    seen = weights > 0
    root = np.sqrt(weights[seen])[:, None]
    rows = root * features[seen]
    largest = np.abs(rows).max(axis=0, initial=0)
    used = np.flatnonzero(largest)
    U, part = orthonormal(rows[:, used] / largest[used])
    mixing = np.zeros((features.shape[1], U.shape[1]))
    mixing[used] = part / largest[used, None]
    basis = features @ mixing
    if 0 < U.shape[1] < len(used):
        order = used[np.argsort(-largest[used])]
        mixing[order] = _shortest_inverse(U.T @ rows[:, order])
        basis[~seen] = features[~seen] @ mixing
    # Nearly dependent features leave the first pass short of orthonormal.
    correction = orthonormal(root * basis[seen])[1]
    sizes = np.linalg.norm(part, axis=0)
    condition = float(sizes.max() / sizes.min()) if sizes.size else 1.0
    return Whitened(basis @ correction, mixing @ correction, condition)


def _shortest_inverse(wide: Floats) -> Floats:
    """The pseudo-inverse. With the largest columns first, pivoted QR keeps the digits of the small ones."""
    from scipy.linalg import qr, solve_triangular

    Q, R, pivots = qr(wide.T, mode="economic", pivoting=True)
    return solve_triangular(R, Q.T).T[:, np.argsort(pivots)]  # type: ignore[no-any-return]


def rounding_level(dimension: int) -> float:
    return 64 * UNIT_ROUNDOFF * (dimension + 8)
