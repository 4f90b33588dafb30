"""The one decorator that compiles hot loops."""

import hashlib
import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, overload

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.types import unliteral
from numba.extending import is_jitted

Kernel = Callable[..., Any]

WORK_PER_CALL = 20_000_000
"""Multiply-adds after which a kernel should return, because Ctrl-C is only seen between calls."""

# Sums may be reordered, which every error bound here allows for. NaN and infinity keep their meaning.
_REORDERED_SUMS = {"reassoc", "contract", "nsz"}


def _sources(function: Any, seen: set[Any]) -> str:
    """The text of a kernel, of the kernels that it calls, and of the constants that they read."""
    seen.add(function)
    parts = [inspect.getsource(function)]
    for name in function.__code__.co_names:
        used = function.__globals__.get(name)
        if is_jitted(used) and used.py_func not in seen:
            parts.append(_sources(used.py_func, seen))
        elif isinstance(used, int | float):
            parts.append(repr(used))
    return "\n".join(parts)


class _CalleeAwareCache(FunctionCache):  # type: ignore[misc]
    """numba's own key misses a change to a callee in another file, and would then run stale code."""

    def _index_key(self, signature: Any, codegen: Any) -> tuple[Any, ...]:
        digest = hashlib.sha256(_sources(self._py_func, set()).encode()).hexdigest()
        return (*super()._index_key(signature, codegen), digest)


@overload
def kernel(function: Kernel, /) -> Kernel: ...
@overload
def kernel(*, reorder_sums: bool = False, inline: bool = False) -> Callable[[Kernel], Kernel]: ...
def kernel(function: Kernel | None = None, /, *, reorder_sums: bool = False, inline: bool = False) -> Any:
    """Compile a serial function that releases the GIL, and cache it on disk where that is possible.

    Call other kernels by their bare names, so that the cache sees them. Write large results into arrays that
    are passed in: Ctrl-C during a kernel that returns a tuple of arrays surfaces as a SystemError. Copy
    arrays in a loop: ``a[:] = b`` takes seconds to compile, for the sake of its error message.

    An ``inline`` kernel must neither make nor return an array. It counts no references, which numba does
    atomically for each array at each call, and which can cost more than a short loop.
    """
    if function is None:
        return partial(kernel, reorder_sums=reorder_sums, inline=inline)
    compiled = numba.njit(
        function,
        nogil=True,
        error_model="numpy",
        fastmath=_REORDERED_SUMS if reorder_sums else False,
        forceinline=inline,
        _nrt=not inline,
        no_cfunc_wrapper=True,
    )
    # numba would compile a kernel again for each constant that another kernel passes to it.
    resolve = compiled.get_call_template
    compiled.get_call_template = lambda args, kws: resolve([unliteral(arg) for arg in args], kws)
    with suppress(RuntimeError):  # no cache folder is writable
        compiled._cache = _CalleeAwareCache(function)
    return compiled


class _FirstCompilation(event.Listener):  # type: ignore[misc]
    def __init__(self, announce: Callable[[], None]) -> None:
        self._pending = [announce]

    def on_start(self, _: Any) -> None:
        if self._pending:
            self._pending.pop()()

    def on_end(self, _: Any) -> None:
        pass


def on_first_compilation(announce: Callable[[], None]) -> Any:
    """A context in which ``announce`` is called once, if a kernel has to be compiled."""
    return event.install_listener("numba:compile", _FirstCompilation(announce))
