"""What every source of rows becomes."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from .columns import Column, first_blank

COUNTED_ROW = "row {} (counting from 0)"


@dataclass(frozen=True)
class Table:
    """Named columns, with text trimmed and no blank cell."""

    columns: Mapping[str, Column]
    locate: Callable[[int], str] = COUNTED_ROW.format
    """Where a user finds a row, such as "line 7"."""
    delimiter: str = ","
    originals: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """For each column of a DataFrame that was turned into text, the object behind each text."""
    unknown: Callable[[], Iterable[tuple[str, Column]]] = tuple
    """Reads a file's unknown columns, as titles and trimmed text. These may have blank cells."""

    def __post_init__(self) -> None:
        for name, column in self.columns.items():
            if not len(column):
                raise ValueError("it has a header but no rows")
            if (row := first_blank(column)) is not None:
                raise ValueError(f"{self.locate(row)}: {name} is blank; fill it in or delete the row")

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def error(self, name: str, row: int, complaint: str) -> ValueError:
        cell = self.columns[name][row].as_py()
        return ValueError(f"{self.locate(row)}: {name} is {cell!r:.60}, {complaint}")
