"""A simple picture of a world or a result that needs no Qt: for notebooks and terminals."""

import base64
import io
import tomllib
from functools import cache
from html import escape

import numpy as np

from gridlab.core.formats.notation import arrow_cells, one_line
from gridlab.core.formats.text import number_cells
from gridlab.core.mdp.results import Result
from gridlab.core.support.arrays import Bytes, Floats
from gridlab.core.support.assets import ASSETS
from gridlab.core.support.numbers import show_setting
from gridlab.core.world.cell import CLIFF, PORTAL, START, TERMINAL, WALL, Cell, show_cell
from gridlab.core.world.world import World

_LABELLED_SIDE, _CELL_DIGITS = 24, 6
_CELL, _MARGIN, _LARGEST = 56, 28, 720


@cache
def theme_colour(name: str) -> tuple[int, ...]:
    """Red, green and blue, from the light theme."""
    code = tomllib.loads((ASSETS / "theme" / "light.toml").read_text("utf-8"))[name]
    return tuple(bytes.fromhex(code[1:]))


def cell_colours(world: World, values: Floats, scale: float | None = None) -> Bytes:
    """(height, width, 3): the theme's `bad` for the lowest values, and `good` for the highest."""
    acted_on = values[np.isfinite(values) & (world.kinds < TERMINAL)]
    finite = acted_on if acted_on.any() else values[np.isfinite(values)]
    scale = scale or np.abs(finite).max(initial=0) or 1.0
    shade = np.nan_to_num(values / scale).clip(-1, 1)
    floor, good, bad, wall = (theme_colour(name) for name in ("floor", "good", "bad", "wall"))
    colours = np.stack(
        [np.interp(shade, (-1, 0, 1), channel) for channel in zip(bad, floor, good, strict=True)],
        -1,
    ).astype(np.uint8)
    colours[world.kinds == WALL], colours[world.kinds == CLIFF] = wall, np.add(wall, bad) // 2
    return colours


def world_svg(world: World) -> str:
    colours = cell_colours(world, world.layer(lambda cell: _appeal(cell, world), float), 1.0)
    labels = None
    if max(world.shape) <= _LABELLED_SIDE:
        labels = [[_labels(world.palette[tile]) for tile in row] for row in world.tiles.tolist()]
    else:
        colours[world.kinds == START] = theme_colour("accent")
    return _svg(world, world.name, colours, labels)


def _appeal(cell: Cell, world: World) -> float:
    """From -1 to 1: whether a cell pays less or more than plain floor, terminals most of all."""
    extra = 0.0 if cell.reward is None else cell.reward - world.living_reward
    return float(np.sign(extra)) * (1 if cell.terminal else 0.4)


def result_svg(result: Result) -> str:
    world = result.world
    labels = None
    if max(world.shape) <= _LABELLED_SIDE:
        arrows, numbers = arrow_cells(world, result.arrows), _short_numbers(result)
        signs = {"#": ("", ""), "C": ("cliff", "")}
        labels = [
            [signs.get(a, (a.replace("*", "end"), n)) for a, n in zip(*row, strict=True)]
            for row in zip(arrows, numbers, strict=True)
        ]
    title = f"{world.name}: {result.method}"
    return _svg(world, title, cell_colours(world, result.utilities), labels)


def _short_numbers(result: Result) -> list[list[str]]:
    for decimals in (3, 2, 1, 0):
        numbers = number_cells(result.world, result.utilities, decimals)
        if all(len(number) <= _CELL_DIGITS for row in numbers for number in row):
            break
    return numbers


def _labels(cell: Cell) -> tuple[str, str]:
    words = [("", "start", "", "end", "cliff", "")[cell.kind]]
    if cell.kind == PORTAL and cell.portal:
        words = [f"↷{show_cell(cell.portal)}"]
    elif cell.kind < PORTAL:
        words += ["ice" * (cell.noise is not None)]
        for signs, push in zip(("⇠⇢", "⇣⇡"), cell.wind, strict=True):
            words += [f"{signs[push > 0]}{abs(push)}" * bool(push)]
    reward = "" if cell.reward is None else show_setting(cell.reward, signed=True, digits=4)
    return " ".join(filter(None, words)), reward


def _svg(
    world: World, title: str, colours: Bytes, labels: list[list[tuple[str, str]]] | None
) -> str:
    side = _CELL if labels else _LARGEST / max(world.shape)
    width, height = side * world.width, side * world.height
    parts = [f'<text y="-10" text-anchor="start">{escape(one_line(title))}</text>']
    if labels:
        parts += _labelled_cells(world, colours, labels)
    else:
        parts.append(
            f'<image width="{width:g}" height="{height:g}" style="image-rendering:pixelated" '
            f'href="data:image/png;base64,{_png(colours)}"/>'
        )
    for x in range(1, world.width + 1) if labels else (1, world.width):
        parts.append(f'<text x="{(x - 0.5) * side:g}" y="{height + 18:g}">{x}</text>')
    for y in range(1, world.height + 1) if labels else (1, world.height):
        parts.append(
            f'<text x="-4" y="{height - (y - 0.5) * side + 5:g}" text-anchor="end">{y}</text>'
        )
    left = _MARGIN + 10
    box = max(width, 8 * len(title[:80])) + left + _MARGIN, height + 2 * _MARGIN
    shrink = min(1, 1.4 * _LARGEST / box[0])
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{box[0] * shrink:.0f}" '
        f'height="{box[1] * shrink:.0f}" viewBox="0 0 {box[0]:g} {box[1]:g}">'
        '<rect width="100%" height="100%" fill="white"/>'
        f'<g transform="translate({left} {_MARGIN})" font-family="sans-serif" font-size="13" '
        f'text-anchor="middle" fill="rgb{theme_colour("text")}">{"".join(parts)}</g></svg>'
    )


def _labelled_cells(world: World, colours: Bytes, labels: list[list[tuple[str, str]]]) -> list[str]:
    parts = []
    for row, column in np.ndindex(world.shape):
        x, y = column * _CELL, row * _CELL
        parts.append(
            f'<rect x="{x + 1}" y="{y + 1}" width="{_CELL - 2}" height="{_CELL - 2}" rx="5" '
            f'fill="#{colours[row, column].tobytes().hex()}"/>'
        )
        parts += [
            f'<text x="{x + _CELL // 2}" y="{y + drop}">{text}</text>'
            for text, drop in zip(labels[row][column], (24, 43), strict=True)
            if text
        ]
    return parts


def _png(colours: Bytes) -> str:
    from PIL import Image

    data = io.BytesIO()
    image = Image.fromarray(colours)
    if zoom := _LARGEST // max(image.size):  # some viewers would blur it
        image = image.resize((image.width * zoom, image.height * zoom), Image.Resampling.NEAREST)
    image.thumbnail((_LARGEST, _LARGEST), Image.Resampling.BOX)
    image.save(data, "PNG")
    return base64.b64encode(data.getvalue()).decode()
