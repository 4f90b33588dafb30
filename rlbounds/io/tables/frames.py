"""Tables that arrive with types: DataFrames and Parquet files."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from ..limits import require_rows
from .columns import Column
from .header import FLAGS, LABELS, named_columns, unknown_columns
from .table import COUNTED_ROW, Table


@contextmanager
def _parquet(path: Path) -> Iterator[Any]:
    with path.open("rb") as file:
        try:
            yield pyarrow.parquet.ParquetFile(file)
        except (pa.ArrowException, OSError) as error:
            raise ValueError(f"it is cut short, damaged or not a Parquet file ({error})") from None


def parquet_titles(path: Path) -> list[str]:
    with _parquet(path) as file:
        return list(file.schema_arrow.names)


def read_parquet(path: Path) -> Table:
    with _parquet(path) as file:
        require_rows(file.metadata.num_rows)
        titles = file.schema_arrow.names
        wanted = {name: titles[index] for name, index in named_columns(titles).items()}
        stored = file.read(columns=list(wanted.values()))
    columns = {name: _cells(name, stored[title]) for name, title in wanted.items()}
    return Table(columns, unknown=partial(_unknown_in_parquet, path))


def _unknown_in_parquet(path: Path) -> Iterator[tuple[str, Column]]:
    with _parquet(path) as file:
        stored = file.read(columns=unknown_columns(file.schema_arrow.names))
    for title, column in zip(stored.column_names, stored.columns, strict=True):
        with suppress(ValueError):  # Lists and images have no text.
            yield title, _texts(title, column)


def with_index_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """A level of the index counts as a column if it has the name of one that is missing."""
    present, levels = named_columns(map(str, frame.columns)), named_columns(map(str, frame.index.names))
    wanted = [level for name, level in levels.items() if name not in present]
    return frame.reset_index(wanted) if wanted else frame


def frame_titles(frame: pd.DataFrame) -> list[str]:
    """With the named levels of the index, which may change what the rows mean as a column would."""
    levels = [str(name) for name in frame.index.names if name is not None]
    return [str(title) for title in frame.columns] + [name for name in levels if not named_columns([name])]


def read_frame(frame: pd.DataFrame) -> Table:
    columns: dict[str, Column] = {}
    originals: dict[str, dict[str, Any]] = {}
    states: dict[Any, Any] = {}
    for name, index in named_columns(map(str, frame.columns)).items():
        series = frame.iloc[:, index]
        if series.dtype.kind in ("iuf" if name in LABELS else "iufb"):
            columns[name] = _cells(name, pa.table({name: series})[name])
            continue
        try:
            codes, distinct = pd.factorize(series)
        except TypeError:
            raise ValueError(f"{name} holds lists or arrays; use numbers, text or tuples") from None
        values = distinct.tolist()
        if name in ("state", "next_state"):
            # Equal labels may print differently, as tuples of Python's and of NumPy's integers do.
            values = [states.setdefault(value, value) for value in values]
        texts = [str(value).strip() for value in values]
        originals[name] = dict(zip(texts, values, strict=True))
        column = pa.DictionaryArray.from_arrays(codes, pa.array(texts, pa.string()), mask=codes < 0)
        columns[name] = column if name in LABELS + FLAGS else pa.chunked_array([column.dictionary_decode()])
    index_of = frame.index

    def locate(row: int) -> str:
        (label,) = index_of[row : row + 1].tolist()
        place = COUNTED_ROW.format(row)
        return place if str(label) == str(row) else f"{place.removesuffix(')')}; index {label!r:.60})"

    return Table(columns, locate, originals=originals)


def _cells(name: str, column: Column) -> Column:
    """Whole numbers, finite doubles and flags keep their type, which saves writing and parsing them."""
    kind = column.type
    if name in LABELS:
        keep = pa.types.is_signed_integer(kind)
    elif name in FLAGS:
        keep = pa.types.is_boolean(kind) or pa.types.is_integer(kind)
    else:
        keep = pa.types.is_float64(kind) and pc.all(pc.is_finite(column)).as_py()
    return column if keep else _texts(name, column)


def _texts(name: str, column: Column) -> Column:
    kind = column.type
    if pa.types.is_floating(kind):
        column = pc.if_else(pc.is_nan(column), None, column)
    try:
        return pc.utf8_trim_whitespace(column.cast(pa.string()))
    except pa.ArrowException:
        raise ValueError(f"{name} holds entries of type {kind}; use numbers or text") from None
