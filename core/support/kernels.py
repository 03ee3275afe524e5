"""Decorators that compile functions with Numba, on first use.

Numba takes as long to import as the window takes to open, so nothing imports it until a kernel is
called. That lets one file hold both a method's description and its compiled loop.
"""

import threading
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])

_decorating = threading.Lock()
_compiling = 0


def kernel(function: F) -> F:
    """A function called from Python: cached on disk, and run without the GIL.

    It cannot create arrays (pass them in). In return Numba counts no references, which would
    otherwise cost more than the arithmetic whenever a tuple of arrays is handed to a helper.
    It must not return a named tuple: Numba crashes if Ctrl-C is pending while it builds one.
    """
    return cast(F, _Lazy(function, cache=True, nogil=True))


def helper(function: F) -> F:
    """A small function called only from compiled code, and merged into its callers."""
    return cast(F, _Lazy(function, forceinline=True, no_cpython_wrapper=True))


def template(function: F) -> F:
    """A shared loop that takes helpers as arguments.

    Numba cannot cache a call that passes a function, so the loop is pasted into each kernel that
    uses it. That is slow to compile: prefer `helper` wherever no function is passed.
    """
    return cast(F, _Lazy(function, inline="always"))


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


class _Lazy:
    """Stands in for a Numba dispatcher, both when called and when Numba inspects it."""

    __isabstractmethod__ = False  # asked of class attributes, which must not import Numba

    def __init__(self, function: Callable[..., Any], **options: object) -> None:
        self.__wrapped__ = function
        self.__doc__ = function.__doc__
        self._options = options
        self._dispatcher: Any = None

    def __call__(self, *args: object) -> object:
        return (self._dispatcher or self._decorate())(*args)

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
                if self._options.get("cache"):
                    # Before it looks in the cache, Numba would load its whole compiler and SciPy,
                    # which doubles the time of a short command. Compiling loads them anyway.
                    store = self._dispatcher._cache
                    store.load_overload = store._load_overload
        return self._dispatcher
