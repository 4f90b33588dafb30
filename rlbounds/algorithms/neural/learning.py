"""Q-learning with a ReLU network, along a trajectory of a finite model."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ...mdp import MDP
from ...mdp.requirements import require_mdp
from ...mdp.starts import start_law
from ...numerics.arrays import Array, Seed, count, one_of, require_room
from ..online.schedules import Schedule, as_exploration, as_step_size
from ..online.settings import Options, ceiling
from .extra import require_extra
from .network import initial_layers, layer_sizes
from .recording import Recorder
from .results import NeuralRuns
from .world import make_world, reward_unit

_BLOCK = 2048
_START_SIZE = 10
"""More than a new network's values, in units of the largest reward."""


def neural_q_learning(
    mdp: MDP,
    features: Any = None,
    *,
    steps: int,
    runs: int = 1,
    width: int = 32,
    depth: int = 1,
    step_size: float | Schedule = 0.01,
    optimiser: Literal["sgd", "adam"] = "sgd",
    target_period: int | None = None,
    exploration: float | Schedule = 0.1,
    behaviour: ArrayLike | None = None,
    checkpoints: ArrayLike = 1,
    max_steps: float | None = None,
    rng: Seed = None,
) -> NeuralRuns:
    """θ += α(r + γ max Q(s′, ·; θ⁻) − Q(s, a; θ))∇Q(s, a; θ), once for each transition, with no replay.

    features
        (S, d) for a network with an output for each action, or (S, A, d) for one output. One-hot by default.
    target_period
        θ⁻ is a copy of θ, renewed after so many steps. With None there is no target network: θ⁻ is θ.
    exploration, behaviour
        Act ε-greedily; or follow the fixed policy ``behaviour``.
    checkpoints, max_steps
        As in ``q_learning``.

    >>> stay = MDP([[[1], [1]]], [[1, 0]], gamma=0.5)
    >>> neural_q_learning(stay, steps=2000, step_size=0.05, exploration=1, rng=0).q.round(2)
    array([[[2., 1.]]])
    """
    require_extra("neural_q_learning")
    require_mdp(mdp)
    options = Options(steps=count(steps, "steps"), runs=runs, checkpoints=checkpoints, max_steps=max_steps)
    one_of(optimiser, ("sgd", "adam"), "optimiser")
    epsilon = as_exploration(exploration)
    rates = as_step_size(step_size, tabular=False), epsilon if behaviour is None else Schedule(1)
    period = None if target_period is None else min(count(target_period, "target_period"), options.length)
    times, unit, n = options.times(), reward_unit(mdp), options.runs
    largest = ceiling(options, mdp.gamma, unit, _START_SIZE * unit) / unit
    require_room((n, len(times) + 3, mdp.available.size), "the checkpoints")
    require_room((n, _BLOCK, 3), "a block of steps")
    world = make_world(mdp, features, behaviour, options)
    states, rows, inputs = world.inputs.shape
    sizes = layer_sizes(inputs, width, depth, mdp.n_actions // rows, n)
    require_room((n, states * rows, sizes[1]), "the hidden units of all states")

    from jax import device_put

    from .trajectory import advance, start

    streams, law = np.random.default_rng(rng).spawn(n), start_law(mdp)
    first = np.array([stream.choice(states, p=law) for stream in streams], np.int32)
    agent = start(
        [initial_layers(sizes, stream) for stream in streams], first, optimiser == "adam", bool(period)
    )
    recorder, world = Recorder(mdp, n, largest), device_put(world)
    for time in times:
        while True:
            length, uniforms = min(_BLOCK, int(time) - recorder.time), np.zeros((n, _BLOCK, 3), np.float32)
            for stream, own in zip(streams, uniforms, strict=True):
                stream.random(dtype=np.float32, out=own[:length])
            agent, *seen = advance(world, agent, uniforms, _schedule(recorder.time, *rates, period), length)
            table, pairs, predictions = map(np.asarray, seen)
            recorder.add(pairs[:, :length], predictions[:, :length], table)
            if recorder.time >= time or recorder.diverged_at.min() >= 0:
                break
        recorder.checkpoint(table)
    return recorder.result(times, unit)


def _schedule(
    first: int, step_size: Schedule, exploration: Schedule, period: int | None
) -> tuple[Array, ...]:
    """For a block of steps: α, ε, and whether to renew the target network."""
    t = first + np.arange(_BLOCK)
    with np.errstate(over="ignore"):  # an infinite step is reported as divergence
        alpha, epsilon = step_size(t).astype(np.float32), exploration(t).astype(np.float32)
    return alpha, np.minimum(epsilon, 1), t % (period or 1) == 0
