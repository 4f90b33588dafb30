"""Columns of yes and no."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...numerics.arrays import Mask
from .columns import Column, coded, first
from .table import Table

_YES = ("true", "t", "yes", "y", "1", "1.0", "1,0")
_NO = ("false", "f", "no", "n", "0", "0.0", "0,0")


def read_flags(table: Table, name: str) -> Mask:
    """All false if the table has no such column."""
    if name not in table.columns:
        return np.zeros(len(table), bool)
    if pa.types.is_boolean(table.columns[name].type):
        return np.array(table.columns[name].to_numpy(), bool)
    column = coded(table.columns[name])
    unknown = first(column, lambda entries: pc.invert(_spelled(entries, _YES + _NO)))
    if unknown is not None:
        raise table.error(name, unknown, "which is neither true nor false; write true, false, 1 or 0")
    flags: Mask = np.array(_spelled(column.dictionary, _YES))[column.indices.to_numpy()]
    return flags


def _spelled(entries: Column, spellings: tuple[str, ...]) -> Column:
    return pc.is_in(pc.ascii_lower(entries.cast(pa.string())), value_set=pa.array(spellings))
