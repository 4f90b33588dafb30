"""Columns of yes and no."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...numerics.arrays import Mask
from .columns import Column, coded, first
from .table import Table

_ZERO_DECIMALS = r"([.,]0+(e\+00)?)?"
_YES = f"true|t|yes|y|1{_ZERO_DECIMALS}"
_NO = f"false|f|no|n|0{_ZERO_DECIMALS}"


def read_flags(table: Table, name: str) -> Mask:
    """All false if the table has no such column."""
    if name not in table.columns:
        return np.zeros(len(table), bool)
    if pa.types.is_boolean(table.columns[name].type):
        return np.array(table.columns[name].to_numpy(), bool)
    column = coded(table.columns[name])
    unknown = first(column, lambda entries: pc.invert(_spelled(entries, f"{_YES}|{_NO}")))
    if unknown is not None:
        raise table.error(name, unknown, "which is neither true nor false; write true, false, 1 or 0")
    flags: Mask = np.array(_spelled(column.dictionary, _YES))[column.indices.to_numpy()]
    return flags


def marks_some_rows(column: Column) -> bool:
    """Whether a column of text says yes in some rows, and no or nothing in all the others."""
    texts = pc.unique(column.fill_null(""))
    yes, no = _spelled(texts, _YES), _spelled(texts, f"{_NO}|")
    return bool(yes.true_count and no.true_count and yes.true_count + no.true_count == len(texts))


def _spelled(entries: Column, spellings: str) -> Column:
    return pc.match_substring_regex(pc.ascii_lower(entries.cast(pa.string())), f"^({spellings})$")
