"""Results as plain text, for a pipe, a file or the Python prompt."""

from collections.abc import Sequence

import numpy as np

from gridlab.core.formats.display.description import (
    describe_world,
    summary_lines,
    typable,
    value_titles,
)
from gridlab.core.formats.notation import (
    KIND_SIGNS,
    action_columns,
    action_words,
    arrow_cells,
    in_columns,
    named_arrows,
    one_line,
    situation_text,
)
from gridlab.core.mdp.policy import arrows_of
from gridlab.core.mdp.results import Result
from gridlab.core.support.arrays import Floats
from gridlab.core.support.numbers import show_number
from gridlab.core.world.cell import CLIFF
from gridlab.core.world.world import World

DECIMALS = 3
NUMBERED_CELLS = 128 * 128
"""Beyond this, text has room for one arrow a cell and no numbers."""
POLICY, CHANCES = "Policy", "Chance of each action"
"""The headings by which a policy is found again."""

_PROMPT_WIDTH, _PROMPT_HEIGHT = 16, 32


def number_cells(world: World, values: Floats, decimals: int = DECIMALS) -> list[list[str]]:
    """Each cell's value as text, and the sign of a wall or a cliff."""
    return [
        [
            KIND_SIGNS[kind] if kind >= CLIFF else show_number(value, decimals)
            for kind, value in zip(kinds, row, strict=True)
        ]
        for kinds, row in zip(world.kinds.tolist(), values.tolist(), strict=True)
    ]


def aligned(rows: Sequence[Sequence[str]], names: int = 0) -> list[str]:
    """The first `names` columns are set to the left, and the rest to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    sides = [str.ljust] * names + [str.rjust] * (len(widths) - names)
    lines = (
        "  ".join(s(cell, w) for s, cell, w in zip(sides, row, widths, strict=True)) for row in rows
    )
    return [typable(line).rstrip() for line in lines]


def with_axes(cells: list[list[str]]) -> list[list[str]]:
    """Rows of cells with y to their left and x below."""
    rows = [[str(len(cells) - n), *row] for n, row in enumerate(cells)]
    return [*rows, ["", *(str(x) for x in range(1, len(cells[0]) + 1))]]


def grid_lines(result: Result, decimals: int = DECIMALS) -> list[str]:
    """The policy and utilities: of a table, or of the board as an episode begins."""
    world = result.world
    if isinstance(world, World):
        return board_lines(result, 0, world.layout.size <= NUMBERED_CELLS, decimals)
    more = world.layout.size - NUMBERED_CELLS
    lines = table_lines(result, NUMBERED_CELLS, decimals)
    return lines + [f"… and {more:,} more states, which an export has."] * (more > 0)


def board_lines(
    result: Result, situation: int, numbers: bool, decimals: int = DECIMALS
) -> list[str]:
    world, first = result.world, situation * result.world.layout.size
    when = ""
    if world.layout.situations.count > 1:
        when = f" [{situation_text(world, situation)}]" if situation else " as an episode begins"
    utilities, policy, arrows = (world.layout.arrange(v[first:]) for v in result.by_state[:3])
    if result.by_state.chances is not None or not (numbers or result.mixed):
        arrows = arrows_of(policy, len(world.actions))
    cells = arrow_cells(world, arrows)
    if not numbers:
        note = " (the utilities of so many states need CSV, JSON or NPZ)" * (not situation)
        return [POLICY + when + note, *map((" " * result.mixed).join, cells)]
    return [
        POLICY + when,
        *aligned(with_axes(cells)),
        "",
        value_titles(result)[0] + when,
        *aligned(with_axes(number_cells(world, utilities, decimals))),
    ]


def table_lines(result: Result, most: int, decimals: int = DECIMALS) -> list[str]:
    title = value_titles(result)[0].replace("Utilities", f"{POLICY} and utilities")
    return [title, *aligned(state_rows(result, most, decimals), names=2)]


def state_rows(result: Result, most: int, decimals: int = DECIMALS) -> list[list[str]]:
    """A header, and the action and utility of each of the first states."""
    problem, values = result.world, result.by_state
    states = np.arange(min(most, len(values.policy)))
    arrows = named_arrows(result)
    rows = zip(
        states, action_words(problem, states, arrows[states]), values.utilities, strict=False
    )
    return [
        ["state", "action", "utility"],
        *(
            [one_line(problem.layout.show(s)), one_line(words) or "-", show_number(u, decimals)]
            for s, words, u in rows
        ),
    ]


def action_rows(
    result: Result, by_action: Floats | None, decimals: int = DECIMALS, everywhere: bool = False
) -> list[list[str]]:
    """A header, and each action's value in each state with a choice. Empty with no values."""
    if by_action is None:
        return []
    problem, layout = result.world, result.world.layout
    values = in_columns(problem, by_action)
    states = np.flatnonzero(result.by_state.policy[: None if everywhere else layout.size] >= 0)
    return [
        [layout.noun, *map(one_line, action_columns(problem))],
        *(
            [one_line(layout.show(s)), *(show_number(v, decimals) for v in values[s].tolist())]
            for s in states.tolist()
        ),
    ]


def q_lines(result: Result, decimals: int = DECIMALS, everywhere: bool = False) -> list[str]:
    """The Q-values, and the policy's chances if it is a distribution."""
    lines = []
    titled = (value_titles(result)[1], result.by_state.q), (CHANCES, result.by_state.chances)
    for title, values in titled:
        if rows := action_rows(result, values, decimals, everywhere):
            lines += ["", title, *aligned(rows, names=1)]
    return lines[1:]


def result_text(result: Result) -> str:
    """What the Python prompt shows: the numbers too, if they fit on a screen."""
    world = result.world
    height, *width = world.layout.shape
    fits = height <= _PROMPT_HEIGHT and sum(width) <= _PROMPT_WIDTH
    grids = ["", *grid_lines(result)] if fits else []
    return "\n".join([describe_world(world), *summary_lines(result), *grids])
