"""The value of each prefix, when only a whole sequence earns a reward."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ...numerics.arrays import Floats, Ints, Seed, count, finite_array, require_room
from .model import SequenceModel, as_sequences, require_model

Reward: TypeAlias = Callable[[Ints], ArrayLike]
"""From (n, T) sequences to (n,) rewards."""
_LARGEST_REWARD = 1e100


def prefix_values(
    generator: SequenceModel,
    reward: Reward,
    sequences: ArrayLike,
    *,
    rollouts: int | None = 4,
    rng: Seed = None,
) -> Floats:
    """(n, T): entry t is the mean reward when the generator goes on from the first t + 1 tokens.

    ``rollouts`` completions estimate each. With None, every completion is summed over.

    >>> prefix_values(SequenceModel([0, 0], 3), lambda y: y.sum(axis=1), [[1, 0, 1]], rollouts=None)
    array([[2. , 1.5, 2. ]])
    """
    require_model(generator, "generator")
    tokens = as_sequences(sequences, generator.vocabulary, "sequences", generator.length)
    if rollouts is None:
        return _summed(generator, reward, tokens)
    (n, T), m, random = tokens.shape, count(rollouts, "rollouts"), np.random.default_rng(rng)
    require_room((T, m, n, max(T, generator.vocabulary)), "the roll-outs")
    completed = np.tile(tokens, (T, m, 1, 1))  # block t keeps t + 1 tokens
    contexts = np.full((T, m, n), generator.first_context)
    for t in range(1, T):
        contexts = generator.after(contexts, completed[..., t - 1])
        completed[:t, :, :, t] = generator.next_tokens(contexts[:t], random)
    return np.asarray(_rewards(reward, completed.reshape(-1, T)).reshape(T, m, n).mean(axis=1).T)


def _summed(generator: SequenceModel, reward: Reward, tokens: Ints) -> Floats:
    """Backward induction on the tree of prefixes."""
    V, T, everything = generator.vocabulary, generator.length, generator.all_sequences()
    cells, leaves = generator.cells(everything), tokens @ V ** np.arange(T)[::-1]
    level, values = _rewards(reward, everything), np.empty(tokens.shape)
    for t in reversed(range(T)):
        below = V ** (T - 1 - t)
        values[:, t] = level[leaves // below]
        level = (generator.table.ravel()[cells[::below, t]] * level).reshape(-1, V).sum(axis=1)
    return values


def _rewards(reward: Reward, sequences: Ints) -> Floats:
    if not callable(reward):
        raise ValueError(f"reward must be a function of (n, T) sequences, not {type(reward).__name__}")
    given = finite_array(reward(sequences), "the reward")
    if given.shape != (len(sequences),):
        raise ValueError(f"reward must give one number for each sequence, not shape {given.shape}")
    if np.abs(given).max() > _LARGEST_REWARD:
        raise ValueError(
            f"rewards reach {np.abs(given).max():.3g}; rescale them to below {_LARGEST_REWARD:g}"
        )
    return given
