"""One way into a table, wherever it is kept."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from .frames import frame_titles, parquet_titles, read_frame, read_parquet, with_index_columns
from .header import find_header
from .rows import read_table
from .table import Table

_UNREAD = (".xlsx", ".xls", ".ods", ".gz", ".zip")


def open_table(source: Path | pd.DataFrame) -> tuple[Sequence[str], Callable[[], Table]]:
    """The titles, and a call that reads the rows, so that the wrong kind of table is refused unread."""
    if isinstance(source, pd.DataFrame):
        frame = with_index_columns(source)
        return frame_titles(frame), partial(read_frame, frame)
    if source.suffix.lower() in _UNREAD:
        raise ValueError(f"tables are not read from {source.suffix} files; save the table as 'CSV UTF-8'")
    if source.suffix.lower() in (".parquet", ".pq"):
        return parquet_titles(source), partial(read_parquet, source)
    header = find_header(source)
    return header.titles, partial(read_table, header)
