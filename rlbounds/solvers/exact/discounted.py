"""Policy iteration in rationals, from the policy that floats find."""

import numpy as np
from numpy.typing import ArrayLike

from ...mdp import MDP
from ...numerics.arrays import Array, Ints, Mask
from ..discounted.adaptive import solve_adaptively
from ..discounted.certificate import PrecisionError, Rounding, row_roundoff
from ..graph import actions_of, pairs_of
from .model import RationalModel
from .numbers import fractions
from .solution import ExactEvaluation, ExactSolution

_LARGEST_FLOAT_GAMMA = 1 - 1e-8
_SAFE_SIZE = 1e300


def first_guess(mdp: MDP) -> Ints:
    """The pairs of a policy that is likely to be optimal."""
    rows = mdp.rows._replace(gamma=min(mdp.gamma, _LARGEST_FLOAT_GAMMA))
    try:
        actions = solve_adaptively(rows, Rounding.of(mdp), None).policy
    except PrecisionError:
        actions = mdp.available.argmax(axis=1)
    return pairs_of(mdp.available, actions)


def _contenders(mdp: MDP, values: Array) -> Mask:
    """The pairs that floats cannot prove to be worse than ``values``."""
    terms, reward_size, cancelled = Rounding.of(mdp)
    try:
        v = values.astype(np.float64)
    except OverflowError:
        v = np.full(len(values), np.inf)
    size = float(np.abs(v).max()) + cancelled
    if size + reward_size > _SAFE_SIZE:
        return np.ones(mdp.available.sum(), bool)
    doubt = row_roundoff(terms) * (size + np.abs(mdp.R)) + 1 / _SAFE_SIZE
    return (mdp.q_values(v) + doubt >= v[:, None])[mdp.available]


def improve(chosen: Ints, owner: Ints, pairs: Ints, advantage: Array) -> bool:
    """Give each state its pair of greatest positive advantage. Says whether any state had one."""
    better = np.flatnonzero(advantage > 0)
    for pair in pairs[better[np.argsort(advantage[better], kind="stable")]]:
        chosen[owner[pair]] = pair
    return len(better) > 0


def solve_discounted(mdp: MDP, model: RationalModel) -> ExactSolution:
    chosen, owner = first_guess(mdp), model.graph.owner
    while True:
        chain = model.chain(chosen)
        v = chain.accumulate(chain.reward)
        values = fractions(v)
        open_pairs = _contenders(mdp, values)
        open_pairs[chosen] = False
        pairs = np.flatnonzero(open_pairs)
        if not improve(chosen, owner, pairs, model.q(v, pairs) - v[owner[pairs]]):
            return ExactSolution(values, mdp, model, v, actions_of(mdp.available, chosen))


def evaluate_discounted(mdp: MDP, model: RationalModel, policy: ArrayLike) -> ExactEvaluation:
    chain = model.under(mdp, policy)
    v = chain.accumulate(chain.reward)
    return ExactEvaluation(fractions(v), mdp, model, v)
