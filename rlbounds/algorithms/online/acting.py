"""Choosing an action, and estimating what follows from a state."""

from typing import Any

import numpy as np

from ...numerics.arrays import Floats
from ...numerics.compile import kernel
from .draws import below, draw_slot, item_of, random_bits, uniform
from .estimates import estimate
from .schedules import Rate, rate
from .state import Q_LEARNING, Features, Rule, Table, Traces


@kernel(inline=True)
def _best(weights: Floats, features: Features | None, traces: Traces | None, first: int, A: int) -> Any:
    """The largest action value, the first action that has it, and the runner-up's value. No branches."""
    best, action, second = estimate(weights, features, traces, first), 0, -np.inf
    a = 1
    while a < A:
        value = estimate(weights, features, traces, first + a)
        lower = value if value < best else best
        second = lower if lower > second else second
        action = a if value > best else action
        best = value if value > best else best
        a += 1
    return best, action, second


@kernel(inline=True)
def _count_from(
    weights: Floats, features: Features | None, traces: Traces | None, first: int, A: int, least: float,
    wanted: int,
) -> Any:  # fmt: skip
    """How many available actions are worth ``least`` or more, and the one of them at position ``wanted``."""
    found, action = 0, 0
    for a in range(A):
        value = estimate(weights, features, traces, first + a)
        counts = (value >= least) & (value > -np.inf)
        action = a if counts & (found == wanted) else action
        found += counts
    return found, action


@kernel(inline=True)
def decide(
    rule: Rule, exploration: Rate | None, table: Table | None, weights: Floats, features: Features | None,
    traces: Traces | None, state: int, time: int, bits: Any,
) -> tuple[int, float, float]:  # fmt: skip
    """An action, its importance ratio, and the estimate that a step into ``state`` looks ahead to."""
    A, action, ratio = rule.n_actions, 0, 1.0
    if table is not None:  # noqa: SIM102, numba drops only a branch that tests for None alone
        if rule.fixed_behaviour:
            slot = draw_slot(table.indptr, table.words, len(table.terminal) * A + state, bits)
            action, ratio = item_of(table.items, slot), table.amount[slot]
    if exploration is None:
        return action, ratio, estimate(weights, features, traces, state)

    first, epsilon = state * A, min(rate(exploration, time), 1.0)
    best, greedy, second = _best(weights, features, traces, first, A)
    if not rule.fixed_behaviour:
        action, least, undecided = greedy, best, second == best
        if uniform(bits) < epsilon:  # any action will do, unless it turns out to be unavailable
            action, least = below(random_bits(bits, 0), A), -np.inf
            undecided = estimate(weights, features, traces, first + action) == -np.inf
        if undecided:
            among = _count_from(weights, features, traces, first, A, least, 0)[0]
            wanted = below(random_bits(bits, 1), among)
            action = _count_from(weights, features, traces, first, A, least, wanted)[1]
    if rule.method == Q_LEARNING:
        return action, 1.0, best

    value = estimate(weights, features, traces, first + action)
    if rule.fixed_behaviour:  # the table holds 1/b, and the target policy is ε-greedy
        chance = epsilon / _count_from(weights, features, traces, first, A, -np.inf, 0)[0]
        if value == best:
            chance += (1 - epsilon) / _count_from(weights, features, traces, first, A, best, 0)[0]
        ratio *= chance
    return action, ratio, ratio * value
