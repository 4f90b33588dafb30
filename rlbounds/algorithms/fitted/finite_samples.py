"""Regression data from a finite model. Outcomes are counted, so many samples cost no more than few."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...mdp import MDP
from ...mdp.counts import draw_counts
from ...mdp.starts import pair_weights
from ...numerics.arrays import Array, Floats, Ints
from ...numerics.compile import kernel
from ...numerics.multinomial import multinomial
from ...numerics.streams import streams, uniform

_FEW_SAMPLES, _SHORT_ROW = 320, 12  # within both, single draws are cheaper than binomials
_LEVELS = 2**16
_BLOCK = 2**17  # draws made at once


class Data(NamedTuple):
    """Point i lies in entry ``cells[i]`` of the flattened table, and stands for ``weights[i]`` samples."""

    cells: Ints
    weights: Array
    targets: Callable[[Floats], Floats]
    """From (S,) values of next states."""


def sampling_law(mdp: MDP, sampling: ArrayLike | None = None) -> Floats:
    """The (S, A) law that ``sampling`` stands for. By default, terminal states get no samples."""
    live = np.ones(mdp.n_states) if mdp.terminal.all() else ~mdp.terminal
    return pair_weights(mdp, live if sampling is None else sampling, "sampling")


def is_deterministic(mdp: MDP) -> bool:
    return bool(len(mdp.outcomes.probability) == mdp.available.sum())


def state_data(mdp: MDP, mu: Floats, n: int, m: int, reuse: bool, rng: np.random.Generator) -> Iterator[Data]:
    """``n`` states from μ, each with its best mean of r + γV(s′) over ``m`` transitions for each action."""
    while is_deterministic(mdp):  # all draws of a state agree, so they are only counted
        counts = np.zeros(len(mu), np.int64)
        counts[mu > 0] = rng.multinomial(n, mu[mu > 0])
        yield exact_data(mdp, counts)
    support, weights, stream = np.flatnonzero(mu), np.ones(n, np.int64), streams(rng, 1)[0]
    table, shares = mdp.outcomes, mu[support]
    model = table.indptr, table.next_state, table.probability, table.reward, mdp.cumulative
    each = mdp.n_actions * m * (m <= _FEW_SAMPLES)
    step = max(_BLOCK // max(each, 1), 1)

    def fresh(states: Ints) -> Callable[[Floats], Floats]:
        def block(part: Ints, discounted: Floats) -> Any:
            best, words = np.full(len(part), -np.inf), -(-len(part) * each // 4)
            digits = rng.integers(2**64, size=words, dtype=np.uint64).view(np.uint16) if each else None
            _best_means(*model, mdp.n_actions, discounted, part, m, digits, stream, best)
            return best

        return lambda v: np.concatenate(
            [block(states[i : i + step], mdp.gamma * v) for i in range(0, n, step)]
        )

    while True:
        states = np.repeat(support, rng.multinomial(n, shares))
        yield Data(states, weights, _kept_backups(mdp, states, m, rng) if reuse else fresh(states))


def pair_data(mdp: MDP, mu: Floats, n: int, rng: np.random.Generator) -> Iterator[Data]:
    """``n`` transitions from pairs drawn from μ."""
    table = mdp.outcomes
    pair = table.row
    chances = mu.ravel()[pair] * table.probability
    support = np.flatnonzero(chances)
    shares = chances[support] / chances.sum()

    def backups(drawn: Ints) -> Callable[[Floats], Floats]:
        assert table.reward is not None
        reward, next_state = table.reward[drawn], table.next_state[drawn]
        return lambda v: reward + mdp.gamma * v[next_state]

    while True:
        counts = rng.multinomial(n, shares)
        drawn = support[counts > 0]
        yield Data(pair[drawn], counts[counts > 0], backups(drawn))


def exact_data(mdp: MDP, mu: Array) -> Data:
    """The limit of infinitely many samples."""
    cells, backup = np.flatnonzero(mu), mdp.bellman if mu.ndim == 1 else mdp.q_values
    return Data(cells, mu.ravel()[cells], lambda v: backup(v).ravel()[cells])


def _kept_backups(mdp: MDP, states: Ints, m: int, rng: np.random.Generator) -> Callable[[Floats], Floats]:
    from scipy.sparse import csr_array

    table, available = mdp.outcomes, mdp.available[states]
    assert table.reward is not None
    # A repeat of the first available action would add a sample to the maximum, so the gaps get −∞.
    actions = np.where(available, np.arange(mdp.n_actions), available.argmax(axis=1)[:, None])
    counts = draw_counts(mdp, (states[:, None] * mdp.n_actions + actions).T, m, rng)
    reward = np.where(available.T, counts.mean(table.reward[counts.outcome]), -np.inf)
    entries = mdp.gamma / m * counts.count, table.next_state[counts.outcome], counts.indptr
    discounted = csr_array(entries, shape=(reward.size, mdp.n_states))
    return lambda v: (reward + (discounted @ v).reshape(reward.shape)).max(axis=0)


@kernel
def _best_means(
    indptr: Array, next_state: Array, probability: Floats, reward: Floats, cumulative: Floats,
    n_actions: int, discounted: Floats, states: Ints, m: int, digits: Array | None, stream: Array,
    best: Floats,
) -> None:  # fmt: skip
    """Each state's best mean of ``m`` sampled backups. With no ``digits``, single draws are not compiled."""
    local, used = stream.copy(), 0
    counts, backups = np.empty(_SHORT_ROW), np.empty(_SHORT_ROW)
    for i in range(len(states)):
        for row in range(states[i] * n_actions, (states[i] + 1) * n_actions):
            start, size = np.int64(indptr[row]), np.int64(indptr[row + 1]) - np.int64(indptr[row])
            if size == 0:
                continue
            if size > len(counts):
                counts, backups = np.empty(size), np.empty(size)
            for k in range(size):
                backups[k] = reward[start + k] + discounted[next_state[start + k]]
            total = 0.0
            if size == 1:
                total = m * backups[0]
            elif digits is not None and size <= _SHORT_ROW:
                total = _drawn_total(cumulative, start, size, backups, digits, used, m, local)
                used += m
            else:
                multinomial(local, m, probability, start, start + size, counts, 0)
                for k in range(size):
                    total += counts[k] * backups[k]
            best[i] = max(best[i], total / m)
    for k in range(len(local)):
        stream[k] = local[k]


@kernel(inline=True)
def _drawn_total(
    cumulative: Floats,
    start: int,
    size: int,
    backups: Floats,
    digits: Array,
    used: int,
    m: int,
    stream: Array,
) -> float:
    """The sum of m draws. The first 16 bits of a uniform number nearly always decide its outcome."""
    first, total, before, ties = np.uint64(used), 0.0, np.int64(0), np.uint16(0)
    for k in range(size - 1):
        edge, below = np.uint16(min(cumulative[start + k] * _LEVELS, _LEVELS - 1)), np.uint16(0)
        for j in range(np.uint64(m)):
            below = np.uint16(below + np.uint16(digits[first + j] < edge))
            ties = np.uint16(ties | np.uint16(digits[first + j] == edge))
        total += (np.int64(below) - before) * backups[k]
        before = np.int64(below)
    if not ties:
        return float(total + (m - before) * backups[size - 1])
    total = 0.0
    for j in range(np.uint64(m)):
        u, drawn = (digits[first + j] + uniform(stream)) / _LEVELS, 0
        for k in range(size - 1):
            drawn += u >= cumulative[start + k]
        total += backups[drawn]
    return total
