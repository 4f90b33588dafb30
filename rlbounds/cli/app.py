"""The commands, and their exit codes: 0, 1 when a bound is violated, 2 on bad input."""

import atexit
import gc
from collections.abc import Callable
from functools import wraps
from typing import Any

import typer

from .calculators import bound, list_names
from .certifying import certify
from .checking import check
from .solving import solve

app = typer.Typer(
    help="Is a reinforcement-learning bound true, how tight is it, and why?",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _with_plain_errors(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def guarded(**options: Any) -> None:
        try:
            command(**options)
        except (ValueError, OSError, MemoryError) as error:
            typer.echo(f"Error: {error or type(error).__name__}", err=True)
            raise typer.Exit(2) from None

    return guarded


for name, command in {
    "check": check,
    "solve": solve,
    "certify": certify,
    "bound": bound,
    "list": list_names,
}.items():
    app.command(name)(_with_plain_errors(command))  # type: ignore[arg-type]


def main() -> None:
    # The libraries' objects live to the end, and searching them for cycles is a quarter of a run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    app(prog_name="rlbounds")
