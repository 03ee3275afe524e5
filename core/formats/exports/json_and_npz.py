"""Results for programs: NumPy's NPZ, and strict JSON with every digit, laid out for people."""

import json
import math
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from gridlab.core.formats.exports.recipe import Recipe
from gridlab.core.formats.notation import action_words, named_arrows, situation_text
from gridlab.core.formats.numbering import ActionOrder
from gridlab.core.mdp.policy import pack_arrows, unpack_arrows
from gridlab.core.mdp.results import Learned, Result, Solution, StateValues
from gridlab.core.world.world import World

EVERY = "all_"
"""Begins the name of an array that has a board for every situation."""
_NUMBER = float | int | np.generic
_HUGE = orjson.dumps(sys.float_info.max).decode()


def result_fields(result: Result, recipe: Recipe, order: ActionOrder = None) -> dict[str, Any]:
    """Everything about a result, by the names that JSON files use."""
    values = _boards(result, order) if isinstance(result.world, World) else _by_name(result)
    return _run_fields(result, recipe) | values


def _run_fields(result: Result, recipe: Recipe) -> dict[str, Any]:
    fields: dict[str, Any] = {"recipe": recipe.as_dict(roomy=True)}
    fields["start_utility"] = result.start_utility
    if isinstance(result, Solution):
        fields |= {"verdict": vars(result.verdict), "sweeps": result.sweeps}
    if isinstance(result, Learned):
        names: tuple[str, ...] = ("episodes", "cuts", "steps", "score", "conclusion", "notice")
        names += ("returns", "undiscounted_returns", "lengths")
        fields |= {name: getattr(result, name) for name in names}
    if result.weights:
        fields["weights"] = result.weights
    followed = result.whole_policy().arrows
    return fields | {"mixed": bool((followed & (followed - 1)).any())}


def _present(values: StateValues) -> dict[str, Any]:
    return {name: array for name, array in values._asdict().items() if array is not None}


def _boards(result: Result, order: ActionOrder) -> dict[str, Any]:
    world, values = result.world, result.by_state
    if order:
        values = _renumbered(values, [world.actions.index(name) for name in order])
    boards = {
        name: array.reshape(-1, *world.shape, *array.shape[1:])
        for name, array in _present(values).items()
    }
    fields = {"actions": order or world.actions} | {name: b[0] for name, b in boards.items()}
    fields.setdefault("q", None)
    if (count := world.layout.situations.count) > 1:
        fields["situations"] = [situation_text(world, number) for number in range(count)]
        fields |= {EVERY + name: array for name, array in boards.items()}
    return fields


def _renumbered(values: StateValues, old: list[int]) -> StateValues:
    """`old` has the number that each action had."""
    return values._replace(
        policy=np.append(np.argsort(old), -1)[values.policy],
        arrows=pack_arrows(unpack_arrows(values.arrows, len(old))[:, old]),
        q=None if values.q is None else values.q[:, old],
        chances=None if values.chances is None else values.chances[:, old],
    )


def _by_name(result: Result) -> dict[str, Any]:
    problem, values = result.world, result.by_state
    layout, states = problem.layout, np.arange(len(values.policy))
    followed = named_arrows(result)
    columns = {name: array.tolist() for name, array in _present(values).items()}
    del columns["arrows"]
    columns["policy"] = [words or None for words in action_words(problem, states, followed)]
    for name in columns.keys() & {"q", "chances"}:
        columns[name] = [
            dict(zip(layout.action_names(s), row, strict=False))
            for s, row in enumerate(columns[name])
        ]
    names = [*map(str, problem.states)]
    named = {name: dict(zip(names, column, strict=True)) for name, column in columns.items()}
    return named | {"q": named.get("q")}


def write_json(result: Result, recipe: Recipe, path: Path, order: ActionOrder = None) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(json_pieces(result_fields(result, recipe, order)))
        file.write("\n")


def write_npz(result: Result, recipe: Recipe, path: Path, order: ActionOrder = None) -> None:
    """The recipe and verdict are stored as JSON text, so that loading needs no pickle."""
    problem, fields = result.world, _run_fields(result, recipe)
    if isinstance(problem, World):
        fields |= _boards(result, order)
    else:
        values, layout = result.by_state, problem.layout
        states = [*map(str, problem.states)]
        actions = {name: layout.action_names(s) for s, name in enumerate(states)}
        fields |= {"states": states, "actions": actions} | _present(values)
        if values.arrows.dtype == object:  # too many bits for an integer, so a flag for each
            fields["arrows"] = unpack_arrows(values.arrows, problem.mdp.n_actions)
    arrays: dict[str, Any] = {
        name: json.dumps(value) if isinstance(value, dict) else value
        for name, value in fields.items()
        if value is not None
    }
    with path.open("wb") as file:
        np.savez(file, **arrays)


def number_text(numbers: NDArray[Any], quote: str = '"') -> str:
    """An array as JSON, with every digit: `null` for nan, and `inf` or `-inf` within `quote`."""
    if numbers.dtype.kind == "f":
        # Left alone, the infinities would be written as null, like nan.
        numbers = (numbers + 0.0).astype(float).clip(-sys.float_info.max, sys.float_info.max)
    text = orjson.dumps(np.ascontiguousarray(numbers), option=orjson.OPT_SERIALIZE_NUMPY).decode()
    return text.replace(f"-{_HUGE}", f"{quote}-inf{quote}").replace(_HUGE, f"{quote}inf{quote}")


def json_pieces(value: object, indent: str = "") -> Iterator[str]:
    """`value` as strict JSON, a key or a row to a line, in pieces that are each small."""
    inner = indent + "  "
    if type(value) is float and math.isfinite(value):
        yield repr(value + 0.0)
    elif isinstance(value, Mapping) and value:
        for n, (key, member) in enumerate(value.items()):
            yield f"{',' if n else '{'}\n{inner}{json.dumps(key)}: "
            yield from json_pieces(member, inner)
        yield f"\n{indent}}}"
    elif isinstance(value, np.ndarray | list) and len(value) and not isinstance(value[0], _NUMBER):
        for n, row in enumerate(value):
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
