"""Checking and solving many small dense models without returning to Python."""

import numpy as np

from ...mdp.validation import inspect_rows, rescale_rows
from ...numerics.arrays import Array, Floats, Ints, Mask, read_only
from ...numerics.compile import WORK_PER_CALL, kernel
from ...numerics.threads import spread
from .banded import solve_small
from .certificate import DONE

_NO_POLICY = read_only(np.empty((0, 0)))


def solve_small_batch(
    tol: float, values: Floats, error: Floats, greedy: Ints,
    *, P: Floats, R: Floats, available: Mask, gamma: Floats, policy: Floats = _NO_POLICY,
) -> None:  # fmt: skip
    """Each input has a flat row for each model, or one for all. A model that fails keeps its ``error``."""
    (B, S), entries = values.shape, P.shape[1]
    layout = np.arange(0, entries + 1, S, dtype=np.uint32), np.empty(0, np.uint32)
    arguments = *layout, P, R, available, gamma, policy, tol, values, error, greedy
    block = max(1, WORK_PER_CALL // entries)
    for first in range(0, B, block):
        size = min(block, B - first)
        spread(_solve_range, size, 5.0 * size * entries, first, *arguments)


@kernel(inline=True)
def _row_of(array: Array, model: int) -> int:
    return min(model, len(array) - 1)


@kernel
def _mix(weights: Floats, p: Floats, r: Floats, mixed_p: Floats, mixed_r: Floats) -> bool:
    """Write the chain of a policy, and say whether its ``weights`` are probabilities."""
    S = len(mixed_r)
    A, indptr = len(r) // S, np.empty(S + 1, np.uint32)
    for s in range(S + 1):
        indptr[s] = s * A
    mixed_p[:], mixed_r[:] = 0, 0
    if inspect_rows(indptr, weights, mixed_r, np.ones(S, np.bool_))[0] >= 0:
        return False
    rescale_rows(indptr, weights)
    for row in range(S * A):
        if weights[row] > 0:
            mixed_r[row // A] += weights[row] * r[row]
            for t in range(S):
                mixed_p[row // A * S + t] += weights[row] * p[row * S + t]
    return True


@kernel
def _solve_range(
    start: int, stop: int, first: int, indptr: Array, dense: Array, P: Floats, R: Floats, available: Mask,
    gamma: Floats, policy: Floats, tol: float, values: Floats, error: Floats, greedy: Ints,
) -> None:  # fmt: skip
    S, pairs = values.shape[1], R.shape[1]
    p, r, live = np.empty(pairs * S), np.empty(pairs), np.empty(pairs, np.bool_)
    band, v, tv, choice = np.empty((S, 2 * S - 1)), np.empty(S), np.empty(S), np.zeros(S, np.int64)
    mixed_p, mixed_r = np.empty(S * S), np.empty(S)
    for b in range(first + start, first + stop):
        own_p, own_r, own_mask = P[_row_of(P, b)], R[_row_of(R, b)], available[_row_of(available, b)]
        for k in range(pairs * S):
            p[k] = own_p[k]
        for row in range(pairs):
            live[row] = own_mask[row]
            r[row] = own_r[row] if live[row] else -np.inf
            if not live[row]:
                p[row * S : (row + 1) * S] = 0
        bad, rescale, _, largest = inspect_rows(indptr, p, r, live)
        if bad >= 0:
            continue
        if rescale:
            rescale_rows(indptr, p)
        probability, reward, n_actions, terms, cancelled = p, r, pairs // S, S, 0.0
        if len(policy):
            if not _mix(policy[_row_of(policy, b)].copy(), p, r, mixed_p, mixed_r):
                continue
            probability, reward, n_actions, terms, cancelled = mixed_p, mixed_r, 1, S + n_actions, largest
        status, shift, certified, _ = solve_small(
            indptr, dense, probability, reward, n_actions, gamma[_row_of(gamma, b), 0],
            terms, largest, cancelled, tol, band, v, tv, choice,
        )  # fmt: skip
        if status == DONE:
            error[b] = certified
            for s in range(S):
                values[b, s], greedy[b, s] = tv[s] + shift, choice[s]
