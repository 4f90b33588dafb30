"""Where a chain spends its time in the long run: within each recurrent class, and among the classes."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order

from ...numerics.arrays import Floats
from .elimination import eliminate, is_affordable
from .envelope import narrow_envelope
from .iteration import iterate_absorption, iterate_every_entry, iterate_stationary
from .powers import STEP_OVERHEAD
from .structure import Classes

_STEP_COST = 16  # elimination is 4 times as quick at a multiply-add, and iterating gets a quarter of its time
_FEWEST_STEPS = 60


def class_laws(moves: Any, classes: Classes) -> tuple[Floats, float]:
    """Each state's stationary probability within its class (0 if transient), and the error of iterating."""
    laws, error = classes.recurrent.astype(np.float64), 0.0
    groups = classes.members(classes.closed & (np.bincount(classes.of_state) > 1))
    if not groups:
        return laws, error
    order, start = np.concatenate(groups), 0
    blocks = moves[order][:, order]
    for states in groups:
        inside = slice(start, start := start + len(states))
        laws[states], missed = _stationary(blocks[inside, inside])
        error = max(error, missed)
    return laws, error


def _stationary(moves: Any) -> tuple[Floats, float]:
    envelope = narrow_envelope(moves)
    if not is_affordable(envelope):
        return iterate_stationary(moves)
    steps = int(envelope.work.sum() / (_STEP_COST * (moves.nnz + STEP_OVERHEAD)))
    if steps >= _FEWEST_STEPS and (found := iterate_every_entry(moves, steps)):
        return found
    return eliminate(moves, envelope).shares(), 0.0


def absorption(moves: Any, classes: Classes, law: Floats) -> Floats:
    """The probability of ending in each class.

    Shrink each recurrent class to a node that leads to a new one, which restarts from ``law``. The classes'
    stationary weights are then in proportion to the answer, and elimination finds them without subtracting.
    """
    S, K, recurrent = len(law), len(classes.closed), classes.recurrent
    if classes.closed.sum() == 1:
        return classes.closed.astype(np.float64)
    if not law[~recurrent].any():
        return np.bincount(classes.of_state, law, K).astype(np.float64)
    node = np.where(recurrent, classes.first_state[classes.of_state], np.arange(S))
    entries, ends, starts = moves.tocoo(), classes.first_state[classes.closed], np.flatnonzero(law)
    kept = ~recurrent[entries.row]
    source = np.r_[entries.row[kept], ends, np.full(len(starts), S)]
    target = np.r_[node[entries.col[kept]], np.full(len(ends), S), node[starts]]
    rate = np.r_[entries.data[kept], np.ones(len(ends)), law[starts]]
    loop = csr_array((rate, (source, target)), shape=(S + 1, S + 1))
    reached = np.sort(breadth_first_order(loop, S, return_predecessors=False))
    loop = loop[reached][:, reached]
    envelope = narrow_envelope(loop)
    if is_affordable(envelope):
        is_end = np.isin(reached, ends)
        where, mass = reached[is_end], eliminate(loop, envelope).shares(is_end)
    else:
        where, mass = np.arange(S), iterate_absorption(moves, ~recurrent, law)
    return np.bincount(classes.of_state[where], mass / mass.sum(), K).astype(np.float64)
