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
    shown_arrows,
    situation_note,
)
from gridlab.core.mdp.results import Result
from gridlab.core.support.arrays import Floats
from gridlab.core.support.numbers import show_number
from gridlab.core.world.cell import CLIFF, show_cell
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
    form = "  ".join(f"{{:{'<' if n < names else '>'}{width}}}" for n, width in enumerate(widths))
    return [typable(form.format(*row)).rstrip() for row in rows]


def with_axes(cells: list[list[str]]) -> list[list[str]]:
    """Rows of cells with y to their left and x below."""
    rows = [[str(len(cells) - n), *row] for n, row in enumerate(cells)]
    return [*rows, ["", *(str(x) for x in range(1, len(cells[0]) + 1))]]


def value_lines(
    result: Result, situation: int = 0, decimals: int = DECIMALS, most: int = NUMBERED_CELLS
) -> list[str]:
    """The policy and utilities: of a board, or of a table. Only the `most` states get numbers."""
    world, title = result.world, value_titles(result)[0]
    more, when = world.layout.size - most, situation_note(world, situation)
    if not isinstance(world, World):
        lines = aligned(state_rows(result, most, decimals), names=2)
        lines += [f"… and {more:,} more states, which an export has."] * (more > 0)
        return [title.replace("Utilities", f"{POLICY} and utilities"), *lines]
    cells = arrow_cells(world, shown_arrows(result, situation, more <= 0 or result.mixed))
    if more > 0:
        note = " (the utilities of so many states need CSV, JSON or NPZ)" * (not situation)
        return [POLICY + when + note, *map((" " * result.mixed).join, cells)]
    numbers = number_cells(world, result.snapshot(situation).utilities, decimals)
    arrows = [POLICY + when, *aligned(with_axes(cells))]
    return [*arrows, "", title + when, *aligned(with_axes(numbers))]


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


def action_tables(
    result: Result, situation: int = 0, decimals: int = DECIMALS
) -> dict[str, list[list[str]]]:
    """By title: any Q-values, and any chances of the actions, in each state with a choice."""
    problem, layout, values = result.world, result.world.layout, result.by_state
    here, tables = slice(situation * layout.size, (situation + 1) * layout.size), {}
    places = np.flatnonzero(values.policy[here] >= 0).tolist()
    for title, by_action in ((value_titles(result)[1], values.q), (CHANCES, values.chances)):
        if by_action is not None:
            rows = [[layout.noun, *map(one_line, action_columns(problem))]]
            for s, row in zip(places, in_columns(problem, by_action[here])[places], strict=True):
                name = show_cell(problem.xy(s)) if isinstance(problem, World) else layout.show(s)
                rows.append(
                    [one_line(name), *(show_number(value, decimals) for value in row.tolist())]
                )
            tables[title + situation_note(problem, situation)] = rows
    return tables


def q_lines(result: Result, situation: int = 0, decimals: int = DECIMALS) -> list[str]:
    tables = action_tables(result, situation, decimals).items()
    return [line for title, rows in tables for line in ("", title, *aligned(rows, names=1))][1:]


def result_text(result: Result) -> str:
    """What the Python prompt shows: the numbers too, if they fit on a screen."""
    world = result.world
    height, *width = world.layout.shape
    fits = height <= _PROMPT_HEIGHT and sum(width) <= _PROMPT_WIDTH
    grids = ["", *value_lines(result)] if fits else []
    return "\n".join([describe_world(world), *summary_lines(result), *grids])
