"""The rows under a header, as columns of text that remember their lines."""

import csv
from collections.abc import Iterator
from functools import partial, reduce
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from .columns import Column, entries, first_blank, first_match, is_coded, trimmed
from .header import FLAGS, LABELS, Header, named_columns, open_text, unknown_columns
from .table import Table

_BATCH_ROWS = 100_000
_BLOCK_BYTES = 1 << 23
"""Each block codes its labels apart, so small blocks would repeat the work."""


def read_table(header: Header) -> Table:
    """Only rows that are blank throughout are left out."""
    cells = _regular_cells(header) or _irregular_cells(header)
    _require_titles(header, cells)
    columns = {name: cells[index] for name, index in named_columns(header.titles).items()}
    unknown = [pair for pair in zip(header.titles, cells, strict=True) if unknown_columns(pair[:1])]
    return Table(columns, partial(_locate, header), header.delimiter, unknown=lambda: unknown)


def _locate(header: Header, row: int) -> str:
    return f"line {next(islice(_records(header), row, None))[0]}"


def _require_titles(header: Header, cells: list[Column]) -> None:
    """A header that ends in a delimiter must not hide a flag, or a cell that a decimal comma pushed right."""
    row = None if header.titles[-1] else first_match(cells[-1], r"(?i)^(-?[\d.]+|true|false)$")
    if row is not None:
        raise ValueError(
            f"{_locate(header, row)} has {cells[-1][row].as_py()!r:.60} in a last column with no name. "
            "Name the column, or write decimals with a point."
        )


def _regular_cells(header: Header) -> list[Column] | None:
    """Every column, at compiled speed. None if rows differ in length, or a quote may be out of place."""
    types = {str(index): pa.string() for index in range(len(header.titles))}
    for name, index in named_columns(header.titles).items():
        if name in LABELS + FLAGS:
            types[str(index)] = pa.dictionary(pa.int32(), pa.string())
    try:
        with pa.input_stream(header.path, compression=None) as stream:
            table = pyarrow.csv.read_csv(
                stream,
                pyarrow.csv.ReadOptions(
                    skip_rows=header.line, column_names=list(types), block_size=_BLOCK_BYTES
                ),
                pyarrow.csv.ParseOptions(delimiter=header.delimiter, newlines_in_values=True),
                pyarrow.csv.ConvertOptions(column_types=types),
            )
    except pa.ArrowInvalid:
        return None
    if any(_holds_quote_or_break(chunk) for column in table.columns for chunk in column.chunks):
        return None  # Arrow lets an unclosed quote swallow the rows after it.
    cells = [trimmed(column.combine_chunks() if is_coded(column) else column) for column in table.columns]
    return _without_blank_rows(cells)


def _holds_quote_or_break(chunk: Column) -> bool:
    text = bytes(entries(chunk).buffers()[2] or b"")
    return any(mark in text for mark in (b'"', b"\n", b"\r"))


def _without_blank_rows(cells: list[Column]) -> list[Column]:
    if any(first_blank(column) is None for column in cells):
        return cells
    texts = pa.table({str(index): column.cast(pa.string()) for index, column in enumerate(cells)})
    filled = reduce(pc.or_, (pc.not_equal(column, "") for column in texts.columns))
    return list(texts.filter(filled).columns)


def _irregular_cells(header: Header) -> list[Column]:
    records = (cells for _, cells in _records(header))
    chunks: list[list[Any]] = [[] for _ in header.titles]
    while batch := list(islice(records, _BATCH_ROWS)):
        for column, cells in zip(chunks, zip(*batch, strict=True), strict=True):
            column.append(pa.array(cells, pa.string()))
    return [pa.chunked_array(column, pa.string()) for column in chunks]


def _records(header: Header) -> Iterator[tuple[int, list[str]]]:
    """The first line and the cells of each row that is not blank, at the header's width."""
    width, line = len(header.titles), header.line + 1
    with open_text(header.path) as file:
        lines = islice(file, header.line, None)
        reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True, strict=True)
        try:
            for row in reader:
                cells = [cell.strip() for cell in row]
                if any(cells[width:]):
                    raise _too_wide(line, cells, width)
                if any(cells):
                    yield line, cells[:width] + [""] * (width - len(cells))
                line = header.line + reader.line_num + 1
        except csv.Error as error:
            raise ValueError(f"line {line} cannot be split into cells ({error}); check its quotes") from None


def _too_wide(line: int, cells: list[str], width: int) -> ValueError:
    return ValueError(
        f"line {line} has {len(cells)} cells, {cells!r:.100}, but the header has {width}. "
        "Name every column, write decimals with a point, and put text that holds the delimiter in quotes."
    )
