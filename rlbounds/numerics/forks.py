"""Independent tasks in forked processes, which start with all that this one has imported and solved.

Only a command forks. A user's process may have threads, whose locks a fork would keep for ever.
"""

import atexit
import gc
import multiprocessing
import os
import pickle
import signal
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from importlib import import_module
from pkgutil import resolve_name
from threading import Thread
from typing import IO, Any, TypeVar

from .threads import thread_limit

Result = TypeVar("Result")

_MOST_FORKS = 3  # each holds its own work, and more would only wait for the longest task
_MOST_TASKS = 256  # a byte numbers each
_allowed = ContextVar("allowed", default=False)
_prepared: dict[str, Any] = {}


@contextmanager
def forking() -> Iterator[None]:
    """Allow forks. Windows has none, and the system libraries of macOS do not survive one."""
    token = _allowed.set(sys.platform == "linux")
    try:
        yield
    finally:
        _allowed.reset(token)


def may_fork() -> bool:
    return _allowed.get() and _spare_cores() > 0


def _spare_cores() -> int:
    """``threads.cores`` also reads a container's quota, but has to import joblib first."""
    return min(len(os.sched_getaffinity(0)), thread_limit()) - 1


def in_background(task: Callable[[], Any]) -> Any:
    """The process that runs it, or None if there is no core to spare. Its failure is silent."""
    if not may_fork():
        return None

    def quietly() -> None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        Thread(target=_end_with_parent, daemon=True).start()
        with suppress(Exception):
            task()

    gc.freeze()  # a collection would copy every page that holds an object
    process = multiprocessing.get_context("fork").Process(target=quietly)
    with suppress(OSError):  # no memory, or too many processes
        process.start()
        atexit.register(process.kill)
        return process
    return None


def _end_with_parent() -> None:
    """A parent that is killed cleans up nothing, and its forks would hold its output open."""
    multiprocessing.parent_process().join()  # type: ignore[union-attr]
    os._exit(1)


@contextmanager
def side_by_side(
    tasks: Sequence[Callable[[], Result]], shared: Iterable[Any] = ()
) -> Iterator[Callable[[], list[Result]]]:
    """Forks begin the tasks at once. The function that this yields joins in, and gives all the results.

    Only its result comes back from a fork, as a copy in which each of ``shared`` is the original. What a fork
    does not deliver is done again here, so that is where an error is raised.
    """
    originals, results = {id(each): each for each in shared}, dict[int, Result]()

    class Pickler(pickle.Pickler):
        def persistent_id(self, value: Any) -> int | None:
            return id(value) if id(value) in originals else None

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, key: int) -> Any:
            return originals[key]

    def take_tasks() -> dict[int, Result]:
        while taken := tickets.read(1):
            results[taken[0]] = tasks[taken[0]]()
        return results

    def deliver() -> None:
        Pickler(file).dump(take_tasks())
        file.flush()

    def finish() -> list[Result]:
        take_tasks()
        for process, file in forks:
            process.join()
            file.seek(0)
            with suppress(EOFError, pickle.UnpicklingError):
                results.update(Unpickler(file).load())
        return [results[k] if k in results else task() for k, task in enumerate(tasks)]

    reading, writing = os.pipe()
    os.write(writing, bytes(range(min(len(tasks), _MOST_TASKS))))
    os.close(writing)
    with os.fdopen(reading, "rb", buffering=0) as tickets, ExitStack() as cleanup:
        forks: list[tuple[Any, IO[bytes]]] = []
        for _ in range(min(_spare_cores(), len(tasks), _MOST_FORKS) if may_fork() else 0):
            with suppress(OSError):  # no folder is writable
                file = cleanup.enter_context(tempfile.TemporaryFile())
                if process := in_background(deliver):
                    cleanup.callback(process.kill)
                    forks.append((process, file))
        yield finish


@contextmanager
def prepared(module: str) -> Iterator[None]:
    """Have a fork import a module while this process does other things, and wait there to be ``called``."""

    def serve() -> None:
        tempfile.tempdir = scratch  # a fork runs no exit handler, so it would leave its files behind
        import_module(module)
        function, arguments = theirs.recv()
        theirs.send(resolve_name(function)(*arguments))

    with ExitStack() as cleanup:
        with suppress(OSError):  # no folder is writable
            scratch = cleanup.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
            ours, theirs = map(cleanup.enter_context, multiprocessing.Pipe())
            if process := in_background(serve):
                cleanup.callback(process.kill)
                _prepared[module] = ours
                cleanup.callback(_prepared.pop, module, None)
            theirs.close()
        yield


@contextmanager
def called(function: str, *arguments: Any) -> Iterator[Callable[[], Any]]:
    """Begin "module:function" where it was prepared, if anywhere. What this yields gives the result."""

    def finish() -> Any:
        with suppress(EOFError, OSError):
            if fork:
                return fork.recv()
        return resolve_name(function)(*arguments)

    with _prepared.pop(function.partition(":")[0], nullcontext()) as fork:
        with suppress(OSError):
            if fork:
                fork.send((function, arguments))
        yield finish
