"""BiCGSTAB for (I − γP)x = b, preconditioned by an incomplete LU that changes only the diagonal.

With its rows scaled by that diagonal, the matrix is K − L − U, and the preconditioner (I − L)(I − U).
Eisenstat's trick applies both for the price of one product. SciPy's solvers cannot use it, and spend
more on each step in Python than a small model needs in all.
"""

import numpy as np

from ...mdp.operators import add_products
from ...numerics.arrays import Array, Floats
from ...numerics.compile import kernel

_LONGEST_SEARCHED_ROW = 16


@kernel
def _split(
    indptr: Array, next_state: Array, probability: Floats, gamma: float,
    edges: Array, column: Array, entry: Floats, excess: Floats, scale: Floats,
) -> None:  # fmt: skip
    """Row s keeps L from ``edges[2s]`` and U from ``edges[2s + 1]``. ``excess`` is K − 2."""
    S, at = len(scale), np.uint64(0)
    edges[0] = 0
    for s in range(S):
        diagonal, fill = 1.0, 0.0
        for k in range(np.uint64(indptr[s]), np.uint64(indptr[s + 1])):
            t = next_state[k]
            if t == s:
                diagonal -= gamma * probability[k]
            elif t < s:
                column[at], entry[at] = t, gamma * probability[k]
                if edges[2 * t + 2] - edges[2 * t + 1] <= _LONGEST_SEARCHED_ROW:
                    for back in range(np.uint64(edges[2 * t + 1]), np.uint64(edges[2 * t + 2])):
                        fill += entry[at] * entry[back] * (column[back] == s)
                at += np.uint64(1)
        edges[2 * s + 1] = at
        for k in range(np.uint64(indptr[s]), np.uint64(indptr[s + 1])):
            if next_state[k] > s:
                column[at], entry[at] = next_state[k], gamma * probability[k]
                at += np.uint64(1)
        edges[2 * s + 2] = at
        scale[s] = 1 / (diagonal - fill)
        excess[s] = diagonal * scale[s] - 2
        for k in range(np.uint64(edges[2 * s]), at):
            entry[k] *= scale[s]


def split(indptr: Array, next_state: Array, probability: Floats, gamma: float) -> tuple[Array, ...]:
    S = len(indptr) - 1
    parts = (
        np.empty(2 * S + 1, np.uint32),
        np.empty_like(next_state),
        np.empty_like(probability),
        *np.empty((2, S)),
    )
    _split(indptr, next_state, probability, gamma, *parts)
    return parts


@kernel(inline=True)
def _gather(edges: Array, column: Array, entry: Floats, part: int, total: float, x: Floats) -> float:
    return add_products(total, column, entry, edges[np.uint64(part)], edges[np.uint64(part + 1)], x)  # type: ignore[no-any-return]


@kernel
def _upper_solve(edges: Array, column: Array, entry: Floats, b: Floats, x: Floats) -> None:
    for s in range(len(b) - 1, -1, -1):
        x[np.uint64(s)] = _gather(edges, column, entry, 2 * s + 1, b[np.uint64(s)], x)


@kernel
def _apply(
    edges: Array, column: Array, entry: Floats, excess: Floats, x: Floats, t: Floats, w: Floats, out: Floats
) -> None:
    """(I − L)⁻¹(K − L − U)(I − U)⁻¹x"""
    _upper_solve(edges, column, entry, x, t)
    for s in range(len(x)):
        w[s] = _gather(edges, column, entry, 2 * s, x[s] + excess[s] * t[s], w)
        out[s] = t[s] + w[s]


@kernel(reorder_sums=True)
def _dot(x: Floats, y: Floats) -> float:
    total = 0.0
    for s in range(len(x)):
        total += x[s] * y[s]
    return total


@kernel
def bicgstab(
    edges: Array, column: Array, entry: Floats, excess: Floats, scale: Floats, b: Floats,
    reduction: float, max_steps: int, work: Floats,
) -> float:  # fmt: skip
    """Replace b, of size about 1, by the best x found. Returns the factor by which its residual fell.

    ``work`` is nine rows of zeros like b.
    """
    S = len(b)
    y, r, shadow, p, best = work[0], work[1], work[2], work[3], work[4]
    ap, ar, t, w = work[5], work[6], work[7], work[8]
    for s in range(S):
        r[s] = _gather(edges, column, entry, 2 * s, b[s] * scale[s], r)
    start = least = _dot(r, r)
    for s in range(S):
        # A shadow with the support of r alone breaks down when the residual travels along a path.
        shadow[s], p[s] = r[s] + np.sqrt(start / S) * (0.5 + (s * 40503 & 1023) / 1024), r[s]
    rho = _dot(shadow, r)
    for _ in range(max_steps):
        _apply(edges, column, entry, excess, p, t, w, ap)
        alpha = rho / _dot(shadow, ap)
        for s in range(S):
            r[s] -= alpha * ap[s]
        _apply(edges, column, entry, excess, r, t, w, ar)
        length = _dot(ar, ar)
        omega = _dot(ar, r) / length if length > 0 else 0.0
        for s in range(S):
            y[s] += alpha * p[s] + omega * r[s]
            r[s] -= omega * ar[s]
        left = _dot(r, r)
        if left < least:
            least = left
            for s in range(S):
                best[s] = y[s]
        if not reduction**2 * start < left < np.inf:
            break
        rho, previous = _dot(shadow, r), rho
        beta = rho / previous * alpha / omega
        for s in range(S):
            p[s] = r[s] + beta * (p[s] - omega * ap[s])
    _upper_solve(edges, column, entry, best, b)
    return np.sqrt(least / start)  # type: ignore[no-any-return]
