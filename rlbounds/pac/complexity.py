"""The Rademacher complexity of a class's 0-1 losses: exact in the hypothesis, sampled in the signs."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import repeat

import numpy as np
from numpy.typing import ArrayLike

from ..bounds import hoeffding_radius
from ..numerics.arrays import Ints, Seed, count
from .finite import FiniteTask, largest_loss, require_finite_task
from .task import example_count

_LEVEL = 0.001


@dataclass(frozen=True)
class Complexity:
    """An unbiased estimate of E max_h Σσ_i loss_i(h)/n. With probability 0.999 it is within ``radius``."""

    value: float
    radius: float
    draws: int

    @property
    def upper(self) -> float:
        """The upper limit, which is what a bound should be given."""
        return min(max(self.value + self.radius, 0.0), 0.5)


def empirical_rademacher(
    task: FiniteTask, counts: ArrayLike, *, draws: int = 1000, rng: Seed = None
) -> Complexity:
    """The complexity on one sample.

    >>> from rlbounds.pac import Histograms
    >>> task = FiniteTask(Histograms(2), [0, 1])
    >>> found = empirical_rademacher(task, [[1, 0], [0, 1]], rng=0)
    >>> abs(found.value - 0.5) < found.radius
    True
    """
    require_finite_task(task)
    sample, draws = task.as_counts(counts), count(draws, "draws")
    return _estimate(task, repeat(sample, draws), int(sample.sum()), np.random.default_rng(rng))


def rademacher(task: FiniteTask, n: int, *, draws: int = 1000, rng: Seed = None) -> Complexity:
    """The complexity averaged over samples of size n."""
    require_finite_task(task)
    generator, n = np.random.default_rng(rng), example_count(n)
    samples = (task.sample(n, generator) for _ in range(count(draws, "draws")))
    return _estimate(task, samples, n, generator)


def _estimate(
    task: FiniteTask, samples: Iterable[Ints], n: int, generator: np.random.Generator
) -> Complexity:
    # The signs of equal examples matter only through their sum. Taking ½ from every loss changes no
    # expectation, and leaves each signed example an influence of 1/n.
    sums = (2.0 * generator.binomial(counts, 0.5) - counts for counts in samples)
    maxima = [largest_loss(task.hypothesis_class, signs) - signs.sum() / 2 for signs in sums]
    radius = hoeffding_radius.formula(n=n * len(maxima), delta=_LEVEL)
    return Complexity(float(np.mean(maxima)) / n, float(radius), len(maxima))
