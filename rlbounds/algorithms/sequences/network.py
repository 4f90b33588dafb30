"""A sequence model whose logits come from a network with one tanh layer over the last few tokens."""

from copy import copy

import numpy as np

from ...numerics.arrays import Floats, Ints, Seed, count, positive, read_only, require_room
from .model import SequenceModel, context_count


class SequenceNetwork(SequenceModel):
    """With no ``sharpness`` it starts uniform, as a generator does. With one it is a random oracle, whose
    output weights have the standard deviation sharpness/√hidden.

    >>> SequenceNetwork(vocabulary=4, length=5, rng=0).table[0]
    array([0.25, 0.25, 0.25, 0.25])
    """

    weights: Floats
    """Both layers, flat."""
    _inputs: Floats
    _activations: Floats

    def __init__(
        self,
        vocabulary: int,
        length: int,
        *,
        memory: int = 2,
        hidden: int = 16,
        sharpness: float | None = None,
        rng: Seed = None,
    ) -> None:
        V, memory, H = count(vocabulary, "vocabulary", 2), count(memory, "memory", 0), count(hidden, "hidden")
        contexts, width = np.arange(context_count(V, memory)), memory * (V + 1) + 1
        require_room((len(contexts) + V + H, width + H), "the network")
        inputs = np.zeros((len(contexts), width))
        inputs[:, -1] = 1
        for lag in range(memory):
            inputs[contexts, lag * (V + 1) + contexts // (V + 1) ** lag % (V + 1)] = 1
        generator = np.random.default_rng(rng)
        spread = 0 if sharpness is None else positive(sharpness, "sharpness") / np.sqrt(H)
        first = generator.normal(0, (memory + 1) ** -0.5, width * H)
        vars(self).update(vocabulary=V, length=length, memory=memory, _inputs=inputs)
        self._load(np.concatenate([first, generator.normal(0, spread, H * V), np.zeros(V)]))

    def _layers(self) -> tuple[Floats, Floats]:
        """The last row of each is its bias."""
        width, V = self._inputs.shape[1], self.vocabulary
        split = width * ((len(self.weights) - V) // (width + V))
        return self.weights[:split].reshape(width, -1), self.weights[split:].reshape(-1, V)

    def _load(self, weights: Floats) -> None:
        kept = {name: vars(self)[name] for name in ("vocabulary", "length", "memory", "_inputs")}
        vars(self).clear()  # of the cached tables
        vars(self).update(kept, weights=read_only(weights))
        first, second = self._layers()
        vars(self).update(_activations=np.tanh(self._inputs @ first))
        logits = self._activations @ second[:-1] + second[-1]
        super().__init__(logits.reshape(*[self.vocabulary + 1] * self.memory, -1), self.length)

    def moved(self, change: Floats) -> "SequenceNetwork":
        """Another network, with ``change`` added to the weights."""
        other = copy(self)
        other._load(self.weights + change)
        return other

    def score(self, cells: Ints, multipliers: Floats) -> Floats:
        """The mean over i of Σ_t multipliers[i, t]·∇ ln G(token | context), from (n, T) ``cells``."""
        totals = np.bincount(cells.ravel(), multipliers.ravel(), self.table.size).reshape(self.table.shape)
        by_logit = (totals - totals.sum(axis=1, keepdims=True) * self.table) / len(cells)
        by_unit = by_logit @ self._layers()[1][:-1].T * (1 - self._activations**2)
        parts = self._inputs.T @ by_unit, self._activations.T @ by_logit, by_logit.sum(axis=0)
        return np.concatenate([part.ravel() for part in parts])
