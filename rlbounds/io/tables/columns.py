"""Arrow columns. Labels and flags repeat, so they are coded, and each distinct text is looked at once."""

from collections.abc import Callable
from typing import Any, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

Column: TypeAlias = Any
"""A pyarrow ChunkedArray of text, or of the numbers or flags that a typed source held; or a coded column.

A coded column is a DictionaryArray whose dictionary holds only entries in use, in order of appearance.
"""


def is_text(column: Column) -> bool:
    return bool(pa.types.is_string(column.type))


def is_coded(column: Column) -> bool:
    return bool(pa.types.is_dictionary(column.type))


def coded(column: Column) -> Column:
    return column if is_coded(column) else column.dictionary_encode().combine_chunks()


def entries(column: Column) -> Column:
    """Every entry that the column holds, at least once."""
    return column.dictionary if is_coded(column) else column


def trimmed(column: Column) -> Column:
    texts = pc.utf8_trim_whitespace(entries(column))
    return pa.DictionaryArray.from_arrays(column.indices, texts, safe=False) if is_coded(column) else texts


def first(column: Column, test: Callable[[Column], Column]) -> int | None:
    """The first row whose entry passes ``test``."""
    passed = test(entries(column))
    if not pc.any(passed).as_py():
        return None
    row: int = pc.index(passed.take(column.indices) if is_coded(column) else passed, True).as_py()
    return row


def first_match(column: Column, pattern: str) -> int | None:
    return first(column, lambda texts: pc.match_substring_regex(texts, pattern))


def first_blank(column: Column) -> int | None:
    if column.null_count:
        return int(pc.index(column.is_null(), True).as_py())
    return first(column, lambda texts: pc.equal(texts, "")) if is_text(entries(column)) else None
