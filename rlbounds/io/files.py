"""Loading and saving models, in the format that a file's name gives."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..mdp import MDP
from ..mdp.requirements import require_mdp


def load(
    path: str | os.PathLike[str],
    *,
    gamma: Any = None,
    terminal: Iterable[Any] | None = None,
    initial: Any = None,
) -> MDP:
    """Read a model from ``.npz``, or from a CSV or Parquet table with one row for each outcome.

    A table has the columns ``state, action, next_state, probability, reward``, or ``idstatefrom, idaction,
    idstateto, probability, reward``, and needs ``gamma``. ``terminal`` lists states that are worth 0, and
    ``initial`` is a start state or a distribution. An ``.npz`` file holds all three: ``gamma`` and
    ``initial`` then replace its own, and ``terminal`` adds to them.
    """
    if not isinstance(path, str | os.PathLike):
        raise ValueError(
            f"rb.load takes a file's name, not {type(path).__name__}. "
            "For a DataFrame of logged steps, use rb.load_transitions."
        )
    file = Path(path)
    with naming(file):
        if file.suffix.lower() == ".npz":
            from .npz import read_npz

            return read_npz(file, gamma, terminal, initial)
        from .model_tables import read_model

        return read_model(file, gamma, terminal, initial)


def save(mdp: MDP, path: str | os.PathLike[str]) -> None:
    """Write a model to ``.npz``, which keeps all of it, or its outcomes to ``.csv``.

    An interrupted write leaves the old file whole.
    """
    require_mdp(mdp)
    file = Path(path)
    with naming(file):
        if file.suffix.lower() == ".csv":
            from .csv_writing import write_csv

            write_csv(mdp, file)
        elif file.suffix.lower() == ".npz":
            from .npz import write_npz

            write_npz(mdp, file)
        else:
            raise ValueError("the name must end in .csv or .npz")


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's name before each complaint about it."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
