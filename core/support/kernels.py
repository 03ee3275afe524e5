"""Decorators for functions that Numba compiles, when that begins to pay.

Importing Numba takes longer than solving a small world in plain Python, and compiling takes
seconds. So a kernel first runs as the Python that it is, where a debugger can step through it too.
If it proves to have real work, it goes on so while another process compiles it. Both ways give the
same bits. A call cannot be interrupted, so callers slice their work.
"""

import math
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property, wraps
from pathlib import Path
from subprocess import Popen
from typing import Any, TypeVar, cast

import numpy as np

from gridlab.core.support.kernel_cache import cache_lasts, discard, folder_of, holds_code
from gridlab.core.support.kernel_interpreter import arrays_in, interpret
from gridlab.core.support.kernel_process import compile_elsewhere

F = TypeVar("F", bound=Callable[..., Any])

_SECONDS_TO_LOAD = 0.15
"""Where the cache has the code, Python gets about half the time that Numba needs to start."""
_SECONDS_EACH = 0.5
"""A kernel that has run no longer than this as Python would gain nothing from being loaded."""
_SECONDS_TO_GET_READY = 1.8
"""By then its code will soon be there, so Numba had better be ready to load it."""
_MOST_BYTES = 1 << 19
"""With larger arrays than this, a single call may be real work."""
_MOST_BYTES_TO_COPY = 1 << 24
"""Python first copies the arrays, and up to here that takes a small part of a slice."""

_mode = os.environ.get("GRIDLAB_KERNELS")
_spent = 0.0
"""Seconds that kernels have run as Python; ∞ once Numba has started."""
_new_helpers: list[tuple[Callable[..., Any], Callable[..., Any]]] = []
"""Those that Numba has yet to be told of, each with the code that it is to compile."""
_decorating = threading.Lock()
_compiling = 0


def kernel(function: F) -> F:
    """A function called from Python: cached on disk, and run without the GIL.

    It cannot create arrays (pass them in). In return Numba counts no references, which would
    otherwise cost more than the arithmetic whenever a tuple of arrays is handed to a helper.
    It must not return a named tuple: Numba crashes if Ctrl-C is pending while it builds one.
    """
    return cast(F, Kernel(function))


def brief_kernel(function: F) -> F:
    """A kernel of a few microseconds, which keeps the GIL: getting it back would take longer."""
    return cast(F, Kernel(function, nogil=False))


def compiled_kernel(function: F) -> F:
    """A kernel that never runs as Python, where its last bits would differ."""
    return cast(F, Kernel(function, most_bytes=-1))


def kernel_factory(make: Callable[..., Callable[..., Any]]) -> Callable[..., "Kernel"]:
    """`make` returns a kernel's function, in which its own arguments are constants.

    Its caller keeps the calls short while it `is_interpreted`, however large the arrays.
    """

    @cache
    @wraps(make)
    def made_for(*constants: object) -> Kernel:
        function = make(*constants)
        # The linker would take two that were compiled apart, under one name, for the same.
        function.__qualname__ += folder_of(function).name
        return Kernel(function, most_bytes=_MOST_BYTES_TO_COPY, recipe=(made_for, constants))

    return made_for


def helper(function: F) -> F:
    """A function that kernels call, and that is merged into them. It may be passed others."""
    _new_helpers.append((function, function))
    return function


def unsigned(number: Any) -> int:
    """Modulo 2⁶⁴. As an index, it spares compiled code a test for negatives."""
    return int(number) & 0xFFFF_FFFF_FFFF_FFFF


_new_helpers.append((unsigned, lambda number: np.uint64(number)))


def always_compile() -> None:
    """For work that is known to be long."""
    global _mode
    _mode = "compiled"


def compiling() -> bool:
    """Whether any thread is compiling, which cannot be interrupted and takes seconds."""
    return _compiling > 0


