"""The options for reading a file, and the model that a command names."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer

import rlbounds as rb

from .options import number

MODEL_HELP = "A built-in problem (see `rlbounds list`), gym:ID, an .npz file, or a table such as a .csv file."
Terminal = Annotated[
    list[str] | None, typer.Option(metavar="STATE", help="A file's terminal state. Repeat it for several.")
]
TerminalReward = Annotated[
    str | None,
    typer.Option(metavar="once|ignore", help="Whether a terminal state whose rows pay does so, once."),
]
Columns = Annotated[
    str | None,
    typer.Option(metavar="OLD=NEW,...", help="Rename columns, or list those of a file with no header."),
]
Ignore = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME,...", help="Columns to leave unread; rest for all unknown. Repeatable."),
]

_RENAMING = r"\s*(.+?)\s*=\s*([^,=]+?)\s*(?:,|$)"


def table_options(columns: str | None, ignore: list[str] | None) -> dict[str, Any]:
    """``--columns`` and ``--ignore`` as arguments of a reader."""
    options: dict[str, Any] = {}
    if columns is not None:
        pairs = re.findall(_RENAMING, columns)
        if "=" in columns and (re.sub(_RENAMING, "", columns) or len(dict(pairs)) < len(pairs)):
            raise ValueError(
                "--columns takes OLD=NEW,OLD=NEW with each OLD once, or NAME,NAME for a file with no header; "
                f"not {columns!r}"
            )
        options["columns"] = dict(pairs) or columns.split(",")
    if ignore:
        # A comma may part two names, or belong to one.
        names = dict.fromkeys(name.strip() for text in ignore for name in (*text.split(","), text))
        options["ignore"] = "rest" if ignore == ["rest"] else list(names)
    return options


def work_file(kind: str, path: Path, reading: dict[str, Any]) -> Any:
    """A "policy" or "values": a table that goes by label, or a NumPy file that goes by position."""
    import numpy as np

    from ..io.choices import load_policy, load_values
    from ..io.files import naming

    if path.suffix.lower() != ".npy":
        return (load_policy if kind == "policy" else load_values)(path, **reading)
    with naming(path):
        return np.lib.format.open_memmap(path, mode="r")[...].copy()


def model_files(name: str) -> list[Path]:
    """The file that a MODEL argument names, if it names one."""
    return [] if name.startswith("gym:") or name in rb.problems.names() else [Path(name)]


def named_model(name: str, gamma: str | None, seed: int, **reading: Any) -> "rb.MDP":
    """``reading`` holds the arguments of ``rb.load``, which are None where their option was not given."""
    discount = None if gamma is None else number(gamma, "--gamma")
    given = {key: value for key, value in reading.items() if value is not None}
    if model_files(name):
        if not Path(name).exists():
            raise ValueError(
                f"{name!r} is not a file, gym:ID or a built-in problem ({', '.join(rb.problems.names())})"
            )
        try:
            return rb.load(name, gamma=discount, **given)
        except ValueError as error:
            message = re.sub(r'terminal_reward="(\w+)"', r"--terminal-reward \1", str(error))
            raise ValueError(message.replace("gamma must be given", "pass one, as in --gamma 0.95")) from None
    if given:
        raise ValueError(f"--{min(given).replace('_', '-')} is for models in files")
    if name in rb.problems.names():
        return rb.problems.build(name, discount, seed)
    if discount is None:
        raise ValueError(f"{name} has no discount of its own; pass one, as in --gamma 0.95")
    return rb.from_gymnasium(name.removeprefix("gym:"), gamma=discount)
