"""Problems and settings as plain data and arrays, which come back the same to the last bit."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gridlab.core.formats.worlds.toml_reader import read_toml
from gridlab.core.formats.worlds.toml_writer import world_text
from gridlab.core.mdp.initial import InitialValues
from gridlab.core.mdp.policy import Policy, checked_policy, pack_arrows, unpack_arrows
from gridlab.core.mdp.problem import Problem
from gridlab.core.mdp.table import ENDS, Table
from gridlab.core.support.settings import Settings
from gridlab.core.world.world import World

Arrays: TypeAlias = Mapping[str, NDArray[Any]]

_COLUMNS = ("s", "a", "s_next", "p", "r")


def pack_problem(problem: Problem) -> tuple[dict[str, Any], Arrays]:
    """A table's CSV would do for its values, but not for the order and last bits of its draws."""
    if isinstance(problem, World):
        return {"world": world_text(problem)}, {}
    mdp, layout = problem.mdp, problem.layout
    states, places = range(mdp.n_states), {name: a for a, name in enumerate(layout.actions)}
    sizes = np.diff(mdp.first_outcome)
    s = np.arange(len(mdp.role)).repeat(np.diff(mdp.first_row)).repeat(sizes)
    a = np.repeat([places[name] for s in states for name in layout.action_names(s)], sizes)
    s_next = np.where(mdp.offset == mdp.n_states, ENDS, mdp.offset)
    arrays = dict(zip(_COLUMNS, (s, a, s_next, mdp.chance, mdp.reward), strict=True))
    table = {
        "name": problem.name,
        "description": problem.description,
        "discount": problem.discount,
        "states": [name if type(name) is int else str(name) for name in map(layout.name, states)],
        "actions": layout.actions,
    }
    return {"table": table}, arrays | {"starts": mdp.starts, "start_chances": mdp.start_chances}


def unpack_problem(packed: Mapping[str, Any], arrays: Arrays) -> Problem:
    if "world" in packed:
        return read_toml(packed["world"], World.name)
    table = packed["table"]
    states = [name if type(name) is int else str(name) for name in table["states"]]
    columns = [arrays[name] for name in _COLUMNS]
    ranges = (0, len(states)), (0, len(table["actions"])), (ENDS, len(states))
    for column, (low, high) in zip(columns, ranges, strict=False):
        # Kernels check no bounds.
        if column.dtype.kind != "i" or not ((low <= column) & (column < high)).all():
            raise ValueError("its table refers to what does not exist")
    if {column.shape for column in columns} != {(columns[0].size,)}:
        raise ValueError("the columns of its table differ in length")
    starts = zip(arrays["starts"].tolist(), arrays["start_chances"].tolist(), strict=True)
    return Table.from_outcomes(
        states,
        table["actions"],
        *columns,
        name=str(table["name"]),
        description=str(table["description"]),
        discount=table["discount"],
        starts={states[s]: chance for s, chance in starts},
    )


def pack_settings(problem: Problem, settings: Settings) -> tuple[dict[str, Any], Arrays]:
    """From checked settings. One that is made of arrays is replaced by the name of its kind."""
    plain: dict[str, Any] = {}
    arrays: dict[str, NDArray[Any]] = {}
    for name, value in settings.items():
        if value is None or isinstance(value, str | int | float):
            plain[name] = value
        elif name == "policy":
            policy = value if isinstance(value, Policy) else checked_policy(problem, value)
            # As flags, since the arrows of more than 64 actions are objects, which need a pickle.
            width = max(int(np.max(policy.arrows)).bit_length(), 1)
            parts = {"arrows": unpack_arrows(policy.arrows, width), "chances": policy.chances}
            plain[name] = {"kind": "policy"}
            arrays |= {f"{name}.{key}": part for key, part in parts.items() if part is not None}
        elif isinstance(value, InitialValues):
            plain[name] = {"kind": "values"}
            arrays |= {f"{name}.{key}": v for key, v in vars(value).items() if v is not None}
        else:
            plain[name], arrays[name] = {"kind": "array"}, value
    return plain, arrays


def unpack_settings(plain: Mapping[str, Any], arrays: Arrays) -> Settings:
    def numbers(name: str, optional: bool = False) -> Any:
        return (
            None if optional and name not in arrays else arrays[name].astype(float, casting="safe")
        )

    def unpacked(name: str, kind: str) -> object:
        if kind == "policy":
            arrows = pack_arrows(arrays[f"{name}.arrows"].astype(bool, casting="safe"))
            return Policy(arrows, numbers(f"{name}.chances", optional=True))
        if kind == "values":
            return InitialValues(numbers(f"{name}.utilities"), numbers(f"{name}.q", optional=True))
        return numbers(name)

    return {k: unpacked(k, v["kind"]) if isinstance(v, dict) else v for k, v in plain.items()}