class Kernel:
    __isabstractmethod__ = False  # asked of class attributes, which must not import Numba

    def __init__(
        self,
        function: Callable[..., Any],
        nogil: bool = True,
        most_bytes: int = _MOST_BYTES,
        recipe: object = None,
    ) -> None:
        """`recipe` is how to pickle one that has no name in its module."""
        self.__wrapped__, self.__doc__ = function, function.__doc__
        self.__module__ = function.__module__
        self._nogil, self._recipe = nogil, recipe or function.__qualname__
        self._most_bytes = most_bytes
        self._dispatcher: Any = None
        self._seconds = 0.0
        self._compiler: Popen[bytes] | None = None

    def __reduce__(self) -> Any:
        return self._recipe

    def __getattr__(self, name: str) -> Any:
        """It stands in for its dispatcher when Numba inspects it."""
        return getattr(self._dispatcher or self._decorate(), name)

    def __call__(self, *args: object) -> Any:
        if self.is_interpreted():
            if _mode == "python":
                return interpret(self.__wrapped__, args)
            if sum(array.nbytes for array in arrays_in(args)) <= self._most_bytes:
                # Python raises where a machine would give ∞, and another process may not start.
                with suppress(Exception):
                    return self._interpret(args)
        return self._run_compiled(args)

    def is_interpreted(self) -> bool:
        """Whether a small call would now run as Python, some hundreds of times more slowly."""
        if self._dispatcher or _mode == "compiled" or self._most_bytes < 0:
            return False
        if self._compiler:
            return self._compiler.poll() is None
        return _mode == "python" or _spent < _SECONDS_TO_LOAD or not holds_code(self._folder)

    @cached_property
    def _folder(self) -> Path:
        return folder_of(self.__wrapped__)

    def _interpret(self, args: tuple[object, ...]) -> object:
        global _spent
        if self._seconds > _SECONDS_EACH and not self._compiler:
            if not cache_lasts():
                return self._run_compiled(args)
            self._compiler = compile_elsewhere(self, args)
        if self._compiler and self._seconds > _SECONDS_TO_GET_READY:
            _start_numba()
        began = time.thread_time()
        result = interpret(self.__wrapped__, args)
        took = time.thread_time() - began
        _spent, self._seconds = _spent + took, self._seconds + took
        return result

    def _run_compiled(self, args: tuple[object, ...], retries: int = 2) -> object:
        try:
            return (self._dispatcher or self._decorate())(*args)
        except Exception as error:
            # The kernel's own errors have no frames. A damaged cache can raise anything, and a full
            # disk raises when the code is ready to run.
            if not retries or not (error.__traceback__ and error.__traceback__.tb_next):
                raise
        discard(self._folder)
        return self._run_compiled(args, retries - 1)

    def _decorate(self) -> Any:
        import numba.extending

        global _spent
        _spent = math.inf
        options = {"_nrt": False, "no_cfunc_wrapper": True, "error_model": "numpy"}
        merged = {**options, "forceinline": True}
        with _decorating:
            _prepare_compiler()
            while _new_helpers:
                function, code = _new_helpers.pop()
                numba.extending.overload(function, merged, strict=False)(_returning(code))
            if self._dispatcher is None:
                # Numba reads this while decorating; other libraries keep their own.
                theirs = numba.config.CACHE_LOCATOR_CLASSES
                numba.config.CACHE_LOCATOR_CLASSES = f"{__package__}.kernel_locator.Locator"
                try:
                    compiler = numba.njit(cache=True, nogil=self._nogil, **options)
                    self._dispatcher = compiler(self.__wrapped__)
                finally:
                    numba.config.CACHE_LOCATOR_CLASSES = theirs
        return self._dispatcher


@cache
def _start_numba() -> None:
    import numba

    numba.njit(lambda: None)()


@cache
def _prepare_compiler() -> None:
    import llvmlite.binding
    from numba.core import event

    def unroll(compiled: event.Event, allowed: str) -> None:
        # A helper is optimised before it is merged. Its loops must wait to be unrolled until their
        # lengths are known, which also takes less time. Other people's code is unrolled as usual.
        module = compiled.data["dispatcher"].py_func.__module__
        if not _compiling and (module or "").startswith("gridlab."):
            llvmlite.binding.set_option("gridlab", f"--unroll-runtime={allowed}")

    class Watcher(event.Listener):  # type: ignore[misc]
        # Numba holds its compiler lock around both.
        def on_start(self, compiled: event.Event) -> None:
            global _compiling
            unroll(compiled, "false")
            _compiling += 1

        def on_end(self, compiled: event.Event) -> None:
            global _compiling
            _compiling = max(_compiling - 1, 0)  # one may have begun before anything was watching
            unroll(compiled, "true")

    event.register("numba:compile", Watcher())


def _returning(code: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *args, **keywords: code
