"""Reading the values that a method starts from: from an export, or from a grid of numbers."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gridlab.core.formats.exports.json_and_npz import EVERY
from gridlab.core.formats.notation import from_columns
from gridlab.core.formats.policies.boards import words_in
from gridlab.core.formats.policies.fields import action_values, in_own_order, state_values
from gridlab.core.formats.policies.sources import (
    Sheet,
    by_action_columns,
    numbers_in,
    opened,
    state_count,
    state_rows,
)
from gridlab.core.mdp.initial import InitialValues, initial_action_values
from gridlab.core.mdp.problem import Problem, checked_problem
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.files import PathLike, located


def read_values(path: PathLike, world: Problem) -> InitialValues:
    """The utilities in a file, with any Q-values, to pass as a method's `initial`."""
    problem = checked_problem(world)
    with opened(path, problem, "utility") as content:
        if isinstance(content, Sheet):
            utilities, q = _from_sheet(content, problem)
        elif isinstance(content, dict):
            utilities, q = _from_fields(content, problem)
        else:
            words = words_in(content, problem, "Utilities", ())
            signs = ("#", "C", "X", "–", "None", "null")
            utilities, q = np.array(numbers_in([w * (w not in signs) for w in words])), None
        if len(utilities) == problem.layout.size:
            arrange = problem.layout.arrange
            utilities, q = arrange(utilities), None if q is None else arrange(q)
        values = InitialValues(utilities, q)
        initial_action_values(problem, values)  # so that a fault is told with the file's name
        return values


def _from_sheet(sheet: Sheet, problem: Problem) -> tuple[Any, Any]:
    titles = by_action_columns(sheet.header, "q", problem)
    values = np.full((state_count(sheet, problem), 1 + len(titles)), np.nan)
    for line, s, cells in state_rows(sheet, problem, "utility", *titles):
        with located(f"line {line}"):
            if not np.isnan(values[s, 0]):
                raise GridlabError(f"{problem.layout.show(s)} already has a value. Keep one row.")
            values[s] = numbers_in(cells)
    return values[:, 0], from_columns(problem, values[:, 1:]) if titles else None


def _from_fields(fields: Mapping[str, Any], problem: Problem) -> tuple[Any, Any]:
    every = EVERY * (f"{EVERY}utilities" in fields)
    utilities, q = fields.get(f"{every}utilities"), fields.get(f"{every}q")
    if utilities is None:
        raise GridlabError('There are no "utilities" in it. Choose an exported result.')
    if q is not None:
        q = in_own_order(action_values(q, problem), problem, fields.get("actions"))
    return state_values(utilities, problem), q
