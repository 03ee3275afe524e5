"""A result as CSV: a header and then a row for each state, with cells in reading order."""

import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

from gridlab.core.formats.exports.json_and_npz import number_text
from gridlab.core.formats.exports.recipe import Recipe
from gridlab.core.formats.notation import (
    KIND_NAMES,
    action_columns,
    action_words,
    in_columns,
    named_arrows,
    situation_text,
)
from gridlab.core.formats.sheets import MINUS_INFINITY, csv_cell, sheet_encoding
from gridlab.core.mdp.policy import Arrows
from gridlab.core.mdp.problem import Problem
from gridlab.core.mdp.results import Result
from gridlab.core.support.arrays import Ints, parts
from gridlab.core.world.world import World

_ROWS_AT_ONCE = 4096


def write_csv(result: Result, recipe: Recipe, path: Path) -> None:
    """The recipe is JSON in the last column of the first row.

    Comment lines would trip most CSV readers, and text that begins with a brace is no formula.
    """
    problem, values = result.world, result.by_state
    followed = named_arrows(result)
    titles, numbers = ["action", "also_tied", "utility"], [values.utilities[:, None]]
    for letter, by_action in (("q", values.q), ("p", values.chances)):
        if by_action is not None:
            titles += [csv_cell(f"{letter}_{action}") for action in action_columns(problem)]
            numbers.append(in_columns(problem, by_action))
    names, encoding = "state", "utf-8"
    if isinstance(problem, World):
        names = f"x,y,{'situation,' * (problem.layout.situations.count > 1)}cell"
    else:
        encoding = sheet_encoding("".join([*map(str, problem.states), *problem.layout.actions]))
    last = csv_cell(json.dumps(recipe.as_dict()))
    with path.open("w", encoding=encoding, newline="\n") as file:
        file.write(",".join([names, *titles, "recipe\n"]))
        for part in parts(len(followed), _ROWS_AT_ONCE):
            states = np.arange(*part.indices(len(followed)))
            text = number_text(np.hstack([table[part] for table in numbers]), quote="")[2:-2]
            columns = (
                _names(problem, states),
                _actions(problem, states, followed[part]),
                _actions(problem, states, (values.arrows[part] | followed[part]) ^ followed[part]),
                text.replace("null", "").replace("-inf", MINUS_INFINITY).split("],["),
                [last, *[""] * (len(states) - 1)],
            )
            file.write("\n".join(map(",".join, zip(*columns, strict=True))) + "\n")
            last = ""


def _actions(problem: Problem, states: Ints, arrows: Arrows) -> list[str]:
    words = action_words(problem, states, arrows)
    return words if isinstance(problem, World) else [*map(cache(csv_cell), words)]


def _names(problem: Problem, states: Ints) -> Iterator[str]:
    if not isinstance(problem, World):
        return map(csv_cell, map(problem.layout.show, states.tolist()))
    situations, cells = np.divmod(states, problem.layout.size)
    rows, columns = np.divmod(cells, problem.width)
    told = {0: ""}
    if problem.layout.situations.count > 1:
        told = {n: csv_cell(situation_text(problem, n)) + "," for n in set(situations.tolist())}
    places = columns + 1, problem.height - rows, situations, problem.kinds.ravel()[cells]
    return (
        f"{x},{y},{told[n]}{KIND_NAMES[kind]}"
        for x, y, n, kind in zip(*(place.tolist() for place in places), strict=True)
    )
