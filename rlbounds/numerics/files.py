"""Writing files safely: an interruption leaves the old one whole, and a spreadsheet runs no cell."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

FORMULA_START = r"[=+\-@\t\r]"
"""A spreadsheet runs a cell that starts with one of these."""


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path with the same name, which replaces ``path`` once the block succeeds."""
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=target.parent, prefix=".rlbounds-") as folder:
        scratch = Path(folder, target.name)
        yield scratch
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)


def inert(cells: "pd.Series[Any]") -> "pd.Series[str]":
    """The cells as text, with an apostrophe before any that a spreadsheet would run."""
    text = cells.astype("string")
    negative_number = text.str.fullmatch(r"-\d+([./]\d+)?", na=False)
    runs = text.str.match(f"'*{FORMULA_START}", na=False) & ~negative_number
    # A writer quotes only the line ending that it uses, and a bare carriage return starts a row too.
    return text.mask(runs, "'" + text).str.replace(r"\r\n?", "\n", regex=True)


def write_csv(frame: "pd.DataFrame", path: str | os.PathLike[str], float_format: str | None = None) -> None:
    """Write a table whose text is ``inert``."""
    safe = frame.copy(deep=False)
    for name in frame.select_dtypes(exclude=["number", "bool"]).columns:
        safe[name] = inert(frame[name])
    with replacing(path) as scratch:
        safe.to_csv(scratch, index=False, float_format=float_format, lineterminator="\n")
