"""The stationary law of an irreducible chain by GTH (Grassmann–Taksar–Heyman) elimination.

Removing state k leaves the chain watched only on the later states: P[i, j] gains P[i, k]·P[k, j]/d, where d
is the probability of leaving k. Summing d from the row, where Gauss would take 1 − P[k, k], means that
nothing is ever subtracted, so every entry keeps its relative accuracy.

Both triangles share one array. For m < i, P[i, m] is at ``base[i] + m`` and P[m, i] is ``half`` further on.
"""

from itertools import pairwise
from typing import Any

import numpy as np

from ...numerics.arrays import Array, Floats, Ints, Mask
from ...numerics.compile import kernel
from .envelope import Envelope
from .wide import Wide, added, tidied

MAX_WORK = 45_000_000_000
"""Multiply-adds: a dense class of 5,000 states."""
MAX_ENVELOPE = 80_000_000
_WORK_BETWEEN_INTERRUPTS = 5e8


def is_affordable(envelope: Envelope) -> bool:
    return bool(envelope.work.sum() <= MAX_WORK and envelope.widths.sum() <= MAX_ENVELOPE)


def eliminate(moves: Any, envelope: Envelope) -> Wide:
    """Stationary weights, up to a factor, for the off-diagonal rates ``moves`` of two states or more."""
    rank, first = envelope
    n, ends = len(rank), envelope.widths.cumsum()
    base, half = ends - np.arange(n), int(ends[-1])
    value, level, plain = np.zeros(2 * half), np.zeros(2 * half, np.int32), np.ones(n, bool)
    entries = moves.tocoo()
    _load(rank[entries.row], rank[entries.col], entries.data, base, half, value, level, plain)

    weights, arrivals = Wide(np.zeros(n), np.zeros(n, np.int64)), np.argsort(first, kind="stable")
    leaving = Wide(np.ones(n), np.zeros(n, np.int64))
    pauses = np.flatnonzero(np.diff(envelope.work.cumsum() // _WORK_BETWEEN_INTERRUPTS))
    for start, stop in pairwise([0, *pauses.tolist(), n - 1]):
        _eliminate(start, stop, first, arrivals, base, half, value, level, plain, *leaving)
    _substitute(first, base, value, level, *leaving, *weights)
    return Wide(weights.mantissa[rank], weights.level[rank])


@kernel
def _put(value: Floats, level: Array, at: int, mantissa: float, its_level: int) -> bool:
    """Store a number, and say whether a plain float holds it."""
    value[at], its_level = tidied(mantissa, its_level)
    if its_level != level[at]:  # pages of zeros that are never written take no memory
        level[at] = its_level
    return bool(its_level == 0)


@kernel
def _load(
    source: Ints, target: Ints, rate: Floats, base: Ints, half: int, value: Floats, level: Array, plain: Mask
) -> None:
    for k in range(len(rate)):
        i, j = source[k], target[k]
        at = base[i] + j if j < i else half + base[j] + i
        plain[max(i, j)] &= _put(value, level, at, rate[k], 0)


@kernel(reorder_sums=True)
def _dot(value: Floats, row: int, column: int, length: int) -> float:
    total = 0.0
    for m in range(np.uint64(length)):
        total += value[np.uint64(row) + m] * value[np.uint64(column) + m]
    return total


@kernel
def _with_detours(
    value: Floats, level: Array, row: int, column: int, length: int, at: int, plain: bool
) -> tuple[float, int]:
    """The entry ``at``, plus the ways through states already removed."""
    if plain:
        return value[at] + _dot(value, row, column, length), 0
    total, top = value[at], np.int64(level[at])
    for m in range(length):
        term = value[row + m] * value[column + m]
        total, top = added(total, top, term, np.int64(level[row + m]) + level[column + m])
    return total, top  # type: ignore[return-value]


@kernel
def _eliminate(
    start: int, stop: int, first: Ints, arrivals: Ints, base: Ints, half: int, value: Floats, level: Array,
    plain: Mask, leaving: Floats, leaving_level: Ints,
) -> None:  # fmt: skip
    linked, size, arrived = np.empty(len(first), np.int64), 0, 0
    for k in range(start, stop):
        while arrived < len(first) and first[arrivals[arrived]] <= k:
            linked[size] = arrivals[arrived]
            size, arrived = size + 1, arrived + 1
        kept, total, top = 0, 0.0, 0
        for place in range(size):
            j = linked[place]
            if j <= k:
                continue
            linked[kept] = j
            kept += 1
            m = max(first[j], first[k])
            into, out, both = base[j] + k, half + base[j] + k, plain[j] and plain[k]
            x, x_level = _with_detours(value, level, base[j] + m, half + base[k] + m, k - m, into, both)
            y, y_level = _with_detours(value, level, base[k] + m, half + base[j] + m, k - m, out, both)
            plain[j] &= _put(value, level, into, x, x_level) & _put(value, level, out, y, y_level)
            total, top = added(total, top, value[out], np.int64(level[out]))
        size = kept
        leaving[k], leaving_level[k] = tidied(total, top)
        for place in range(size):
            out = half + base[linked[place]] + k
            plain[linked[place]] &= _put(
                value, level, out, value[out] / leaving[k], level[out] - leaving_level[k]
            )


@kernel
def _substitute(
    first: Ints, base: Ints, value: Floats, level: Array, leaving: Floats, leaving_level: Ints,
    weight: Floats, weight_level: Ints,
) -> None:  # fmt: skip
    """Flow out of each state equals flow in from later ones, which ``weight`` gathers until its turn."""
    weight[-1] = 1.0
    for i in range(len(first) - 1, -1, -1):
        inflow, top = tidied(weight[i], weight_level[i])
        weight[i], weight_level[i] = tidied(inflow / leaving[i], top - leaving_level[i])
        for m in range(first[i], i):
            flow, flow_level = weight[i] * value[base[i] + m], weight_level[i] + level[base[i] + m]
            weight[m], weight_level[m] = added(weight[m], weight_level[m], flow, flow_level)
