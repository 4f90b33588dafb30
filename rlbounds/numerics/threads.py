"""Serial kernels that release the GIL, spread over threads.

numba's own ``parallel=True`` kills the process when it is called from several threads or after a fork.
"""

import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

Result = TypeVar("Result")

WORK_PER_THREAD = 100_000
"""Multiply-adds below which waking another thread costs more than it saves."""


def cores() -> int:
    """How many threads the caller may use. A task of Dask has one, since the cluster fills the machine."""
    if distributed := sys.modules.get("distributed"):
        with suppress(ValueError):  # not in a task
            distributed.get_worker()
            return 1
    return _cores_of_process()


@cache
def _cores_of_process() -> int:
    import joblib  # counts only the cores that a container or an affinity mask allows

    return int(min(joblib.cpu_count(), thread_limit()))


def thread_limit() -> int:
    """Workers of joblib set this variable to their share of the machine."""
    limit = os.environ.get("NUMBA_NUM_THREADS", "")
    return int(limit) if limit.isdecimal() else 1 << 20


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(cores(), thread_name_prefix="rlbounds")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # the child inherits no threads


def spread(task: Callable[..., Result], size: int, work: float, *arguments: Any) -> list[Result]:
    """Call ``task(start, stop, *arguments)`` on consecutive parts of ``range(size)``; results in order.

    ``work`` estimates the multiply-adds of the whole job. A task must not call ``spread`` itself.
    """
    if work < 2 * WORK_PER_THREAD or size < 2:
        return [task(0, size, *arguments)]
    parts = int(min(cores(), size, work // WORK_PER_THREAD))
    edges = [size * part // parts for part in range(parts + 1)]
    others = [_pool().submit(task, edges[part], edges[part + 1], *arguments) for part in range(1, parts)]
    try:
        return [task(0, edges[1], *arguments), *(future.result() for future in others)]
    finally:
        wait(others)
