"""A finite model, a behaviour and a start law, prepared for sampling."""

import math
from typing import Any

import numpy as np

from ...mdp import MDP
from ...numerics.arrays import Floats, Mask
from .draws import alias_table, pack
from .state import NEVER, Table


def sampling_table(mdp: MDP, behaviour: Floats, ratio: Floats, start: Floats) -> Table:
    """``behaviour`` and ``ratio`` are (S, A). The behaviour is all 0 if the learner chooses for itself."""
    outcomes, taken, starts = mdp.outcomes, behaviour > 0, np.flatnonzero(start)
    assert outcomes.reward is not None
    sizes = np.concatenate([[0], np.diff(outcomes.indptr), taken.sum(axis=1), [len(starts)]])
    indptr = np.cumsum(sizes).astype(np.uint32)
    threshold, meaning = alias_table(
        indptr, np.concatenate([outcomes.probability, behaviour[taken], start[starts]])
    )
    item = np.concatenate([outcomes.next_state, np.nonzero(taken)[1], starts]).astype(np.uint32)
    amount = np.concatenate([outcomes.reward, ratio[taken], np.zeros(len(starts))])
    return Table(indptr, *pack(threshold, item[meaning], amount[meaning]), mdp.terminal.copy())


def escape_limit(mdp: MDP, taken: Mask, start: Floats) -> int:
    """A time limit, if a run that takes these pairs could be shut out of some state that it can reach.

    It is ten times the longer of the horizon and the way to the furthest state, and at least 100.
    """
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components, dijkstra

    S, outcomes = mdp.n_states, mdp.outcomes
    pair = outcomes.row
    used = taken.ravel()[pair]
    ends, starts = np.flatnonzero(mdp.terminal), np.flatnonzero(start)
    # Restarts pass through the added node S.
    source = np.concatenate([pair[used] // mdp.n_actions, ends, np.full(len(starts), S)])
    target = np.concatenate([outcomes.next_state[used], np.full(len(ends), S), starts])
    graph: Any = csr_array((np.ones(len(source)), (source, target)), shape=(S + 1, S + 1))
    distance = dijkstra(graph, indices=S, unweighted=True)[:S]
    reached = np.isfinite(distance)
    if np.ptp(connected_components(graph, connection="strong")[1][:S][reached]) == 0:
        return NEVER
    return math.ceil(
        round(10 * max(10, distance[reached].max(), 1 / (1 - mdp.gamma) if mdp.gamma < 1 else 0), 6)
    )
