"""A progress bar on standard error, drawn only on a terminal or in a notebook that has ipywidgets."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

from rich.console import Console
from rich.progress import Progress


@contextmanager
def progress_bar(description: str, total: float, *, show: bool = True) -> Iterator[Callable[..., Any]]:
    """Yield ``update(advance=…, description=…)``."""
    console = Console(stderr=True)
    hidden = not (show and (console.is_terminal or (console.is_jupyter and find_spec("ipywidgets"))))
    with Progress(console=console, transient=True, disable=hidden, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=total)
        yield lambda **changes: bar.update(task, **changes)
