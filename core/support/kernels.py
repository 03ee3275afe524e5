"""Decorators for functions that Numba compiles, when that begins to pay.

Importing Numba takes longer than solving a small world in plain Python, and compiling takes
seconds. So a kernel first runs as the Python that it is, where a debugger can step through it too.
Once that has taken too long, it is compiled. Both ways give the same bits.
"""

import math
import os
import threading
import time
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from gridlab.core.support.kernel_cache import discard, folder_of, holds_code

F = TypeVar("F", bound=Callable[..., Any])

_SECONDS_TO_LOAD, _SECONDS_TO_COMPILE = 0.15, 1.5
"""Python gets about a third of the time that it saves: that of loading, or else of compiling."""
_SECONDS_EACH = 0.1
"""After that, a kernel that only helps out briefly is still not worth compiling."""
_MOST_BYTES = 1 << 19
"""With larger arrays than this, a call is real work."""


class _Interpreter(threading.local):
    deadline: float | None = None
    """Set while this thread runs a kernel as Python."""


_interpreter = _Interpreter()
_decorating = threading.Lock()
_compiling = 0
_is_always_compiled = os.environ.get("GRIDLAB_KERNELS") == "compiled"
_spent = -math.inf if os.environ.get("GRIDLAB_KERNELS") == "python" else 0.0
"""Seconds that kernels have run as Python."""
_is_on_its_way: Callable[[], bool] = bool


def kernel(function: F) -> F:
    """A function called from Python: cached on disk, and run without the GIL.

    It cannot create arrays (pass them in). In return Numba counts no references, which would
    otherwise cost more than the arithmetic whenever a tuple of arrays is handed to a helper.
    It must not return a named tuple: Numba crashes if Ctrl-C is pending while it builds one.
    """
    return cast(F, _Kernel(function, cache=True, nogil=True))


def brief_kernel(function: F) -> F:
    """A kernel of a few microseconds, which keeps the GIL: getting it back would take longer."""
    return cast(F, _Kernel(function, cache=True))


def helper(function: F) -> F:
    """A small function that kernels call, and that is merged into them."""
    return cast(F, _Helper(function, forceinline=True, no_cpython_wrapper=True))


def template(function: F) -> F:
    """A shared loop that takes helpers as arguments.

    Numba cannot cache a call that passes a function, so the loop is pasted into each kernel that
    uses it. That is slow to compile: prefer `helper` wherever no function is passed.
    """
    return cast(F, _Helper(function, inline="always"))


def always_compile() -> None:
    """For work that is known to be long, or whose last bits would differ in Python."""
    global _is_always_compiled
    _is_always_compiled = True


def compiled_elsewhere(is_at_work: Callable[[], bool]) -> None:
    """While another process fills the cache, short calls run as Python rather than wait."""
    global _is_on_its_way
    _is_on_its_way = is_at_work


def compiling() -> bool:
    """Whether any thread is compiling, which cannot be interrupted and takes seconds."""
    return _compiling > 0


@cache
def _watch_compiler() -> None:
    from numba.core import event

    class Watcher(event.Listener):  # type: ignore[misc]
        # Numba holds its compiler lock around both.
        def on_start(self, _: object) -> None:
            global _compiling
            _compiling += 1

        def on_end(self, _: object) -> None:
            global _compiling
            _compiling -= 1

    event.register("numba:compile", Watcher())


class _Helper:
    """Runs as Python when it is called, and stands in for a dispatcher when Numba inspects it."""

    __isabstractmethod__ = False  # asked of class attributes, which must not import Numba

    def __init__(self, function: Callable[..., Any], **options: object) -> None:
        self.__wrapped__ = function
        self.__doc__ = function.__doc__
        self._options = options
        self._dispatcher: Any = None

    def __call__(self, *args: object) -> object:
        deadline = _interpreter.deadline
        if deadline and time.perf_counter() > deadline:
            raise TimeoutError
        return self.__wrapped__(*args)

    def __getattr__(self, name: str) -> object:
        return getattr(self._dispatcher or self._decorate(), name)

    def _decorate(self) -> Any:
        import numba

        with _decorating:
            _watch_compiler()
            if self._dispatcher is None:
                # Numba reads this while decorating; other libraries keep their own.
                theirs = numba.config.CACHE_LOCATOR_CLASSES
                numba.config.CACHE_LOCATOR_CLASSES = f"{__package__}.kernel_locator.Locator"
                try:
                    self._dispatcher = numba.njit(
                        _nrt=False, no_cfunc_wrapper=True, error_model="numpy", **self._options
                    )(self.__wrapped__)
                finally:
                    numba.config.CACHE_LOCATOR_CLASSES = theirs
        return self._dispatcher


class _Kernel(_Helper):
    _own_seconds = 0.0

    def __call__(self, *args: object) -> object:
        if _interpreter.deadline:
            return super().__call__(*args)
        if self._dispatcher is None and (seconds := self._seconds_in_python()) > 0:
            arrays = list(_arrays_in(args))
            if seconds == math.inf or sum(array.nbytes for array in arrays) <= _MOST_BYTES:
                return self._interpret(args, arrays, seconds)
        return self._run_compiled(args)

    @cached_property
    def _folder(self) -> Path:
        return folder_of(self.__wrapped__)

    def _seconds_in_python(self) -> float:
        if _is_always_compiled:
            return 0.0
        if holds_code(self._folder):
            return _SECONDS_TO_LOAD - _spent
        if _is_on_its_way():
            return _SECONDS_TO_COMPILE
        return max(_SECONDS_TO_COMPILE - _spent, _SECONDS_EACH - self._own_seconds)

    def _interpret(
        self, args: tuple[object, ...], arrays: list[NDArray[Any]], seconds: float
    ) -> object:
        """If time runs out, or Python raises where a machine would give ∞, begin again compiled."""
        global _spent
        before = [(array, array.copy()) for array in arrays if array.flags.writeable]
        began = time.perf_counter()
        _interpreter.deadline = began + seconds
        try:
            with np.errstate(all="ignore"):
                return self.__wrapped__(*args)
        except (TimeoutError, ArithmeticError, ValueError):
            if seconds == math.inf:
                raise
            for array, copy in before:
                array[...] = copy
        finally:
            _interpreter.deadline, took = None, time.perf_counter() - began
            _spent, self._own_seconds = _spent + took, self._own_seconds + took
        return self._run_compiled(args)

    def _run_compiled(self, args: tuple[object, ...], retries: int = 2) -> object:
        global _spent
        _spent = math.inf
        try:
            return (self._dispatcher or self._decorate())(*args)
        except Exception as error:
            # The kernel's own errors have no frames. A damaged cache can raise anything, and a full
            # disk raises when the code is ready to run.
            if not retries or not (error.__traceback__ and error.__traceback__.tb_next):
                raise
        discard(self._folder)
        return self._run_compiled(args, retries - 1)


def _arrays_in(values: tuple[object, ...]) -> Iterator[NDArray[Any]]:
    for value in values:
        if isinstance(value, np.ndarray):
            yield value
        elif isinstance(value, tuple):
            yield from _arrays_in(value)
