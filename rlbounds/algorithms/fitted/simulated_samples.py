"""Regression data from a simulator of continuous states."""

from collections.abc import Callable, Iterator
from math import prod
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ...approximation.regressors import NOT_FINITE
from ...mdp import Simulator, Step
from ...numerics.arrays import Array, Floats, Ints, finite_array, require_room

FeatureMap: TypeAlias = Callable[[Array], Any]
Sampler: TypeAlias = Callable[[int, np.random.Generator], Any]

_BLOCK = 8192
"""Small iterations are drawn together, in about this many transitions: few calls, on arrays in cache."""


class Batch(NamedTuple):
    """One iteration's data. Transitions are flat, in the order (A, M, N) for values."""

    inputs: Floats
    actions: Ints
    """Empty for values, where every action is taken."""
    step: Step
    next_inputs: Floats


def inputs_of(features: FeatureMap | None, states: Array) -> Floats:
    """(n, d): the features, or else the states themselves. Whatever uses them checks that they are finite."""
    inputs = np.asarray(states if features is None else features(states), dtype=np.float64)
    inputs = inputs[:, None] if inputs.ndim == 1 else inputs
    if inputs.ndim != 2 or len(inputs) != len(states) or not inputs.shape[1]:
        raise ValueError(
            f"features must map {len(states)} states to shape ({len(states)}, d), not {inputs.shape}"
        )
    return inputs


def state_sampler(simulator: Any, sampling: Any) -> Sampler:
    """The user's, or the uniform law on the simulator's box."""
    if callable(sampling):
        return sampling  # type: ignore[no-any-return]
    if sampling is not None or not (hasattr(simulator, "low") and hasattr(simulator, "high")):
        raise ValueError(
            "sampling must be a function from (size, rng) to states; "
            "it may be left out if the simulator has a box, .low and .high"
        )
    low, high = finite_array(simulator.low, "low"), finite_array(simulator.high, "high")
    return lambda size, rng: low + (high - low) * rng.random((size, low.size))


def every_action(simulator: Simulator, states: Array, m: int, rng: np.random.Generator) -> Step:
    """For (B, N, …) states, ``m`` transitions under each action, flat in the order (B, A, M, N)."""
    (B, N, *rest), A = states.shape, simulator.n_actions
    require_room((B, A, m, N, *rest), "the transitions")
    repeated, actions = np.repeat(states, A * m, axis=0), np.empty((B, A, m * N), np.int64)
    actions[:] = np.arange(A)[:, None]
    return _checked(simulator, repeated.reshape(-1, *rest), actions.ravel(), rng)


def backups(step: Step, gamma: float, later: Floats) -> Floats:
    """r + γV(s′) for each transition, written over ``later``, the values of the next states."""
    later *= float(gamma)
    later[step.terminated] = 0
    later += step.reward
    return later


def batches(
    simulator: Simulator,
    features: FeatureMap | None,
    sampler: Sampler,
    n: int,
    m: int | None,
    number: int,
    rng: np.random.Generator,
) -> Iterator[Batch]:
    """``m`` transitions for each of ``n`` states and every action; with None, one under a random action."""
    shape = (n,) if m is None else (simulator.n_actions, m, n)
    require_room(shape, "the transitions")
    size = prod(shape)

    def drawn_together(B: int) -> Iterator[Batch]:
        states = np.asarray(sampler(B * n, rng))
        if states.shape[:1] != (B * n,):
            raise ValueError(f"sampling was asked for {B * n} states, and gave shape {states.shape}")
        inputs = inputs_of(features, states)
        if not np.isfinite(inputs).all():
            raise ValueError(NOT_FINITE)
        require_room((B * size, inputs.shape[1]), "the features of the next states")
        if m is None:
            actions = rng.integers(simulator.n_actions, size=B * n)
            step = _checked(simulator, states, actions, rng)
        else:
            actions = np.empty(0, np.int64)
            step = every_action(simulator, states.reshape(B, n, *states.shape[1:]), m, rng)
        next_inputs = inputs_of(features, step.next_state)
        for b in range(B):
            own, after = slice(b * n, (b + 1) * n), slice(b * size, (b + 1) * size)
            yield Batch(inputs[own], actions[own], Step._make(x[after] for x in step), next_inputs[after])

    together = max(_BLOCK // size, 1)
    for done in range(0, number, together):
        yield from drawn_together(min(together, number - done))


def _checked(simulator: Simulator, states: Array, actions: Ints, rng: np.random.Generator) -> Step:
    later, reward, ended = simulator.sample(states, actions, rng=rng)
    step = Step(np.asarray(later), finite_array(reward, "the simulator's reward"), np.asarray(ended, bool))
    if not step.next_state.shape[:1] == step.reward.shape == step.terminated.shape == actions.shape:
        raise ValueError("the simulator must give one next state, reward and flag for each state")
    return step
