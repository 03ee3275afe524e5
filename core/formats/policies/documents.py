"""Results for programs: strict JSON, and NumPy's NPZ."""

import json
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from gridlab.core.formats.notation import followed_arrows
from gridlab.core.formats.recipe import Recipe
from gridlab.core.mdp.results import Learned, Result, Solution
from gridlab.core.world.cell import ACTIONS

_HUGE = orjson.dumps(sys.float_info.max).decode()


def result_fields(result: Result, recipe: Recipe) -> dict[str, Any]:
    """Everything about a result, by the names that JSON and NPZ files use."""
    fields: dict[str, Any] = {"recipe": recipe.as_dict(roomy=True)}
    fields["start_utility"] = result.start_utility
    if isinstance(result, Solution):
        fields |= {"verdict": vars(result.verdict), "sweeps": result.sweeps}
    if isinstance(result, Learned):
        fields |= {"steps": result.steps, "notice": result.notice}
        for name in ("returns", "undiscounted_returns", "lengths", "visits"):
            fields[name] = getattr(result, name)
    followed = followed_arrows(result)
    return fields | {
        "actions": ACTIONS,
        "utilities": result.utilities,
        "policy": result.policy,
        "arrows": result.arrows,
        "mixed": bool((followed & (followed - 1)).any()),
        "q": result.q,
    }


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
    elif isinstance(value, float | np.generic):
        yield number_text(np.array([value]))[1:-1]
    else:
        yield json.dumps(value, allow_nan=False)


def _has_rows(value: object) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim > 1 and len(value) > 0
    return isinstance(value, list) and len(value) > 0 and not isinstance(value[0], float)


def write_json(result: Result, recipe: Recipe, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(json_pieces(result_fields(result, recipe)))
        file.write("\n")


def write_npz(result: Result, recipe: Recipe, path: Path) -> None:
    """The recipe and verdict are stored as JSON text, so that loading needs no pickle."""
    arrays: dict[str, Any] = {
        name: json.dumps(value) if isinstance(value, dict) else value
        for name, value in result_fields(result, recipe).items()
        if value is not None
    }
    with path.open("wb") as file:
        np.savez(file, **arrays)
