"""Finding a text table's header, its delimiter and its named columns."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from ..limits import require_size

SPELLINGS = {
    "state": ("state", "idstatefrom", "statefrom", "fromstate"),
    "action": ("action", "idaction"),
    "next_state": ("nextstate", "idstateto", "stateto", "tostate"),
    "probability": ("probability", "prob"),
    "reward": ("reward",),
    "state_order": ("stateorder",),
    "action_order": ("actionorder",),
    "terminated": ("terminated",),
    "truncated": ("truncated",),
}
LABELS = ("state", "action", "next_state")
FLAGS = ("terminated", "truncated")
_COLUMN = {spelling: column for column, spellings in SPELLINGS.items() for spelling in spellings}
_ROW_NUMBERS = re.compile(r"|#|index|Unnamed: 0|__index_level_\d+__")
_DELIMITERS = ",;\t|"
_HEAD_CHARACTERS, _HEAD_LINES = 65_536, 200


@dataclass(frozen=True)
class Header:
    path: Path
    delimiter: str
    line: int
    """The line on which the header ends, from 1."""
    titles: tuple[str, ...]


def simplified(title: str) -> str:
    """A title without its case, spacing, punctuation or a unit in brackets at its end."""
    return re.sub(r"\([^()]*\)\s*$|[\W_]", "", title.casefold())


def named_columns(titles: Iterable[str]) -> dict[str, int]:
    """Where each column of ``SPELLINGS`` stands, if it is there."""
    found: dict[str, int] = {}
    for index, title in enumerate(titles):
        column = _COLUMN.get(simplified(title))
        if column is not None and found.setdefault(column, index) != index:
            raise ValueError(
                f"columns {found[column] + 1} and {index + 1} both give the {column}; remove one"
            )
    return found


def unknown_columns(titles: Iterable[str]) -> list[str]:
    """The titles that mean nothing here, apart from blank ones and those of a saved index."""
    return [
        title for title in titles if simplified(title) not in _COLUMN and not _ROW_NUMBERS.fullmatch(title)
    ]


def require_columns(titles: Sequence[str], wanted: Iterable[str]) -> None:
    found = named_columns(titles)
    missing = [column for column in wanted if column not in found]
    if missing:
        raise ValueError(f"it has no column for {', '.join(missing)}; its header is {list(titles)!r:.300}")


def require_known_ends(titles: Sequence[str], otherwise: str) -> None:
    """Without ``terminated``, any unknown column may be what marks the ends, whatever it is called."""
    unknown = unknown_columns(titles)
    if unknown and "terminated" not in named_columns(titles):
        raise ValueError(
            f"it has no column for terminated, but has {', '.join(map(repr, unknown)):.200}, which may mark "
            "where episodes end. Mark the rows that end the return in a column named terminated, and not "
            f"those that only reach a time limit. If no row ends it, {otherwise}."
        )


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            yield file
    except UnicodeDecodeError as error:
        raise ValueError(
            f"it is not UTF-8 text (byte 0x{error.object[error.start]:02x}); save it as 'CSV UTF-8'"
        ) from None


def find_header(path: Path) -> Header:
    """The first row that names the most known columns, under whichever delimiter. Titles may stand above."""
    require_size(path.stat().st_size)
    with open_text(path) as file:
        head = re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", file.read(_HEAD_CHARACTERS))[:_HEAD_LINES]
    if not any(map(str.strip, head)):
        raise ValueError("it is empty")
    rows = [row for delimiter in _DELIMITERS for row in _rows(path, head, delimiter)]
    header = max(rows, key=_known_columns)
    if _known_columns(header) < 2:
        raise ValueError(
            "it has no header. It needs a line such as 'state,action,next_state,probability,reward' "
            "for a model or 'state,action,reward,next_state,terminated' for a log, "
            f"with commas, semicolons or tabs, but starts with {head[0].strip()!r:.100}"
        )
    for row in rows:
        above = row.delimiter == header.delimiter and row.line < header.line
        if above and _looks_like_data(row.titles, _known_columns(header)):
            raise ValueError(
                f"line {row.line} looks like data, but the header is on line {header.line}; move it up"
            )
    return header


def _rows(path: Path, lines: list[str], delimiter: str) -> Iterator[Header]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    for cells in reader:
        yield Header(path, delimiter, reader.line_num, tuple(cell.strip() for cell in cells))


def _known_columns(row: Header) -> int:
    return len({_COLUMN[name] for name in map(simplified, row.titles) if name in _COLUMN})


def _looks_like_data(cells: tuple[str, ...], columns: int) -> bool:
    return sum(map(bool, cells)) >= columns and any(re.fullmatch(r"-?[\d.,/]+", cell) for cell in cells)
