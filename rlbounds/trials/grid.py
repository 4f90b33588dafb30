"""The settings at which trials run."""

from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import product
from math import prod
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from .seeds import MAX_POINTS

Settings: TypeAlias = dict[str, Any]
Grid: TypeAlias = Mapping[str, Any] | Sequence[Mapping[str, Any]] | None

BOOKKEEPING = ("trial", "seed")
"""The columns of a sweep's table that stand between the settings and the results."""


def grid_points(grid: Grid) -> list[Settings]:
    """Every combination of a dict of lists, the last name changing fastest; or a list of dicts as it is.

    >>> grid_points({"n": [1, 2], "method": "vi"})
    [{'n': 1, 'method': 'vi'}, {'n': 2, 'method': 'vi'}]
    """
    if grid is None:
        return [{}]
    if isinstance(grid, Mapping):
        axes = [_axis(name, values) for name, values in grid.items()]
        _require_room(prod(map(len, axes)))
        points = [dict(zip(grid, values, strict=True)) for values in product(*axes)]
    elif isinstance(grid, Sequence) and grid and all(isinstance(point, Mapping) for point in grid):
        _require_room(len(grid))
        points = [dict(point) for point in grid]
        if any(point.keys() != points[0].keys() for point in points):
            raise ValueError("every dict in grid must have the same names")
    else:
        raise ValueError("grid must be a dict of lists, such as {'n': [10, 100]}, or a list of dicts")
    for name in points[0]:
        if not isinstance(name, str) or name in (*BOOKKEEPING, "rng"):
            raise ValueError(f"a setting cannot be named {name!r}; use text other than trial, seed and rng")
    return points


def _axis(name: str, values: Any) -> Sequence[Any]:
    if isinstance(values, Set):
        raise ValueError(f"grid[{name!r}] is a set, whose order can change between runs; pass a list")
    if isinstance(values, np.ndarray) and values.ndim <= 1:
        values = values.tolist()
    single = isinstance(values, str | bytes | Mapping | pd.DataFrame) or hasattr(values, "tocsr")
    if single or not isinstance(values, Iterable):
        return [values]
    axis = values if isinstance(values, Sequence) else list(values)
    if not axis:
        raise ValueError(f"grid[{name!r}] is empty")
    return axis


def _require_room(size: int) -> None:
    if size > MAX_POINTS:
        raise ValueError(f"the grid has {size:,} points; the limit is {MAX_POINTS:,}")
