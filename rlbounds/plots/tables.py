"""Reading a tidy table: its columns, its groups, and a summary of its trials."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..numerics.arrays import Floats
from .appearance import literal

Columns = str | Sequence[str] | None


def as_list(columns: Columns) -> list[str]:
    return [] if columns is None else [columns] if isinstance(columns, str) else list(columns)


def require_columns(frame: pd.DataFrame, names: Sequence[str]) -> None:
    if not isinstance(frame, pd.DataFrame):
        raise ValueError(f"expected a pandas DataFrame, not a {type(frame).__name__}")
    if frame.empty:
        raise ValueError("the table is empty, so there is nothing to draw")
    columns = list(frame.columns)
    for name in names:
        if name not in columns:
            raise ValueError(f"the table has no column {name!r}; its columns are {columns}")
        if columns.count(name) > 1:
            raise ValueError(f"the table has more than one column {name!r}")


def numbers(frame: pd.DataFrame, name: str) -> Floats:
    try:
        return frame[name].to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise ValueError(f"column {name!r} must hold numbers: {error}") from None


def positions(frame: pd.DataFrame, name: str) -> tuple[Floats, list[str]]:
    """Where each row lies along an axis, and the tick labels if the column holds words."""
    column = frame[name].infer_objects()
    if isinstance(column.dtype, pd.CategoricalDtype) and column.cat.categories.dtype.kind in "iuf":
        column = column.astype(float)
    if column.isna().any() or (column.dtype.kind == "f" and np.isinf(column).any()):
        raise ValueError(f"column {name!r} has a missing or infinite value, which has no place on an axis")
    if column.dtype.kind in "iuf":
        return column.to_numpy(dtype=float), []
    codes, words = pd.factorize(column, sort=isinstance(column.dtype, pd.CategoricalDtype))
    return codes.astype(float), [literal(word) for word in words]


def groups(frame: pd.DataFrame, by: list[str], name_of: Callable[[str], str]) -> list[tuple[str, np.ndarray]]:
    """Each group's label and row numbers. Numbers and categories are sorted; words come as met."""
    if not by:
        return [("", np.arange(len(frame)))]
    keys = frame[list(dict.fromkeys(by))].reset_index(drop=True)
    numeric = {name: keys[name].dtype.kind in "iufb" for name in keys.columns}
    ordered = all(numeric[name] or isinstance(keys[name].dtype, pd.CategoricalDtype) for name in numeric)
    found = []
    for key, rows in keys.groupby(list(numeric), sort=ordered, dropna=False, observed=True):
        parts = [
            f"{name_of(name)} = {literal(value)}" if numeric[name] else literal(value)
            for name, value in zip(numeric, key, strict=True)
        ]
        found.append((", ".join(parts), rows.index.to_numpy()))
    return found


def quantiles(x: Floats, y: Floats, level: ArrayLike) -> tuple[Floats, Floats]:
    """The distinct x, and a quantile of y at each. NaN is left out; ±inf counts, unlike in ``np.quantile``.

    Several levels give a row each.

    >>> quantiles(np.array([1, 1, 1, 2, 2]), np.array([3, 5, np.inf, 1, 2]), 0.5)[1]
    array([5. , 1.5])
    """
    order = np.argsort(y)  # NaN comes last within each x
    order = order[np.argsort(x[order], kind="stable")]
    x, y = x[order], y[order]
    first = np.flatnonzero(np.r_[True, x[1:] != x[:-1]])
    known = np.add.reduceat(~np.isnan(y), first, dtype=np.int64)
    rank = np.round(np.multiply.outer(level, np.maximum(known - 1, 0)), 9)
    below, above = y[first + np.floor(rank).astype(int)], y[first + np.ceil(rank).astype(int)]
    with np.errstate(invalid="ignore"):
        return x[first], np.where(below == above, below, (1 - rank % 1) * below + rank % 1 * above)
