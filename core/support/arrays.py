"""Names for the array types that the engine passes around."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bytes: TypeAlias = NDArray[np.uint8]
Mask: TypeAlias = NDArray[np.bool_]


def grown(array: NDArray[Any], used: int, more: int) -> NDArray[Any]:
    """`array`, or a longer copy padded with zeros, with room for `more` after the first `used`."""
    if used + more <= len(array):
        return array
    longer = np.zeros(2 * used + more, array.dtype)
    longer[:used].view(np.uint8)[:] = array[:used].view(np.uint8)  # records would go field by field
    return longer


def parts(length: int, most: int = 1 << 16) -> list[slice]:
    """Pieces of an array that are quick to work on, and need little memory to spare."""
    return [slice(begin, min(begin + most, length)) for begin in range(0, length, most)]
