"""BLEU of single sequences against a whole set of references."""

from __future__ import annotations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from ...numerics.arrays import Floats, Ints, Mask, count
from .model import as_sequences


class Bleu:
    """The geometric mean of the n-gram precisions up to ``order``, unsmoothed.

    An n-gram counts at most as often as it occurs in some one reference. All sequences have one length, so
    there is no brevity penalty.

    >>> Bleu([[0, 0, 1, 2]], order=2)([[0, 0, 0, 1]]) ** 2  # 3/4 of the tokens, 2/3 of the pairs
    array([0.5])
    """

    def __init__(self, references: ArrayLike, order: int = 4) -> None:
        tokens, self.order = as_sequences(references, None, "references"), count(order, "order")
        self._length, self._unseen = tokens.shape[1], int(tokens.max()) + 1
        if self.order > self._length:
            raise ValueError(f"order is {order}, but the sequences have only {self._length} tokens")
        if (self._unseen + 1) ** self.order * self._length >= 2**63:
            raise ValueError(
                f"{self._unseen:,} tokens have too many {order}-grams to number; lower the order"
            )
        self._known = [np.unique(self._occurrences(tokens, n + 1)) for n in range(self.order)]

    def __call__(self, sequences: ArrayLike) -> Floats:
        tokens = np.minimum(as_sequences(sequences, None, "sequences", self._length), self._unseen)
        precisions = [
            _among(self._occurrences(tokens, n + 1), known).mean(axis=1)
            for n, known in enumerate(self._known)
        ]
        return np.asarray(np.prod(precisions, axis=0) ** (1 / self.order))

    def _occurrences(self, tokens: Ints, n: int) -> Ints:
        """A number for "the k-th copy of this n-gram", which makes clipping a test of membership."""
        grams = np.sort(sliding_window_view(tokens, n, axis=1) @ (self._unseen + 1) ** np.arange(n), axis=1)
        places = np.arange(grams.shape[1])
        first_copy = np.maximum.accumulate(places * (np.diff(grams, axis=1, prepend=-1) != 0), axis=1)
        return np.asarray(grams * self._length + places - first_copy)


def _among(numbers: Ints, ordered: Ints) -> Mask:
    """``np.isin`` would go through all the references at every call."""
    return np.asarray(ordered.take(np.searchsorted(ordered, numbers), mode="clip") == numbers)
