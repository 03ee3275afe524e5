"""Runs a kernel as plain Python, on Python's own numbers, which are quicker than NumPy's."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

_VIEWED = "bBhHiIlLqQd"
"""The types whose arithmetic is Python's too. It would widen a float32, and make ~True −2."""
_need_numpy: set[object] = set()
"""The functions that have used more of a vector than its items, or have divided by 0."""


class _Records(dict[Any, dict[str, Any]]):
    """An array of records, each a dict from its first use."""

    def __init__(self, array: NDArray[Any]) -> None:
        self.array, self.shape, self._names = array, array.shape, array.dtype.names or ()

    def __len__(self) -> int:
        return len(self.array)

    def __missing__(self, at: Any) -> dict[str, Any]:
        record = self[at] = dict(zip(self._names, self.array.item(at), strict=True))
        return record

    def write_back(self) -> None:
        if self.array.flags.writeable:
            for at, record in self.items():
                self.array[at] = tuple(record.values())


def interpret(function: Callable[..., Any], args: tuple[object, ...]) -> Any:
    """If it raises, as on Ctrl-C, its arrays are left as they were."""
    if function not in _need_numpy:
        with suppress(Exception):
            return _attempt(function, args, _VIEWED)
        _need_numpy.add(function)
    return _attempt(function, args, "")


def _attempt(function: Callable[..., Any], args: tuple[object, ...], viewed: str) -> Any:
    before = [(array, array.copy()) for array in arrays_in(args) if array.flags.writeable]
    tables: list[_Records] = []
    try:
        with np.errstate(all="ignore"):
            result = function(*(_quicker(arg, viewed, tables) for arg in args))
        for table in tables:
            table.write_back()
    except BaseException:
        for array, copy in before:
            array[...] = copy
        raise
    return result


def _quicker(value: Any, viewed: str, tables: list[_Records]) -> Any:
    if isinstance(value, np.ndarray):
        if value.dtype.names:
            tables.append(value := _Records(value))
        elif value.ndim == 1 and value.dtype.char in viewed:
            return value.data
    elif isinstance(value, tuple) and hasattr(value, "_make"):
        return value._make([_quicker(field, viewed, tables) for field in value])
    return value


def arrays_in(values: tuple[object, ...]) -> Iterator[NDArray[Any]]:
    for value in values:
        if isinstance(value, np.ndarray):
            yield value
        elif isinstance(value, tuple):
            yield from arrays_in(value)
