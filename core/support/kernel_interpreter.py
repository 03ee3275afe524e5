"""Runs a kernel as plain Python."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray


class _Records(dict[Any, dict[str, Any]]):
    """An array of records, each a dict from its first use: NumPy's own are ten times slower."""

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
    before = [(array, array.copy()) for array in arrays_in(args) if array.flags.writeable]
    tables: list[_Records] = []

    try:
        with np.errstate(all="ignore"):
            result = function(*(_with_dicts(arg, tables) for arg in args))
        for table in tables:
            table.write_back()
    except BaseException:
        for array, copy in before:
            array[...] = copy
        raise
    return result


def _with_dicts(value: Any, tables: list[_Records]) -> Any:
    if isinstance(value, tuple) and hasattr(value, "_make"):
        return value._make([_with_dicts(field, tables) for field in value])
    if isinstance(value, np.ndarray) and value.dtype.names:
        tables.append(value := _Records(value))
    return value


def arrays_in(values: tuple[object, ...]) -> Iterator[NDArray[Any]]:
    for value in values:
        if isinstance(value, np.ndarray):
            yield value
        elif isinstance(value, tuple):
            yield from arrays_in(value)
