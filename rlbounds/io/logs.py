"""A log of transitions, from a table with one row for each step."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..numerics.arrays import Floats, Ints, Mask
from .files import naming
from .tables import Table, open_table, read_flags, read_labels, read_numbers
from .tables.header import named_columns, require_columns, require_known_ends, simplified
from .tables.table import COUNTED_ROW

COLUMNS = ("state", "action", "reward", "next_state")
_CHANGES_THE_MEANING = re.compile(r"(count|frequency|weight|discount|discountfactor|gamma|cost|penalty)s?")


@dataclass(frozen=True, eq=False, repr=False)
class Transitions:
    """Logged steps. ``state``, ``action`` and ``next_state`` are positions among the labels."""

    states: Sequence[Any]
    actions: Sequence[Any]
    state: Ints
    action: Ints
    reward: Floats
    next_state: Ints
    terminated: Mask
    """The return ends with this step's reward."""
    truncated: Mask
    """The recording stopped, but the return goes on."""
    locate: Callable[[int], str] = COUNTED_ROW.format
    """Where a user finds a row, such as "log.csv: line 7"."""

    def __len__(self) -> int:
        return len(self.state)

    def __repr__(self) -> str:
        return f"Transitions(rows={len(self)}, states={len(self.states)}, actions={len(self.actions)})"

    def to_frame(self) -> pd.DataFrame:
        """The rows, with labels."""
        states, actions = label_index(self.states), label_index(self.actions)
        return pd.DataFrame(
            {
                "state": states[self.state],
                "action": actions[self.action],
                "reward": self.reward,
                "next_state": states[self.next_state],
                "terminated": self.terminated,
                "truncated": self.truncated,
            }
        )


def label_index(labels: Sequence[Any], name: str | None = None) -> "pd.Index[Any]":
    """Labels as they are: tuples make no MultiIndex, and 1 beside 1.5 stays whole."""
    mixed = len(set(map(type, labels))) > 1
    return pd.Index(list(labels), dtype=object if mixed else None, name=name, tupleize_cols=False)


def load_transitions(
    source: str | os.PathLike[str] | pd.DataFrame, *, continuing: bool = False
) -> Transitions:
    """Read a log from CSV, Parquet or a DataFrame.

    The columns are ``state, action, reward, next_state``, and optionally ``terminated``, which ends the
    return, and ``truncated``, which does not. Other columns are ignored, but without ``terminated`` one of
    them may mark the ends, so the log is refused unless ``continuing`` declares that no row ends the return.

    >>> load_transitions(pd.DataFrame({"state": ["a"], "action": [0], "reward": [1], "next_state": ["b"]}))
    Transitions(rows=1, states=2, actions=1)
    """
    if isinstance(source, pd.DataFrame):
        return _read(source, "", continuing)
    if not isinstance(source, str | os.PathLike):
        raise ValueError(f"a log is a file's name or a DataFrame, not {type(source).__name__}")
    file = Path(source)
    with naming(file):
        if file.suffix.lower() == ".npz":
            raise ValueError(
                "logs are not read from .npz files. For a model, use rb.load or `rlbounds check`."
            )
        return _read(file, f"{file}: ", continuing)


def _read(source: Path | pd.DataFrame, prefix: str, continuing: bool) -> Transitions:
    titles, read = open_table(source)
    _require_log_columns(titles)
    if not continuing:
        require_known_ends(titles, "use rb.load_transitions(..., continuing=True), or --continuing")
    table = read()
    reward = read_numbers(table, ["reward"])[0].astype(np.float64)
    states, (state, next_state) = _labels(table, "state", "next_state")
    actions, (action,) = _labels(table, "action")
    terminated, truncated = read_flags(table, "terminated"), read_flags(table, "truncated")
    if continuing and terminated.any():
        raise table.error("terminated", int(terminated.argmax()), "but the log is declared continuing")
    columns = (state, action, reward, next_state, terminated, truncated)
    locate = table.locate  # the table's own text need not stay in memory
    return Transitions(states, actions, *columns, locate=lambda row: prefix + locate(row))


def _labels(table: Table, *names: str) -> tuple[Sequence[Any], list[Ints]]:
    labels, columns = read_labels(*(table.columns[name] for name in names))
    originals = {text: label for name in names for text, label in table.originals.get(name, {}).items()}
    return tuple(originals.get(str(label), label) for label in labels) if originals else labels, columns


def _require_log_columns(titles: Sequence[str]) -> None:
    found = named_columns(titles)
    if "probability" in found:
        raise ValueError(
            f"the column {titles[found['probability']]!r} makes it a model, which rb.load and "
            "`rlbounds check` read. If it is a log with the behaviour's probabilities, remove that column: "
            "they are not needed."
        )
    require_columns(titles, COLUMNS)
    for title in titles:
        if _CHANGES_THE_MEANING.fullmatch(simplified(title)):
            raise ValueError(
                f"the column {title!r} changes what the rows mean; in a log each row is one step, with its "
                "whole reward. Work it into the rows, or remove it."
            )
