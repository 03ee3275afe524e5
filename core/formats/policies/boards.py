"""A word or a number for each state: from a grid, a flat list, a dict, or our own text."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from gridlab.core.formats.maps.grid import SignRow
from gridlab.core.formats.maps.splitting import split_rows, without_axes
from gridlab.core.formats.policies.sources import ANOTHER_WORLD, state_named
from gridlab.core.mdp.problem import Problem
from gridlab.core.support.arrays import Floats
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.files import located
from gridlab.core.world.world import World


def fitted(rows: list[SignRow], problem: Problem) -> list[str]:
    """The cells of `rows`, which are a board, or a flat list of its cells or of all states."""
    if not rows:
        raise GridlabError("There is nothing in it.")
    layout, width = problem.layout, len(rows[0].signs)
    for line, signs in rows:
        if len(signs) != width:
            raise GridlabError(
                f"row {line}: It is {len(signs)} long, but the first is {width}. "
                f"Give every {layout.noun} an entry."
            )
    flat = 1 in (width, len(rows)) and width * len(rows) in (layout.size, problem.mdp.n_states)
    if not flat and (len(rows), width) != layout.shape:
        size = problem.size_text if isinstance(problem, World) else f"{layout.size:,} states"
        raise GridlabError(f"It is {width}×{len(rows)}, and not {size}. {ANOTHER_WORLD}")
    return [sign.strip() for row in rows for sign in row.signs]


def words_in(text: str, problem: Problem, heading: str, vocabulary: Collection[str]) -> list[str]:
    """If lines begin with `heading`, as in our exports, only what stands below them is read."""
    found = list(re.finditer(rf"^ *{heading}\b(.*)\n", text, re.M))
    if not found or not isinstance(problem, World):
        return _board(text, problem, vocabulary)
    size, ends = problem.layout.size, [match.start() for match in found[1:]]
    boards = {}
    for match, end in zip(found, [*ends, len(text)], strict=True):
        # A board has a line for each row, and ends at a blank line.
        below = re.match(
            rf"(\s*\S.*\n){{{problem.height}}}(.*\S.*\n)*", text[match.end() : end] + "\n"
        )
        with located(match[0].strip()):
            first = state_named(problem, "(1,1)" + "".join(re.findall(r"\[.*\]", match[1])))
            board = _board(below[0] if below else text[match.end() : end], problem, vocabulary)
        boards[first // size] = board
    if len(found) == 1 and "as an episode begins" not in found[0][1]:
        return board
    situations = range(problem.layout.situations.count)
    return [word for n in situations for word in boards.get(n) or [""] * size]


def _board(text: str, problem: Problem, vocabulary: Collection[str]) -> list[str]:
    # Several arrows in a cell would pass for a drawn row, so plain words are tried first.
    lines = [SignRow(n, line.split()) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
    if not re.search(r"[\[\](),;|\t]", text):
        for rows in (lines, without_axes(lines)):
            with suppress(GridlabError):
                return fitted(rows, problem)
    return fitted(split_rows(text, vocabulary), problem)


def listed(named: Mapping[Any, Any], problem: Problem, missing: object) -> list[Any]:
    """An entry for each cell of the board or, if a name goes beyond that, for each state."""
    states = {state_named(problem, str(name)): entry for name, entry in named.items()}
    beyond = max(states, default=0) >= problem.layout.size
    count = problem.mdp.n_states if beyond else problem.layout.size
    return [states.get(s, missing) for s in range(count)]


def state_values(field: Any, problem: Problem) -> Floats:
    return _flat(listed(field, problem, None) if isinstance(field, dict) else field, problem, ())


def action_values(field: Any, problem: Problem) -> Floats:
    """(states, actions)"""
    n, layout = problem.mdp.n_actions, problem.layout
    if isinstance(field, dict):
        rows, field = listed(field, problem, {}), []
        for s, row in enumerate(rows):
            named = row if isinstance(row, dict) else {}
            values = {layout.action(s, name): value for name, value in named.items()}
            field.append([values.get(a) for a in range(n)])
    return _flat(field, problem, (n,))


def _flat(field: Any, problem: Problem, each: tuple[int, ...]) -> Floats:
    try:
        values = np.array(field, np.float64)
    except (ValueError, TypeError, OverflowError):
        raise GridlabError("Its values are not rows of numbers. Export it again.") from None
    layout, n = problem.layout, problem.mdp.n_states
    shapes = layout.shape, (n // layout.size, *layout.shape), (layout.size,), (n,)
    if values.shape not in [shape + each for shape in shapes]:
        raise GridlabError(f"Values of shape {values.shape} do not fit. {ANOTHER_WORLD}")
    return values.reshape(-1, *each)


def in_own_order(by_action: Any, problem: Problem, order: Any) -> Any:
    """From columns for the actions named in `order`, if there is one."""
    if order is None or not isinstance(problem, World):
        return by_action
    names = [*map(str, np.ravel(order))]
    if sorted(names) != sorted(problem.actions):
        raise GridlabError(f"Its actions are not those of this world. {ANOTHER_WORLD}")
    return by_action[:, [names.index(name) for name in problem.actions]]
