"""Results as plain text, for a pipe, a file or the Python prompt."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from gridlab.core.formats.notation import KIND_SIGNS, arrow_cells, one_line
from gridlab.core.formats.recipe import Recipe
from gridlab.core.formats.worlds.text_map import draw
from gridlab.core.mdp.results import Learned, Result, Solution
from gridlab.core.support.arrays import Floats
from gridlab.core.support.numbers import counted, show_number, show_setting
from gridlab.core.world.cell import ACTIONS, CLIFF, TERMINAL, Cell, show_cell
from gridlab.core.world.legacy_policy import arrows_of
from gridlab.core.world.spelling import ARROW_TEXTS
from gridlab.core.world.world import Slip, World

DECIMALS = 3
NUMBERED_CELLS = 128 * 128
"""Beyond this, text has room for one arrow a cell and no numbers."""

_RECENT_EPISODES = 100
_MOST_LISTED = 24
_PROMPT_WIDTH, _PROMPT_HEIGHT = 16, 32


def describe_world(world: World) -> str:
    size = "" if world.size_text in world.name else f"{world.size_text}, "
    return (
        f"{one_line(world.name)}: {size}discount {show_setting(world.discount)}, "
        f"noise {world.noise:.4g}, living reward {show_setting(world.living_reward)}, "
        f"{world.reward_timing} timing"
    )


def further_rules(world: World) -> list[str]:
    """What a reader needs to derive the numbers, beyond `describe_world` and the grid."""
    lines = []
    if world.slip != Slip():
        weights = (f"{way} {show_setting(w)}" for way, w in world.slip._asdict().items())
        lines.append(f"Slip weights: {', '.join(weights)}")
    if world.bump_reward:
        lines.append(f"Bump reward: {show_setting(world.bump_reward)}")
    used = [tile for tile in np.unique(world.tiles) if _traits(world.palette[tile])]
    for tile in used[:_MOST_LISTED]:
        cells = np.flatnonzero(world.tiles == tile)
        where = " ".join(show_cell(world.xy(s)) for s in cells[:_MOST_LISTED])
        more = f" and {len(cells) - _MOST_LISTED:,} more" * (len(cells) > _MOST_LISTED)
        lines.append(f"{where}{more}: {_traits(world.palette[tile])}")
    return lines + ["The world's file has the other kinds of cell."] * (len(used) > _MOST_LISTED)


def _traits(cell: Cell) -> str:
    traits = [kind for kind in ("start", "terminal", "cliff") if getattr(cell, kind)]
    if cell.portal:
        traits.append(f"portal to {show_cell(cell.portal)}")
    if any(cell.wind):
        traits.append(f"wind {cell.wind[0]} along x and {cell.wind[1]} along y")
    numbers = {"reward": cell.reward, "noise": cell.noise}
    return ", ".join(
        traits + [f"{k} {show_setting(v)}" for k, v in numbers.items() if v is not None]
    )


def summary_lines(result: Result) -> list[str]:
    """How the run went, and what the start is worth."""
    lines = []
    if isinstance(result, Solution):
        lines.append(f"{result.method}: {result.verdict.text}")
    if isinstance(result, Learned):
        length = f"{counted(len(result.returns), 'episode')}, {counted(result.steps, 'step')}"
        lines.append(f"{one_line(result.method)}: {length}.")
        if len(recent := result.returns[-_RECENT_EPISODES:]):
            lines.append(f"Mean return of the last {len(recent)}: {show_number(recent.mean())}")
        if result.notice:
            lines.append(result.notice)
    if len(starts := result.world.starts):
        where = f"at the start {show_cell(result.world.xy(starts[0]))}"
        if len(starts) > 1:
            where = f"over the {len(starts):,} cells where an episode can begin"
        what = "Estimated utility" if isinstance(result, Learned) else "Utility"
        lines.append(f"{what} {where}: {show_number(result.start_utility, 6)}")
    else:
        lines.append("There is nothing to do: this world has no cell where the robot can act.")
    return [typable(line) for line in lines]


def typable(text: str) -> str:
    """With the keyboard's minus sign, so that numbers can be pasted into other programs."""
    return text.replace("−", "-")


def number_cells(world: World, values: Floats, decimals: int = DECIMALS) -> list[list[str]]:
    """Each cell's value as text, and the sign of a wall or a cliff."""
    return [
        [
            KIND_SIGNS[kind] if kind >= CLIFF else show_number(value, decimals)
            for kind, value in zip(kinds, row, strict=True)
        ]
        for kinds, row in zip(world.kinds.tolist(), values.tolist(), strict=True)
    ]


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [typable("  ".join(map(str.rjust, row, widths))) for row in rows]


def with_axes(cells: list[list[str]]) -> list[list[str]]:
    """Rows of cells with y to their left and x below."""
    rows = [[str(len(cells) - n), *row] for n, row in enumerate(cells)]
    return [*rows, ["", *(str(x) for x in range(1, len(cells[0]) + 1))]]


def grid_lines(result: Result, decimals: int = DECIMALS) -> list[str]:
    world = result.world
    if world.tiles.size > NUMBERED_CELLS:
        one_each = arrows_of(result.policy)
        signs = [*(text[:1] or " " for text in ARROW_TEXTS), *KIND_SIGNS]
        arrows = draw(np.where(one_each, one_each, world.kinds + 16), signs)
        return ["Policy (the utilities of a world this large need CSV, JSON or NPZ)", arrows[:-1]]
    return [
        "Policy",
        *aligned(with_axes(arrow_cells(world, result.arrows))),
        "",
        "Utilities",
        *aligned(with_axes(number_cells(world, result.utilities, decimals))),
    ]


def q_rows(result: Result, decimals: int = DECIMALS) -> list[list[str]]:
    """A header, and the four Q-values of each cell where the robot acts. Empty with no Q."""
    if result.q is None:
        return []
    world, q = result.world, result.q.reshape(-1, 4)
    return [
        ["cell", *ACTIONS],
        *(
            [show_cell(world.xy(s)), *(show_number(v, decimals) for v in q[s].tolist())]
            for s in np.flatnonzero(world.kinds < TERMINAL).tolist()
        ),
    ]


def q_lines(result: Result, decimals: int = DECIMALS) -> list[str]:
    return [] if result.q is None else ["Q-values", *aligned(q_rows(result, decimals))]


def result_text(result: Result) -> str:
    """What the Python prompt shows: the grids too, if they fit on a screen."""
    world = result.world
    fits = world.width <= _PROMPT_WIDTH and world.height <= _PROMPT_HEIGHT
    grids = ["", *grid_lines(result)] if fits else []
    return "\n".join([describe_world(world), *summary_lines(result), *grids])


def write_arrows(result: Result, recipe: Recipe, path: Path) -> None:
    lines = [describe_world(result.world), *summary_lines(result), "", *grid_lines(result)]
    if result.q is not None and result.world.tiles.size <= NUMBERED_CELLS:
        lines += ["", *q_lines(result)]
    lines += [
        "",
        "* terminal, # wall, C cliff",
        *further_rules(result.world),
        f"Recipe: {json.dumps(recipe.as_dict())}",
        "",
    ]
    path.write_text("\n".join(lines), "utf-8", newline="\n")
