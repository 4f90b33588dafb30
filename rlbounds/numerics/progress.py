"""A progress bar on standard error, drawn only on a terminal or in a notebook that has ipywidgets."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

from rich.console import Console
from rich.progress import Progress


class _Bar(Progress):
    poll: Callable[[], dict[str, Any]]

    def get_renderable(self) -> Any:
        for task in self.task_ids:
            self.update(task, **self.poll())
        return super().get_renderable()


@contextmanager
def progress_bar(
    description: str, total: float, *, show: bool = True, poll: Callable[[], dict[str, Any]] = dict
) -> Iterator[Callable[..., Any]]:
    """Yield ``update(advance=…, description=…)``. ``poll`` gives such changes before each drawing."""
    console = Console(stderr=True)
    hidden = not (show and (console.is_terminal or (console.is_jupyter and find_spec("ipywidgets"))))
    with _Bar(console=console, transient=True, disable=hidden, redirect_stdout=False) as bar:
        bar.poll = poll
        task = bar.add_task(description, total=total)
        yield lambda **changes: bar.update(task, **changes)
