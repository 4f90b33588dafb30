"""Many dense models at once."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..mdp import MDP
from ..numerics.arrays import Array, Floats, read_only
from .discounted.adaptive import SMALL
from .discounted.certificate import checked_tolerance
from .discounted.evaluation import evaluate_discounted
from .discounted.methods import solve_discounted
from .discounted.small_batches import solve_small_batch


@dataclass(frozen=True, eq=False)
class Solutions:
    """``values`` (B, S), each row within its certified ``error`` (B,), and the ``policy`` that earns them."""

    values: Floats
    error: Floats
    policy: Array


def solve_many(
    P: ArrayLike,
    R: ArrayLike,
    *,
    gamma: ArrayLike,
    tol: float | None = None,
    available: ArrayLike | None = None,
) -> Solutions:
    """Solve B discounted models: P is (B, S, A, S) and R is (B, S, A).

    ``gamma`` may be (B,). P, R and the mask ``available`` may leave out the first axis, to share one array.

    >>> solve_many(np.ones((1, 1, 1)), [[[1]], [[2]]], gamma=0.5).values
    array([[2.],
           [4.]])
    """
    return _run(P, R, gamma, tol, available, None)


def evaluate_many(
    P: ArrayLike,
    R: ArrayLike,
    policy: ArrayLike,
    *,
    gamma: ArrayLike,
    tol: float | None = None,
    available: ArrayLike | None = None,
) -> Solutions:
    """Evaluate (B, S) actions or (B, S, A) probabilities, on models given as in ``solve_many``."""
    return _run(P, R, gamma, tol, available, np.asarray(policy))


def _batched(array: ArrayLike, shape: tuple[int, ...], name: str, dtype: type = np.float64) -> Array:
    """Read-only and contiguous, with a first axis that may have length 1. A suitable input is not copied."""
    given = np.asarray(array)
    if given.dtype.kind not in "biufO":
        raise ValueError(f"{name} must hold real numbers, not {given.dtype}")
    batch = given if given.ndim > len(shape) else given[None]
    if batch.shape[1:] != shape:
        raise ValueError(
            f"{name} must have shape {('B', *shape)} or {shape}, not {given.shape}".replace("'", "")
        )
    return read_only(np.ascontiguousarray(batch, dtype).reshape(len(batch), int(np.prod(shape))))


def _run(
    P: ArrayLike,
    R: ArrayLike,
    gamma: ArrayLike,
    tol: float | None,
    available: ArrayLike | None,
    policy: Array | None,
) -> Solutions:
    P = np.asarray(P)
    if P.ndim not in (3, 4) or 0 in P.shape[-2:]:
        raise ValueError(f"P must have shape (B, S, A, S), with S and A at least 1, not {P.shape}")
    A, S = P.shape[-2:]
    inputs = {
        "P": _batched(P, (S, A, S), "P"),
        "R": _batched(R, (S, A), "R"),
        "available": _batched(np.ones((S, A)) if available is None else available, (S, A), "available", bool),
        "gamma": _batched(gamma, (), "gamma"),
    }
    if policy is not None:
        policy = policy[None] if policy.ndim == 1 else policy
        weights = policy if policy.ndim > 2 else policy[..., None] == np.arange(A)
        inputs["policy"] = _batched(weights, (S, A), "policy")
    sizes = {name: len(array) for name, array in inputs.items() if len(array) != 1}
    if len(set(sizes.values())) > 1:
        raise ValueError(f"the batch sizes differ: {sizes}")
    B, gammas = next(iter(sizes.values()), 1), inputs["gamma"]
    if not ((gammas >= 0) & (gammas < 1)).all():
        raise ValueError("gamma must be at least 0 and below 1 for every model")
    goal = checked_tolerance(tol, float(gammas.max(initial=0)), S + A * (policy is not None))

    values, error, greedy = np.empty((B, S)), np.full(B, np.nan), np.zeros((B, S), np.int64)
    if S <= SMALL:
        solve_small_batch(goal, values, error, greedy, **inputs)
    # Large models go one by one, and so does any that the kernel gave up on, to get the usual message.
    for b in np.flatnonzero(np.isnan(error)):
        p, r, mask, discount = (
            inputs[name][b % len(inputs[name])] for name in ("P", "R", "available", "gamma")
        )
        try:
            mdp = MDP(
                p.reshape(S, A, S), r.reshape(S, A), gamma=float(discount[0]), available=mask.reshape(S, A)
            )
            if policy is None:
                solution = solve_discounted(mdp, tol, "auto")
                values[b], error[b], greedy[b] = solution.values, solution.error, solution.policy
            else:
                evaluation = evaluate_discounted(mdp, policy[b % len(policy)], tol)
                values[b], error[b] = evaluation.values, evaluation.error
        except ValueError as cause:
            raise type(cause)(f"model {b}: {cause}") from None
    return Solutions(
        values, error, greedy if policy is None else np.broadcast_to(policy, (B, *policy.shape[1:]))
    )
