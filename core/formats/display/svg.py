"""A world or a result as SVG that needs no Qt, for notebooks."""

import base64
import io
from collections.abc import Sequence
from html import escape

import numpy as np

from gridlab.core.formats.display.colour_scale import INK, cell_colours
from gridlab.core.formats.display.marks import (
    Caption,
    Mark,
    cell_labels,
    ground_colours,
    ground_marks,
    item_marks,
    stacked,
)
from gridlab.core.formats.display.text import number_cells
from gridlab.core.formats.notation import arrow_cells, one_line, shown_arrows, situation_note
from gridlab.core.mdp.results import Result
from gridlab.core.support.arrays import Bytes
from gridlab.core.world.cell import CLIFF, Cell
from gridlab.core.world.world import World

_LABELLED_SIDE, _CELL_DIGITS = 24, 6
_CELL, _MARGIN, _LARGEST = 56, 28, 720


def world_svg(world: World) -> str:
    drawings = [_drawn(ground_marks(c) + cell_labels(c) + item_marks(c)) for c in _cells(world)]
    return _svg(world, world.name, ground_colours(world), drawings)


def result_svg(result: Result) -> str | None:
    """None for a table, which a notebook then shows as text."""
    world, drawings = result.world, []
    if not isinstance(world, World):
        return None
    if cells := _cells(world):
        arrows = arrow_cells(world, shown_arrows(result))
        texts = (np.ravel(rows).tolist() for rows in (arrows, _short_numbers(result)))
        for cell, signs, number in zip(cells, *texts, strict=True):
            labels = stacked(signs.replace("*", "end"), number) if cell.kind < CLIFF else []
            items = item_marks(cell)
            if signs == ".":  # a locked door, or a ghost: the robot cannot choose there
                drawings.append(_drawn(ground_marks(cell) + items))
            else:
                badge = f'<g transform="scale(0.4)">{_drawn(items)}</g>' * bool(items)
                drawings.append(_drawn(ground_marks(cell) + (labels or cell_labels(cell))) + badge)
    title = f"{world.name}: {result.method}{situation_note(world, 0)}"
    return _svg(world, title, cell_colours(world, result.utilities), drawings)


def _cells(world: World) -> list[Cell]:
    """In reading order; none if they would be too small to mark."""
    marked = max(world.shape) <= _LABELLED_SIDE
    return [world.palette[tile] for tile in world.tiles.flat] if marked else []


def _short_numbers(result: Result) -> list[list[str]]:
    for decimals in (3, 2, 1, 0):
        numbers = number_cells(result.world, result.utilities, decimals)
        if all(len(number) <= _CELL_DIGITS for row in numbers for number in row):
            break
    return numbers


def _svg(world: World, title: str, colours: Bytes, drawings: list[str]) -> str:
    side = _CELL if drawings else _LARGEST / max(world.shape)
    width, height = side * world.width, side * world.height
    parts = [f'<text y="-10" text-anchor="start">{escape(one_line(title))}</text>']
    if drawings:
        parts += _marked_cells(world, colours, drawings)
    else:
        parts.append(
            f'<image width="{width:g}" height="{height:g}" style="image-rendering:pixelated" '
            f'href="data:image/png;base64,{_png(colours)}"/>'
        )
    for x in range(1, world.width + 1) if drawings else (1, world.width):
        parts.append(f'<text x="{(x - 0.5) * side:g}" y="{height + 18:g}">{x}</text>')
    for y in range(1, world.height + 1) if drawings else (1, world.height):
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
        f'text-anchor="middle" fill="{INK}">{"".join(parts)}</g></svg>'
    )


def _marked_cells(world: World, colours: Bytes, drawings: list[str]) -> list[str]:
    return [
        f'<g transform="translate({column * _CELL} {row * _CELL}) scale({_CELL / 100})">'
        f'<rect x="2" y="2" width="96" height="96" rx="8" '
        f'fill="#{colours[row, column].tobytes().hex()}"/>{drawing}</g>'
        for (row, column), drawing in zip(np.ndindex(world.shape), drawings, strict=True)
    ]


def _drawn(marks: Sequence[Mark]) -> str:
    return "".join(
        # The baseline is a third of the size below the middle.
        f'<text x="50" y="{mark.y + mark.size / 3:.0f}" font-size="{mark.size:.0f}">'
        f"{escape(mark.text)}</text>"
        if isinstance(mark, Caption)
        else f'<polygon points="{" ".join(map("{:.1f}".format, np.ravel(mark.points)))}" '
        f'fill="{mark.fill or "none"}" stroke="{mark.outline or "none"}" stroke-width="2"/>'
        for mark in marks
    )


def _png(colours: Bytes) -> str:
    from PIL import Image

    data = io.BytesIO()
    image = Image.fromarray(colours)
    if zoom := _LARGEST // max(image.size):  # some viewers would blur it
        image = image.resize((image.width * zoom, image.height * zoom), Image.Resampling.NEAREST)
    image.thumbnail((_LARGEST, _LARGEST), Image.Resampling.BOX)
    image.save(data, "PNG")
    return base64.b64encode(data.getvalue()).decode()
