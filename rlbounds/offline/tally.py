"""What a log says about each pair, in memory that follows the outcomes seen."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from ..numerics.arrays import Floats, Ints, Mask
from .setting import Setting


@dataclass(frozen=True, eq=False)
class Tally:
    """The first four fields have an entry for each (pair, target) seen, and the rest one for each pair."""

    pair: Ints
    target: Ints
    hits: Floats
    reward: Floats
    """The least reward that came with the target."""
    visits: Floats
    steady: Mask
    """Each target always came with the same reward."""
    mean: Floats
    variance: Floats
    """Of the rewards, rescaled to [0, 1]."""

    def scaled(self, factor: float) -> Self:
        """A longer log with the same frequencies."""
        return replace(self, hits=self.hits * factor, visits=self.visits * factor)


def tally(setting: Setting, codes: Ints, reward: Floats) -> Tally:
    pairs, (low, high) = setting.available.size, setting.reward_range
    outcome, distinct = pd.factorize(codes, sort=True)  # sorts the distinct outcomes only
    pair, target = np.divmod(distinct, setting.width)
    hits = np.bincount(outcome).astype(np.float64)
    least, most = np.full(len(distinct), np.inf), np.full(len(distinct), -np.inf)
    np.minimum.at(least, outcome, reward)
    np.maximum.at(most, outcome, reward)

    visits, rows = np.bincount(pair, hits, pairs), pair[outcome]
    unit = (reward - low) / (high - low or 1)
    mean = np.bincount(rows, unit, pairs) / np.maximum(visits, 1)
    variance = np.bincount(rows, (unit - mean[rows]) ** 2, pairs) / np.maximum(visits, 1)
    steady = np.bincount(pair[least != most], minlength=pairs) == 0
    return Tally(pair, target, hits, least, visits.astype(np.float64), steady, mean, variance)
