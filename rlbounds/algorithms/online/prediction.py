"""Estimating a policy's values from its steps, or from another policy's.

``features`` is an (S, d) matrix, dense or sparse, or None for a table. With ``behaviour``, that policy acts,
and importance ratios correct each decision. ``Options`` lists the other arguments.
"""

from __future__ import annotations

from typing import Any

from numpy.typing import ArrayLike

from ...mdp import MDP
from ...numerics.arrays import count, zero_to_one
from .finite import learn_finite
from .results import PredictionRuns
from .settings import Learner, Options
from .state import PREDICTION


def td(
    mdp: MDP,
    policy: ArrayLike,
    features: Any = None,
    *,
    trace_decay: float = 0.0,
    n: int = 1,
    behaviour: ArrayLike | None = None,
    **options: Any,
) -> PredictionRuns:
    """TD(λ) with accumulating traces: θ += α(r + γV(s′) − V(s))e, where e = ρ(γλe + x(s)). Or n-step TD.

    With decaying steps it reaches ``td_fixed_point``, if ``td_stability`` says that it is stable.
    Options: steps or episodes, runs, step_size, start, checkpoints, max_steps, weights, average, rng.

    >>> swap = MDP([[0, 1], [1, 0]], [2.6, -2.8], gamma=0.8)
    >>> td(swap, [0, 0], steps=5000, rng=0).values.round(6)
    array([[ 1., -2.]])
    """
    learner = Learner(PREDICTION, count(n, "n"), zero_to_one(trace_decay, "trace_decay"))
    return _predict(mdp, learner, policy, features, behaviour, options)


def monte_carlo(
    mdp: MDP, policy: ArrayLike, features: Any = None, *, behaviour: ArrayLike | None = None, **options: Any
) -> PredictionRuns:
    """Every-visit Monte Carlo: θ += α(G − V(s))x(s). With decaying steps it reaches ``best_fit``.

    A return that does not end is followed until its discount falls to 1e-9, past ``max_steps`` if need be.
    By default a table holds the mean of each state's returns. The options are those of ``td``.

    >>> swap = MDP([[0, 1], [1, 0]], [2.6, -2.8], gamma=0.8)
    >>> monte_carlo(swap, [0, 0], steps=500, rng=0).values.round(6)
    array([[ 1., -2.]])
    """
    return _predict(mdp, Learner(PREDICTION, None), policy, features, behaviour, options)


def _predict(
    mdp: MDP, learner: Learner, policy: ArrayLike | None, features: Any, behaviour: Any, options: Any
) -> PredictionRuns:
    if policy is None:
        raise ValueError("prediction needs a policy to evaluate, such as policies.uniform(mdp)")
    return PredictionRuns(**learn_finite(mdp, learner, Options(**options), features, policy, behaviour))
