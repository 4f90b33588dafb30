"""Ascent on a tabular policy with exact gradients: projected, softmax, log barrier and natural."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from ...mdp import MDP, policies
from ...mdp.requirements import require_discount
from ...mdp.scales import reward_range
from ...mdp.starts import start_of
from ...numerics.arrays import MAX_DENSE_ENTRIES, Floats, Ints, one_of, positive, require_room
from ...numerics.checkpoints import recorded
from ...numerics.printing import Printed
from ...solvers import evaluate, occupancy
from .softmax import SoftmaxPolicy
from .updates import NATURAL, PROJECTED, SOFTMAX, Climber, Rule, advance, climb_densely, observe

Method = Literal["projected", "softmax", "log_barrier", "natural"]

_DENSE_STATES, _WORK_PER_CALL = 100, 200_000_000
_KINDS = {"projected": PROJECTED, "softmax": SOFTMAX, "log_barrier": SOFTMAX, "natural": NATURAL}


@dataclass(frozen=True, eq=False)
class AscentRun(Printed):
    """Each array but ``iterations`` is (len(iterations), S, A), and covers unrecorded steps too.

    ``best_policies`` has the iterate with the highest value so far from the model's start, and
    ``least_probabilities`` each action's lowest probability so far.
    """

    iterations: Ints
    policies: Floats
    best_policies: Floats
    least_probabilities: Floats
    step_size: float

    @property
    def policy(self) -> Floats:
        return self.policies[-1]  # type: ignore[no-any-return]


def gradient_ascent(
    mdp: MDP,
    iterations: int,
    method: Method = "natural",
    *,
    step_size: float | None = None,
    barrier: float | None = None,
    sampling: ArrayLike | None = None,
    start: ArrayLike | None = None,
    checkpoints: ArrayLike | None = None,
) -> AscentRun:
    """Ascend the value from the states ``sampling``, or from the model's start.

    "projected" moves the probabilities, and the others the logits. "log_barrier" adds ``barrier``/(SA) times
    Σ ln π(a|s). "natural" multiplies π by exp(step·A^π/(1−γ)), whatever ``sampling`` is. ``start`` is a
    policy for "projected" and logits otherwise; the default is uniform. The default step is that of the
    method's theorem, which is safe and very small, and 1/(the range of rewards) for "natural".

    >>> gradient_ascent(MDP(np.ones((1, 2, 1)), [[0, 1]], gamma=0), 1, step_size=np.log(3)).policy
    array([[0.25, 0.75]])
    """
    one_of(method, get_args(Method), "method")
    require_discount(mdp)
    if (method == "log_barrier") == (barrier is None):
        raise ValueError('the method "log_barrier" needs barrier=, and no other method takes it')
    weight = 0.0 if barrier is None else positive(barrier, "barrier")
    step = _safe_step(mdp, method, weight) if step_size is None else positive(step_size, "step_size")
    marks = recorded(iterations, checkpoints)
    require_room((3, len(marks), *mdp.available.shape), "the recorded policies")
    if method == "projected":
        logits = np.zeros(mdp.available.shape)
        policy = policies.uniform(mdp) if start is None else policies.probabilities(mdp, start)
    else:
        logits = SoftmaxPolicy(mdp).as_theta(start, "start")
        policy = policies.softmax(mdp, logits)
    rule = Rule(_KINDS[method], step, weight, mdp.gamma, np.array(mdp.available), np.array(mdp.initial))
    climber = Climber(logits, policy, policy.copy(), np.array([-np.inf]), policy.copy())
    climb, work = _climbing(mdp, rule, climber, start_of(mdp, sampling, "sampling"))
    kept, done = np.empty((3, len(marks), *policy.shape)), 0
    for place, mark in enumerate(marks.tolist()):
        while done < mark:
            steps = min(mark - done, max(1, _WORK_PER_CALL // work))
            climb(steps)
            done += steps
            _require_finite(climber, step)
        kept[:, place] = climber.policy, climber.best_policy, climber.least
    return AscentRun(marks, kept[0], kept[1], kept[2], step)


def _safe_step(mdp: MDP, method: Method, barrier: float) -> float:
    """The inverse of the objective's smoothness."""
    spread = reward_range(mdp)
    if method == "natural":
        return 1 / spread
    if method != "projected":
        return 1 / (8 * spread / (1 - mdp.gamma) ** 3 + 2 * barrier / mdp.n_states)
    if mdp.gamma == 0:
        raise ValueError("at gamma = 0 the theorem's step for projected ascent is infinite; pass step_size")
    return (1 - mdp.gamma) ** 3 / (2 * mdp.gamma * mdp.n_actions * spread)


def _climbing(mdp: MDP, rule: Rule, climber: Climber, sampling: Floats) -> tuple[Callable[[int], None], int]:
    """A function that takes a number of steps, and the multiply-adds in each."""
    S, A = mdp.n_states, mdp.n_actions
    if S <= _DENSE_STATES and S * A * S <= MAX_DENSE_ENTRIES:
        P = mdp.transitions.toarray()
        work = S * S * (S + A) + 50 * S * A
        return partial(climb_densely, rule, climber, P, np.array(mdp.R), sampling), work
    present = evaluate(mdp, climber.policy)
    observe(rule, climber, present.values)

    def climb(steps: int) -> None:
        nonlocal present
        for _ in range(steps):
            visits = sampling if rule.kind == NATURAL else occupancy(mdp, climber.policy, sampling).states
            advance(rule, climber, np.where(mdp.available, present.q, 0.0), visits / (1 - mdp.gamma))
            _require_finite(climber, rule.step)
            present = evaluate(mdp, climber.policy)
            observe(rule, climber, present.values)

    return climb, 1


def _require_finite(climber: Climber, step: float) -> None:
    if not np.isfinite(climber.policy).all():
        raise ValueError(f"the update overflowed with step_size = {step:g}; lower it")
