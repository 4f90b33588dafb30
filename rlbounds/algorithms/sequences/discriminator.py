"""A classifier of real and generated sequences."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from ...numerics.arrays import Floats, Ints, count
from .ascent import Adam
from .model import as_sequences, cells_of, context_count


class NgramDiscriminator:
    """Logistic regression on the counts of all n-grams of up to ``memory`` + 1 tokens.

    If neither the oracle nor the generator remembers more, it can represent the best discriminator,
    oracle/(oracle + generator).
    """

    def __init__(self, vocabulary: int, memory: int = 2, *, step_size: float = 0.01) -> None:
        self.vocabulary, self.memory = count(vocabulary, "vocabulary", 2), count(memory, "memory", 0)
        cells = np.arange(context_count(self.vocabulary, self.memory) * self.vocabulary)
        sizes = self.vocabulary * (self.vocabulary + 1) ** np.arange(self.memory + 1)
        self._suffixes = cells % sizes[:, None] + (sizes.cumsum() - sizes)[:, None]
        self._weights, self._adam = np.zeros(sizes.sum()), Adam(step_size)

    def __call__(self, sequences: ArrayLike) -> Floats:
        """(n,) probabilities of being real."""
        return self._probabilities(self._cells(sequences, "sequences"))

    def update(self, real: ArrayLike, generated: ArrayLike) -> None:
        """One Adam step up mean ln D(real) + mean ln(1 − D(generated))."""
        by_cell = np.zeros(self._suffixes.shape[1])
        for label, cells in ((1, self._cells(real, "real")), (0, self._cells(generated, "generated"))):
            errors = (label - self._probabilities(cells)) / len(cells)
            by_cell += np.bincount(cells.ravel(), np.repeat(errors, cells.shape[1]), len(by_cell))
        gradient = np.bincount(self._suffixes.ravel(), np.tile(by_cell, self.memory + 1))
        self._weights += self._adam.step(np.asarray(gradient, np.float64))

    def _cells(self, sequences: ArrayLike, name: str) -> Ints:
        return cells_of(as_sequences(sequences, self.vocabulary, name), self.vocabulary, self.memory)

    def _probabilities(self, cells: Ints) -> Floats:
        logits = self._weights[self._suffixes].sum(axis=0)[cells].sum(axis=1)
        return np.asarray(np.exp(-np.logaddexp(0, -logits)))
