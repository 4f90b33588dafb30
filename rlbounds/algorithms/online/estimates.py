"""Reading and changing an estimate. A table is the case in which each key has one weight of its own."""

from typing import Any

import numpy as np

from ...numerics.arrays import Floats
from ...numerics.compile import kernel
from .state import TRACED, Features, Memory, Traces

_NEGLIGIBLE = 1e-16
_SCALE_RANGE = 1e4


@kernel(inline=True)
def _extent(features: Features | None, key: int) -> tuple[Any, Any]:
    if features is None:
        return np.uint64(key), np.uint64(key) + np.uint64(1)
    return np.uint64(features.indptr[np.uint64(key)]), np.uint64(features.indptr[np.uint64(key + 1)])


@kernel(inline=True)
def _feature(features: Features | None, k: Any) -> tuple[Any, float]:
    if features is None:
        return k, 1.0
    return np.uint64(features.columns[k]), features.entry[k]


@kernel(inline=True)
def _weight(weights: Floats, traces: Traces | None, i: Any) -> Any:
    if traces is None:
        return weights[i]
    return weights[i] + traces.trace[i] * traces.sums[1]


@kernel(inline=True)
def estimate(weights: Floats, features: Features | None, traces: Traces | None, key: int) -> Any:
    if features is None:
        return _weight(weights, traces, np.uint64(key))
    total = 0.0
    first, last = _extent(features, key)
    for k in range(first, last):
        i, x = _feature(features, k)
        total += x * _weight(weights, traces, i)
    return total


@kernel(inline=True)
def _change(weights: Floats, lag: Floats, i: Any, change: float, lag_change: float) -> None:
    weights[i] += change
    if len(lag):
        lag[i] += lag_change


@kernel(inline=True)
def move_estimate(
    weights: Floats, lag: Floats, features: Features | None, key: int, change: float, time: int
) -> None:
    """θ += change · x(key)."""
    if features is None:
        _change(weights, lag, np.uint64(key), change, change * (time + 1))
        return
    first, last = _extent(features, key)
    for k in range(first, last):
        i, x = _feature(features, k)
        _change(weights, lag, i, change * x, change * x * (time + 1))


@kernel(inline=True)
def settle_traces(memory: Memory, traces: Traces, scale: float) -> None:
    """Pay what the weights are owed, fold ``scale`` into the traces, and drop those that have faded."""
    kept = 0
    for k in range(memory.counts[TRACED]):
        i = traces.active[k]
        trace = traces.trace[i]
        _change(memory.weights, memory.lag, i, trace * traces.sums[1], trace * traces.sums[2])
        remains = scale if traces.freshness[i] * scale > _NEGLIGIBLE else 0.0
        traces.trace[i] *= remains
        traces.freshness[i] *= remains
        if remains:
            traces.active[kept] = i
            kept += 1
    memory.counts[TRACED] = kept
    traces.sums[0], traces.sums[1], traces.sums[2] = 1.0, 0.0, 0.0


@kernel(inline=True)
def decay_traces(memory: Memory, traces: Traces, factor: float) -> None:
    """e *= factor. Settling is rare, and touches only recent weights, so the cost per step is constant."""
    traces.sums[0] *= factor
    if not 1 / _SCALE_RANGE < traces.sums[0] < _SCALE_RANGE:
        settle_traces(memory, traces, traces.sums[0])


@kernel(inline=True)
def add_trace(memory: Memory, features: Features | None, traces: Traces, key: int, amount: float) -> None:
    """e += amount · x(key). The weight gives up what its new trace would be owed for earlier steps."""
    unit = 1 / traces.sums[0]
    first, last = _extent(features, key)
    for k in range(first, last):
        i, x = _feature(features, k)
        if traces.freshness[i] == 0:
            traces.active[memory.counts[TRACED]] = i
            memory.counts[TRACED] += 1
        added = amount * x * unit
        traces.trace[i] += added
        traces.freshness[i] = max(unit, traces.freshness[i])
        _change(memory.weights, memory.lag, i, -added * traces.sums[1], -added * traces.sums[2])


@kernel(inline=True)
def move_along_traces(traces: Traces, change: float, time: int) -> None:
    """θ += change · e."""
    traces.sums[1] += change * traces.sums[0]
    traces.sums[2] += change * traces.sums[0] * (time + 1)


@kernel(inline=True)
def snapshot(memory: Memory, traces: Traces | None, time: int, out: Floats) -> None:
    """The weights after ``time`` steps, or the mean of those before each of these steps."""
    for i in range(len(out)):
        out[i] = _weight(memory.weights, traces, i)
        if len(memory.lag) and time:
            lag = memory.lag[i]
            if traces is not None:
                lag += traces.trace[i] * traces.sums[2]
            out[i] -= lag / time
