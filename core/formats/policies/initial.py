"""Reading the values that a method starts from: from an export, or from a grid of numbers."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from gridlab.core.formats.exports.json_and_npz import EVERY
from gridlab.core.formats.policies.boards import action_values, in_own_order, state_values, words_in
from gridlab.core.formats.policies.sources import Sheet, number_or_nan, opened
from gridlab.core.mdp.initial import InitialValues, initial_action_values
from gridlab.core.mdp.problem import Problem, checked_problem
from gridlab.core.support.arrays import Floats
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.files import PathLike


def read_values(path: PathLike, world: Problem) -> InitialValues:
    """The utilities in a file, with any Q-values, to pass as a method's `initial`."""
    problem = checked_problem(world)
    with opened(path, problem, "utility") as content:
        if isinstance(content, Sheet):
            utilities = _numbers(content.words, lambda s: f"line {content.lines[s]}")
            q = content.by_action
        elif isinstance(content, dict):
            utilities, q = _from_fields(content, problem)
        else:
            words = words_in(content, problem, "Utilities", ())
            utilities, q = _numbers(words, problem.layout.show), None
        if len(utilities) == problem.layout.size:
            arrange = problem.layout.arrange
            utilities, q = arrange(utilities), None if q is None else arrange(q)
        values = InitialValues(utilities, q)
        initial_action_values(problem, values)  # so that a fault is told with the file's name
        return values


def _numbers(words: list[str], place: Callable[[int], str]) -> Floats:
    numbers = np.empty(len(words))
    try:
        for s, word in enumerate(words):
            numbers[s] = number_or_nan(word)
    except GridlabError as error:
        raise GridlabError(f"{place(s)}: {error}") from None
    return numbers


def _from_fields(fields: Mapping[str, Any], problem: Problem) -> tuple[Any, Any]:
    every = EVERY * (f"{EVERY}utilities" in fields)
    utilities, q = fields.get(f"{every}utilities"), fields.get(f"{every}q")
    if utilities is None:
        raise GridlabError('There are no "utilities" in it. Choose an exported result.')
    if q is not None:
        q = in_own_order(action_values(q, problem), problem, fields.get("actions"))
    return state_values(utilities, problem), q
