"""Tile coding, compiled, so that a learner can code each state as it meets it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..numerics.arrays import Floats, Ints, count
from ..numerics.compile import kernel


@dataclass(frozen=True, eq=False)
class TileCoding:
    """``tilings`` shifted grids of tiles 1/bins wide, over a simulator's box or from ``low`` to ``high``."""

    bins: int = 8
    tilings: int = 8
    low: ArrayLike | None = None
    high: ArrayLike | None = None

    def __post_init__(self) -> None:
        vars(self).update(bins=count(self.bins, "bins"), tilings=count(self.tilings, "tilings"))

    def size(self, dimension: int) -> int:
        return int(self.tilings * (self.bins + 1) ** dimension)

    def shifts(self, dimension: int) -> Floats:
        """(tilings, dimension), in tiles. Odd multiples, so that the grids do not all slide diagonally.

        A multiple that shares a factor with ``tilings`` would repeat its axis's shifts, and is left out.
        """
        odd = np.arange(1, 2 * self.tilings, 2)
        steps = np.outer(np.arange(self.tilings), np.resize(odd[np.gcd(odd, self.tilings) == 1], dimension))
        return np.asarray(steps % self.tilings / self.tilings)

    def active(self, points: Floats) -> Ints:
        """(n, tilings) numbers of the tiles that hold each point of the unit cube."""
        tiles = np.empty((len(points), self.tilings), np.int64)
        _code(np.array(points, np.float64, order="C"), self.bins, self.shifts(points.shape[1]), tiles)
        return tiles


@kernel(inline=True)
def tile_number(point: Floats, bins: int, shifts: Floats, tiling: int) -> int:
    """A point outside the unit cube gets the nearest tile."""
    number = tiling
    for axis in range(len(point)):
        inside = min(max(point[axis] * bins, 0.0), bins * (1 - 1e-12))
        number = number * (bins + 1) + int(inside + shifts[tiling, axis])
    return number


@kernel
def _code(points: Floats, bins: int, shifts: Floats, tiles: Ints) -> None:
    for i in range(len(points)):
        for tiling in range(len(shifts)):
            tiles[i, tiling] = tile_number(points[i], bins, shifts, tiling)
