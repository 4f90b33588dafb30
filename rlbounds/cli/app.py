"""The commands. They import NumPy and the rest as they run, where a failure gets its exit code."""

import atexit
import gc
import os
import sys
from contextlib import nullcontext, suppress

import typer

from ..numerics.forks import forking, prepared
from .auditing import audit
from .calculators import bound, list_names
from .certifying import certify
from .checking import check
from .evaluating import evaluate, improve
from .exits import Commands, with_plain_errors
from .solving import solve

app = typer.Typer(
    cls=Commands,
    help="Is a reinforcement-learning bound true, how tight is it, and why?",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


for name, command in {
    "check": check,
    "audit": audit,
    "solve": solve,
    "certify": certify,
    "evaluate": evaluate,
    "improve": improve,
    "bound": bound,
    "list": list_names,
}.items():
    app.command(name)(with_plain_errors(command))  # type: ignore[arg-type]


def main() -> None:
    # The libraries' objects live to the end, and searching them for cycles is a quarter of a run.
    gc.set_threshold(1_000_000)
    codes: list[int] = []
    atexit.register(_leave, codes)
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")  # or its idle threads spin on the forks' cores
    # Until the model is solved another core is idle, and Matplotlib can load there.
    with forking(), prepared("rlbounds.report.figures") if sys.argv[1:2] == ["check"] else nullcontext():
        try:
            app(prog_name="rlbounds")
        except SystemExit as stop:
            codes.append(int(stop.code or 0))
            raise


def _leave(codes: list[int]) -> None:
    """The libraries' exit handlers have run by now, so there is no need to free each of their objects."""
    with suppress(OSError, IndexError):
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
        os._exit(codes[0])
