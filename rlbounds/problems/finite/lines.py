"""Problems on a line of states, where a step goes at most one place."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...mdp import MDP
from ...mdp.labels import positions
from ...numerics.arrays import Floats, count
from .parameters import amounts, probability, require_outcome_room


def chain_walk(
    states: int = 50, *, success: float = 0.9, rewards: Mapping[int, float] | None = None, gamma: Any = 0.9
) -> MDP:
    """Walk left or right; with probability 1 − ``success`` the step goes the other way.

    ``rewards`` maps a state to what each step from it pays. By default the two states a fifth of the way
    from each end pay 1 (states 9 and 40 of 50).
    """
    S, p = count(states, "states", 2), probability(success, "success")
    require_outcome_room(S, 2, 3)
    if rewards is None:
        inset = max(S // 5 - 1, 0)
        rewards = {inset: 1.0, S - 1 - inset: 1.0}
    R = np.zeros((S, 2))
    R[positions(rewards, range(S), "rewards")] = amounts(rewards, "state")[:, None]
    return MDP(_steps(S, [[p, 0, 1 - p], [1 - p, 0, p]]), R, gamma=gamma, actions=("left", "right"))


def riverswim(states: int = 6, *, gamma: Any = 0.95) -> MDP:
    """Drifting left always works, and pays 5 at the bank. Swimming right is slow, and pays 10,000 at the end.

    A stroke to the right advances with probability 0.3, stays with 0.6 and falls back with 0.1. In the last
    state it wins the prize and stays with probability 0.3, and otherwise falls back. The start is state 0.

    >>> riverswim().R[[0, -1]].tolist()
    [[5.0, 0.0], [0.0, 3000.0]]
    """
    from scipy.sparse import csr_array

    S = count(states, "states", 2)
    require_outcome_room(S, 2, 3)
    P = _steps(S, [[1, 0, 0], [0.1, 0.6, 0.3]], last=[[1, 0, 0], [0.7, 0.3, 0]])
    R = csr_array(([5.0, 10_000.0], ([0, 2 * S - 1], [0, S - 1])), shape=P.shape)
    return MDP(P, R, gamma=gamma, actions=("left", "right"), initial=0)


def queue(states: int = 100, actions: int = 4, *, arrival: float = 0.2, gamma: Any = 0.99) -> MDP:
    """A queue of 0 to ``states`` − 1 jobs, whose rate of service is chosen at each step. It starts empty.

    A job arrives with probability ``arrival``, or one leaves with probability (1 − arrival)·effort, where
    action a has effort (a + 1)/actions. The reward is −(length/capacity + effort³)/2, in [−1, 0).
    """
    S, A, p = count(states, "states", 2), count(actions, "actions"), probability(arrival, "arrival")
    require_outcome_room(S, A, 3)
    service = [(1 - p) * (a + 1) / A for a in range(A)]
    length, effort_cubed = np.arange(S)[:, None], np.arange(1.0, A + 1) ** 3
    # One division of whole numbers, so that each reward is the float nearest its fraction.
    R = -(length * float(A**3) + effort_cubed * (S - 1)) / (2 * (S - 1) * A**3)
    return MDP(_steps(S, [[q, 1 - p - q, p] for q in service]), R, gamma=gamma, initial=0)


def _steps(S: int, moves: list[list[Any]], last: list[list[float]] | None = None) -> Any:
    """Sparse P from each action's chances of (left, stay, right). A step off either end stays."""
    from scipy.sparse import csr_array

    exact = np.array([[probability(p, "a step's chance") for p in row] for row in moves])
    A, (left, stay, right) = len(moves), exact.T
    P: Floats = np.tile(exact.astype(np.float64), (S, 1, 1))
    P[0] = np.column_stack([0 * left, left + stay, right])
    P[-1] = np.column_stack([left, stay + right, 0 * right]) if last is None else last
    entries = np.flatnonzero(P)
    indptr = np.searchsorted(entries, np.arange(0, P.size + 1, 3))
    return csr_array((P.ravel()[entries], entries // (3 * A) + entries % 3 - 1, indptr), shape=(S * A, S))
