"""The one decorator that compiles hot loops."""

import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from hashlib import sha256
from mmap import mmap
from types import CodeType
from typing import Any, overload

import numba
import numpy as np
from numba.core import event
from numba.core.caching import FunctionCache, IndexDataCacheFile, NullCache
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys
from numba.core.types import BaseTuple, Dispatcher, unliteral
from numba.extending import is_jitted

Kernel = Callable[..., Any]

WORK_PER_CALL = 20_000_000
"""Multiply-adds after which a kernel should return, because Ctrl-C is only seen between calls."""

# Sums may be reordered, which every error bound here allows for. NaN and infinity keep their meaning.
_REORDERED_SUMS = {"reassoc", "contract", "nsz"}


def _described(value: Any, seen: set[Any]) -> Any:
    """All that decides the machine code. It is read from memory, since a file may change after its import."""
    if is_jitted(value):
        function = value.py_func
        if function in seen:
            return function.__module__, function.__qualname__
        seen.add(function)
        options = [sorted(v) if isinstance(v, set) else v for _, v in sorted(value.targetoptions.items())]
        used = tuple(function.__globals__.get(name) for name in function.__code__.co_names)
        return options, _described((function.__code__, function.__defaults__, used), seen)
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, value.co_varnames, _described(value.co_consts, seen)
    if isinstance(value, tuple | BaseTuple):  # fields are compiled to positions, and numba keys on the class
        return getattr(value, "fields", None), [_described(part, seen) for part in value]
    return getattr(value, "_fields", None), repr(value)


class _CheckedFiles(IndexDataCacheFile):  # type: ignore[misc]
    """numba writes the index first, so it may point to older code. The data carry their key and a hash."""

    def save(self, key: Any, data: Any) -> None:
        entry = self._dump((key, data))
        super().save(key, (entry, sha256(entry).digest()))

    def load(self, key: Any) -> Any:
        if (saved := super().load(key)) is None:
            return None
        entry, checksum = saved
        if sha256(entry).digest() != checksum:
            return None
        saved_key, data = pickle.loads(entry)
        return data if saved_key == key else None

    def _load_index(self) -> Any:
        with suppress(Exception):
            return super()._load_index()
        return {}  # so that saving replaces a broken index


class _SafeCache(FunctionCache):  # type: ignore[misc]
    """numba's cache raises if it cannot read or write, and misses a change to a callee in another file."""

    has_grown = False

    def __init__(self, compiled: Any) -> None:
        super().__init__(compiled.py_func)
        self._compiled = compiled
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(Exception):  # a damaged pickle can raise anything
            rtsys.initialize(context)  # numba would first import the whole compiler, for a fifth of a second
            return self._load_overload(signature, context)
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, result)
            _SafeCache.has_grown = True

    def _index_key(self, signature: Any, codegen: Any) -> tuple[Any, ...]:
        described = _described((self._compiled, tuple(signature), numba.__version__, np.__version__), set())
        return (*super()._index_key(signature, codegen), sha256(repr(described).encode()).hexdigest())


class _Kernel(CPUDispatcher):  # type: ignore[misc]
    def __init__(self, function: Kernel, **options: Any) -> None:
        super().__init__(function, targetoptions=options)

    def compile(self, signature: Any) -> Any:
        if isinstance(self._cache, NullCache):  # only now, as most kernels of a module are never called
            with suppress(RuntimeError, OSError):  # no cache folder is writable
                self._cache: Any = _SafeCache(self)
        return super().compile(signature)

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        """numba would compile a kernel again for each constant that another kernel passes to it."""
        return super().get_call_template([unliteral(argument) for argument in arguments], keywords)

    @cached_property
    def _callee(self) -> "_Kernel":
        return _Kernel(self.py_func, **self.targetoptions | {"no_cpython_wrapper": True})

    @property
    def _numba_type_(self) -> Any:
        """Other kernels call a twin that Python cannot, as an entry from Python is slow to compile."""
        return Dispatcher(self._callee)


@overload
def kernel(function: Kernel, /) -> Kernel: ...
@overload
def kernel(*, reorder_sums: bool = False, inline: bool = False) -> Callable[[Kernel], Kernel]: ...
def kernel(function: Kernel | None = None, /, *, reorder_sums: bool = False, inline: bool = False) -> Any:
    """Compile a serial function that releases the GIL, and cache it on disk where that is possible.

    Use other kernels and constants by their bare names, so that the cache sees them. Write large results into
    arrays that are passed in: Ctrl-C during a kernel that returns a tuple of arrays surfaces as a
    SystemError. Copy arrays in a loop: ``a[:] = b`` takes seconds to compile, for the sake of its error text.

    An ``inline`` kernel must neither make nor return an array. It counts no references, which numba does
    atomically for each array at each call, and which can cost more than a short loop.
    """
    if function is None:
        return partial(kernel, reorder_sums=reorder_sums, inline=inline)
    return _Kernel(
        function,
        nopython=True,
        nogil=True,
        error_model="numpy",
        fastmath=_REORDERED_SUMS if reorder_sums else False,
        forceinline=inline,
        _nrt=not inline,
        no_cfunc_wrapper=True,
    )


def is_first_run() -> bool:
    """Whether this process has had to compile a kernel, and could save it for other processes."""
    return _SafeCache.has_grown


class _FirstCompilation(event.Listener):  # type: ignore[misc]
    def __init__(self, announce: Callable[[], None]) -> None:
        self._announce, self._announced = announce, mmap(-1, 1)  # which forks share

    def on_start(self, _: Any) -> None:
        if not self._announced[0]:
            self._announced[0] = 1
            self._announce()

    def on_end(self, _: Any) -> None:
        pass


def on_first_compilation(announce: Callable[[], None]) -> Any:
    """A context in which ``announce`` is called once, if a kernel has to be compiled."""
    return event.install_listener("numba:compile", _FirstCompilation(announce))
