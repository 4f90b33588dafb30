"""The file from which an interrupted sweep resumes.

Version 2 is ASCII text. Each line is a CRC-32 in eight hex digits, a space, and the JSON that it covers. The
first line says which sweep this is, and is written atomically. Each further line is one block, appended in
order. Reading stops at the first damaged line, and the trials from there on are run again. A column of curves
is a list of lists.

Version 1 lacks the trial's fingerprint in the first line, and gains it when a block is next appended.
"""

import hashlib
import json
import os
import zlib
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from pickle import PicklingError
from types import FunctionType
from typing import Any

import numpy as np

from ..numerics.arrays import Seed
from ..numerics.files import replacing
from .blocks import Block, Finished, Trial, as_column
from .fingerprint import fingerprint
from .grid import Settings
from .seeds import root_seed

FORMAT = "rlbounds sweep checkpoint"
VERSION = 2
_LONGEST_HEADER = 1 << 24


class Checkpoint:
    """Opens or creates the file. With ``rng=None`` an existing file supplies the seed."""

    def __init__(
        self, path: str | os.PathLike[str], trial: Trial, points: list[Settings], trials: int, rng: Seed
    ) -> None:
        self.path, self.trials, self.rows = Path(path), trials, 0
        self.saved: list[Finished] = []
        self._digests = partial(fingerprint, trial=trial, settings=points)
        self._fingerprint, self._stamped = self._digests(), False
        grid = hashlib.sha256(json.dumps(_described(points)).encode()).hexdigest()
        header = {"format": FORMAT, "version": VERSION, "rng": root_seed(rng), "trials": trials, "grid": grid}
        self._created = not self.path.exists()
        if self._created or (self.path.is_file() and not self.path.stat().st_size):
            with replacing(self.path) as scratch:
                scratch.write_bytes(_line(header | {"trial": []}))
        with self.path.open("rb") as file:
            self._header = _record(file.readline(_LONGEST_HEADER))
            self._require_same(self._header, header, any_seed=rng is None)
            self.root, self._sound_bytes = self._header["rng"], file.tell()
            for line in file:
                finished = _block(_record(line))
                if finished is None or finished.block[:2] != divmod(self.rows, trials):
                    break
                self.saved.append(finished)
                self._sound_bytes += len(line)
                self.rows += finished.block.stop - finished.block.start
        recorded = set(self._header.get("trial", ()))
        # Neither is true if the file does not cover all that the trial reads.
        self.edited, self.unedited = not recorded <= self._fingerprint, recorded == self._fingerprint

    def stamp(self) -> None:
        """Record the trial, once it has run: what it changes itself, such as a cache, is left out."""
        steady = sorted(self._fingerprint & self._digests())
        header, self._stamped = self._header | {"version": VERSION, "trial": steady}, True
        if header != self._header:
            blocks = self.path.read_bytes()[: self._sound_bytes].partition(b"\n")[2]
            with replacing(self.path) as scratch:
                self._sound_bytes = scratch.write_bytes(_line(header) + blocks)

    def append(self, finished: Finished) -> None:
        if not self._stamped:
            self.stamp()
        columns = {name: column.tolist() for name, column in finished.columns.items()}
        with self.path.open("r+b") as file:
            file.seek(self._sound_bytes)
            file.truncate()
            self._sound_bytes += file.write(_line({"block": finished.block, "columns": columns}))

    def abandon(self) -> None:
        """Remove a new file that holds no trial, which would only refuse the corrected call."""
        if self._created and not self._stamped:
            self.path.unlink()

    def refusal(self, why: str) -> ValueError:
        return ValueError(
            f"{self.path} {why}. It is unchanged; name another file, or delete it to start again."
        )

    def _require_same(self, found: dict[str, Any], wanted: dict[str, Any], *, any_seed: bool) -> None:
        if found.get("format") != FORMAT:
            raise self.refusal("is not a sweep's checkpoint")
        if (version := found.get("version")) not in (1, VERSION):
            raise self.refusal(f"has format version {version}, and this release reads up to {VERSION}")
        if found.get("grid") != wanted["grid"]:
            raise self.refusal("was made with another grid")
        for name in ("trials",) if any_seed else ("trials", "rng"):
            if found.get(name) != wanted[name]:
                raise self.refusal(f"was made with {name}={found.get(name)}, not {wanted[name]}")


def _line(record: dict[str, Any]) -> bytes:
    text = json.dumps(record, separators=(",", ":")).encode()
    return b"%08x %s\n" % (zlib.crc32(text), text)


def _record(line: bytes) -> dict[str, Any]:
    """Empty if the line is damaged."""
    text = line[9:-1]
    if line != b"%08x %s\n" % (zlib.crc32(text), text) or not text.startswith(b"{"):
        return {}
    return dict(json.loads(text))


def _block(record: dict[str, Any]) -> Finished | None:
    if record.keys() != {"block", "columns"}:
        return None
    columns = {name: as_column(name, values) for name, values in record["columns"].items()}
    return Finished(Block(*record["block"]), columns)


def _described(value: Any) -> Any:
    """Plain data that is the same in every process, and differs when a setting does."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list | tuple):
        return [_described(item) for item in value]
    if isinstance(value, Mapping):
        return {repr(key): _described(value[key]) for key in sorted(value, key=repr)}
    if isinstance(value, FunctionType):
        held = [cell.cell_contents for cell in value.__closure__ or ()]
        held += [*value.__code__.co_consts, *(value.__defaults__ or ())]
        plain = [item for item in held if isinstance(item, str | int | float)]
        return [value.__qualname__, value.__code__.co_code.hex(), value.__code__.co_names, plain]
    import joblib

    try:
        return joblib.hash(value)
    except (PicklingError, TypeError) as error:
        raise ValueError(
            f"a checkpoint cannot identify a setting of type {type(value).__name__}; "
            "put a name in the grid, and look the object up inside the trial"
        ) from error
