"""Training on the data's own tokens: maximum likelihood, and scheduled sampling."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from ...numerics.arrays import Floats, Seed, count, finite_array, require_room
from .ascent import SequenceRun, ascend
from .model import as_sequences, require_model
from .network import SequenceNetwork


def sequence_mle(
    generator: SequenceNetwork,
    data: ArrayLike,
    iterations: int = 1000,
    *,
    batch: int = 64,
    step_size: float = 0.01,
    checkpoints: ArrayLike | None = None,
    rng: Seed = None,
) -> SequenceRun:
    """Adam on the log-likelihood of (n, T) ``data``, starting from ``generator``, which is left as it is.

    >>> sequence_mle(SequenceNetwork(2, 3, rng=0), [[0, 1, 1]], 200, rng=0).generator.sample(1, rng=0)
    array([[0, 1, 1]])
    """
    return scheduled_sampling(
        generator,
        data,
        iterations,
        own=(0, 0),
        batch=batch,
        step_size=step_size,
        checkpoints=checkpoints,
        rng=rng,
    )


def scheduled_sampling(
    generator: SequenceNetwork,
    data: ArrayLike,
    iterations: int = 1000,
    *,
    own: tuple[float, float] = (0.0, 0.5),
    batch: int = 64,
    step_size: float = 0.01,
    checkpoints: ArrayLike | None = None,
    rng: Seed = None,
) -> SequenceRun:
    """Predict each token of the data, from a context in which some tokens are the generator's own draws.

    The chance of that moves linearly from ``own[0]`` to ``own[1]``. No gradient passes through a draw.
    """
    require_model(generator, "generator", SequenceNetwork)
    sequences = as_sequences(data, generator.vocabulary, "data", generator.length)
    ends, size, random = finite_array(own, "own"), count(batch, "batch"), np.random.default_rng(rng)
    if ends.shape != (2,) or ends.min() < 0 or ends.max() > 1:
        raise ValueError(f"own must be two probabilities, the first and the last, not {own!r}")
    require_room((size, max(generator.length, generator.vocabulary)), "a batch")

    def gradient(model: SequenceNetwork, progress: float) -> Floats:
        drawn = sequences[random.integers(len(sequences), size=size)]
        chance = np.interp(progress, (0, 1), ends)
        if not chance:
            return model.score(model.cells(drawn), np.ones(drawn.shape))
        cells, contexts = np.empty_like(drawn), np.full(size, model.first_context)
        for t, true in enumerate(drawn.T):
            cells[:, t] = contexts * model.vocabulary + true
            fed = np.where(random.random(size) < chance, model.next_tokens(contexts, random), true)
            contexts = model.after(contexts, fed)
        return model.score(cells, np.ones(drawn.shape))

    return ascend(generator, gradient, iterations, step_size, checkpoints)
