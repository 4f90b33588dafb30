"""What multiplies each ∇ln π in REINFORCE. Nothing here knows the policy or the problem."""

from __future__ import annotations

from math import ceil, log
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from ...numerics.arrays import Floats, count, discount, finite_array, one_of

BatchBaseline = Literal["none", "mean", "leave_one_out"]
Weighting = Literal["discounted", "undiscounted"]

_TAIL = 0.05


def batch_coefficients(baseline: BatchBaseline, batch: int) -> tuple[float, float]:
    """(a, b) such that a return less its baseline is a·G − b·mean(G).

    The mean of the other M − 1 returns is (M·mean − G)/(M − 1).
    """
    one_of(baseline, get_args(BatchBaseline), "baseline")
    if baseline != "leave_one_out":
        return 1.0, float(baseline == "mean")
    if batch < 2:
        raise ValueError('the baseline "leave_one_out" needs a batch of at least 2; or pass baseline="none"')
    return batch / (batch - 1), batch / (batch - 1)


def subtract_baseline(returns: ArrayLike, baseline: BatchBaseline = "leave_one_out") -> Floats:
    """Returns less their baseline. The first axis runs over independent episodes.

    "mean" includes an episode's own return, which scales the mean of the update by 1 − 1/M.

    >>> subtract_baseline([1, 2, 6], "mean"), subtract_baseline([1, 2, 6])
    (array([-2., -1.,  3.]), array([-3. , -1.5,  4.5]))
    """
    values = finite_array(returns, "returns")
    if not values.ndim or not len(values):
        raise ValueError(f"returns must have one row for each episode, not shape {values.shape}")
    own, shared = batch_coefficients(baseline, len(values))
    return own * values - shared * values.mean(axis=0)  # type: ignore[no-any-return]


def reinforce_weights(
    rewards: ArrayLike,
    *,
    gamma: float = 1.0,
    baseline: BatchBaseline = "leave_one_out",
    weighting: Weighting = "discounted",
    discounted_steps: int | None = None,
) -> Floats:
    """(M, T) weights w from (M, T) rewards, such that Σ w[i, t]·∇ln π(a[i, t]) / M estimates the gradient.

    Pad an episode that ends early with zeros. "undiscounted" leaves out the factor γᵗ on term t, and is then
    biased. Discounting stops after ``discounted_steps``, for episodes that from there on were continued
    with probability γ at each step.

    >>> reinforce_weights([[1, 4]], gamma=0.5, baseline="none")
    array([[3., 2.]])
    """
    one_of(weighting, get_args(Weighting), "weighting")
    returns = finite_array(rewards, "rewards")
    if returns.ndim != 2:
        raise ValueError(f"rewards must have shape (episodes, steps), not {returns.shape}")
    gamma = discount(gamma)
    steps = returns.shape[1]
    last = steps if discounted_steps is None else count(discounted_steps, "discounted_steps", 0)
    for t in reversed(range(steps - 1)):
        returns[:, t] += (gamma if t < last else 1.0) * returns[:, t + 1]
    decay = gamma if weighting == "discounted" else 1.0
    return subtract_baseline(returns, baseline) * decay ** np.minimum(np.arange(steps), last)


def steps_before_lottery(gamma: float) -> int:
    """For γ < 1, the time at which γᵗ falls to 5%.

    Cutting an episode there would bias the estimate. It goes on instead with probability γ at each step and
    no further discount, which gives every later reward its right weight in expectation.
    """
    return ceil(log(_TAIL) / log(gamma)) if gamma > 0 else 0
