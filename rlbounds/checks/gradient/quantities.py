"""What the policy-gradient theorems are stated in, each with its numerical error."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import norm

from ...algorithms.gradient.flows import advantages
from ...mdp import MDP, policies
from ...mdp.scales import reward_range
from ...numerics.arrays import UNIT_ROUNDOFF, Floats
from ...solvers import occupancy
from ..judging import Measured
from ..truth import GroundTruth

Model = MDP | GroundTruth


def scales(truth: GroundTruth) -> dict[str, Any]:
    """The inputs that every rate shares."""
    return {"gamma": truth.gamma, "reward_range": reward_range(truth.mdp)}


def length(gradient: Floats) -> float:
    """The Euclidean norm. Unlike NumPy's, SciPy's takes no squares that could leave the floats."""
    return float(norm(gradient.ravel()))


class Standing(NamedTuple):
    """A policy, its value from the start, and its advantages, each entry within ``advantage_error``."""

    policy: Floats
    value: Measured
    advantages: Floats
    advantage_error: float


def standing(truth: GroundTruth, policy: ArrayLike) -> Standing:
    mdp = truth.mdp
    weights, found = policies.probabilities(mdp, policy), truth.evaluate(policy)
    summing = (mdp.n_states + mdp.n_actions) * UNIT_ROUNDOFF * np.abs(found.q[mdp.available]).max()
    error = found.error + truth.rounding(found.q) + float(summing)
    value = Measured(float(mdp.initial @ found.values), error)
    return Standing(weights, value, advantages(mdp, weights, found.q), 2 * error)


def occupancy_mean(
    mdp: MDP, policy: Floats, by_state: Floats, error: float, initial: Floats | None = None
) -> Measured:
    """The mean, under a policy's occupancy, of numbers that are each known within ``error``."""
    d = occupancy(mdp, policy, initial)
    return Measured(float(d.states @ by_state), error + d.error * float(np.abs(by_state).max()))


def largest_ratio(mdp: MDP, mass: Floats, error: float, sampling: Floats) -> Measured:
    """max mass/μ, at least 1. Terminal states do not count, as no policy loses anything in them."""
    counted = ~mdp.terminal & (sampling > 0)
    missed = ~mdp.terminal & (sampling == 0) & (mass > error)
    if missed.any():
        return Measured(np.inf, state=mdp.states[int(missed.argmax())])
    ratio = np.max(mass[counted] / sampling[counted], initial=1)
    return Measured(float(ratio), error / float(np.min(sampling[counted], initial=1)))


def mismatch(truth: GroundTruth, start: Floats, sampling: Floats) -> Measured:
    """D: the largest ratio of the optimal policy's occupancy from ``start`` to ``sampling``."""
    d = occupancy(truth.mdp, truth.optimal.policy, start)
    return largest_ratio(truth.mdp, d.states, d.error, sampling)
