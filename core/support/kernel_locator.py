"""Tells Numba which folder holds a kernel. Importing this imports Numba."""

from collections.abc import Callable
from typing import Any, Self

from numba.core.caching import UserProvidedCacheLocator

from gridlab.core.support.kernel_cache import folder_of, mark_used


class Locator(UserProvidedCacheLocator):  # type: ignore[misc]
    @classmethod
    def from_function(cls, py_func: Callable[..., Any], py_file: str) -> Self:
        locator = cls(py_func, py_file)
        locator.folder = folder_of(py_func)
        mark_used(locator.folder)
        return locator

    def get_cache_path(self) -> str:
        return str(self.folder)
