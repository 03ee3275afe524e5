"""Strict JSON with every digit, laid out for people and made in small pieces."""

import json
import math
import sys
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

_HUGE = orjson.dumps(sys.float_info.max).decode()


def number_text(numbers: NDArray[Any], quote: str = '"') -> str:
    """An array as JSON, with every digit: `null` for nan, and `inf` or `-inf` within `quote`."""
    if numbers.dtype.kind == "f":
        # Left alone, the infinities would be written as null, like nan.
        numbers = np.nan_to_num(numbers + 0.0, nan=np.nan)
    text = orjson.dumps(np.ascontiguousarray(numbers), option=orjson.OPT_SERIALIZE_NUMPY).decode()
    return text.replace(f"-{_HUGE}", f"{quote}-inf{quote}").replace(_HUGE, f"{quote}inf{quote}")


def json_pieces(value: object, indent: str = "") -> Iterator[str]:
    """`value` as strict JSON, a key or a row to a line, in pieces that are each small."""
    inner = indent + "  "
    if isinstance(value, Mapping) and value:
        for n, (key, member) in enumerate(value.items()):
            yield f"{',' if n else '{'}\n{inner}{json.dumps(key)}: "
            yield from json_pieces(member, inner)
        yield f"\n{indent}}}"
    elif _has_rows(value):
        for n, row in enumerate(value):  # type: ignore[arg-type, var-annotated]
            yield f"{',' if n else '['}\n{inner}"
            yield from (
                [number_text(row)] if isinstance(row, np.ndarray) else json_pieces(row, inner)
            )
        yield f"\n{indent}]"
    elif isinstance(value, np.ndarray):
        yield number_text(value)
    elif type(value) is float and math.isfinite(value):
        yield repr(value + 0.0)
    elif isinstance(value, float | np.generic):
        yield number_text(np.array([value]))[1:-1]
    else:
        yield json.dumps(value, allow_nan=False)


def _has_rows(value: object) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim > 1 and len(value) > 0
    return isinstance(value, list) and len(value) > 0 and not isinstance(value[0], float | int)
