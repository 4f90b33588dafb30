"""Learning action values while acting ε-greedily, with ties broken at random.

For a finite model ``features`` is None for a table, (S, d) for a separate weight vector for each action, or
(S, A, d). For a simulator it is a ``TileCoding``. With ``behaviour``, that fixed policy acts instead.
``Options`` lists the other arguments.
"""

from __future__ import annotations

from typing import Any, overload

from numpy.typing import ArrayLike

from ...mdp import MDP, Simulator
from ...numerics.arrays import count, zero_to_one
from .finite import learn_finite
from .results import ControlRuns, TileCodedRuns
from .schedules import Schedule
from .settings import Learner, Options
from .state import Q_LEARNING, SARSA
from .tile_coded import learn_tile_coded


@overload
def q_learning(problem: MDP, features: Any = None, **options: Any) -> ControlRuns: ...
@overload
def q_learning(problem: Simulator, features: Any = None, **options: Any) -> TileCodedRuns: ...
def q_learning(
    problem: Simulator,
    features: Any = None,
    *,
    exploration: float | Schedule = 0.1,
    behaviour: ArrayLike | None = None,
    **options: Any,
) -> ControlRuns | TileCodedRuns:
    """θ += α(r + γ max Q(s′, ·) − Q(s, a))x(s, a). With decaying steps a table reaches Q*.

    Options: steps or episodes, runs, step_size, start, checkpoints, max_steps, weights, average, rng.

    >>> stay = MDP([[[1], [1]]], [[1, 0]], gamma=0.9)
    >>> q_learning(stay, steps=10**4, step_size=0.5, rng=0).q.round(6)
    array([[[10.,  9.]]])
    """
    return _control(problem, Learner(Q_LEARNING, exploration=exploration), features, behaviour, options)


@overload
def sarsa(problem: MDP, features: Any = None, **options: Any) -> ControlRuns: ...
@overload
def sarsa(problem: Simulator, features: Any = None, **options: Any) -> TileCodedRuns: ...
def sarsa(
    problem: Simulator,
    features: Any = None,
    *,
    n: int = 1,
    trace_decay: float = 0.0,
    exploration: float | Schedule = 0.1,
    behaviour: ArrayLike | None = None,
    **options: Any,
) -> ControlRuns | TileCodedRuns:
    """θ += α(r + γQ(s′, a′) − Q(s, a))x(s, a); or with n rewards in the target, or with accumulating traces.

    With decaying steps a table reaches ``sarsa_fixed_point``. With ``behaviour``, importance ratios keep the
    ε-greedy policy as the one that is learnt. The options are those of ``q_learning``.

    >>> from rlbounds.problems import mountain_car
    >>> runs = sarsa(mountain_car(gamma=1), episodes=200, step_size=0.5 / 8, exploration=0, rng=0)
    >>> bool(runs.lengths[0, -20:].mean() < 200 < runs.lengths[0, 0])
    True
    """
    learner = Learner(SARSA, count(n, "n"), zero_to_one(trace_decay, "trace_decay"), exploration)
    return _control(problem, learner, features, behaviour, options)


def monte_carlo_control(
    mdp: MDP,
    features: Any = None,
    *,
    exploration: float | Schedule = 0.1,
    behaviour: ArrayLike | None = None,
    **options: Any,
) -> ControlRuns:
    """SARSA with the whole return as its target, as ``monte_carlo`` forms it."""
    learner = Learner(SARSA, None, exploration=exploration)
    return ControlRuns(**learn_finite(mdp, learner, Options(**options), features, None, behaviour))


def _control(
    problem: Simulator, learner: Learner, features: Any, behaviour: ArrayLike | None, options: Any
) -> ControlRuns | TileCodedRuns:
    if isinstance(problem, MDP):
        return ControlRuns(**learn_finite(problem, learner, Options(**options), features, None, behaviour))
    if behaviour is not None:
        raise ValueError("behaviour= needs a finite MDP")
    return learn_tile_coded(problem, learner, Options(**options), features)
