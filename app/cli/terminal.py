"""A world's values as a coloured grid, with as much detail as the terminal has room for."""

import numpy as np
from PIL import Image
from rich.color import Color
from rich.console import Console
from rich.style import Style
from rich.text import Text

from gridlab.core.formats.notation import arrow_cells
from gridlab.core.formats.picture import cell_colours, theme_colour
from gridlab.core.formats.text import number_cells
from gridlab.core.support.arrays import Bytes, Floats
from gridlab.core.support.numbers import show_number
from gridlab.core.world.cell import CLIFF, START, TERMINAL, WALL
from gridlab.core.world.world import World

_GUTTER = 5
_NUMBERED_ROWS, _ARROW_ROWS = 30, 70
_WORDS = {TERMINAL: "end", CLIFF: "cliff", WALL: ""}


def show_grid(world: World, values: Floats, arrows: Bytes | None, decimals: int) -> None:
    console = Console()
    colours = cell_colours(world, values)
    room = console.width - _GUTTER
    if world.height <= _ARROW_ROWS and 2 * world.width <= room:
        signs = arrow_cells(world, np.zeros(world.shape, np.uint8) if arrows is None else arrows)
        fewer_and_fewer = range(decimals, min(decimals, 1) - 1, -1)
        for shown in fewer_and_fewer if world.height <= _NUMBERED_ROWS else ():
            numbers = number_cells(world, values, shown)
            needed = max(5, *(len(number) for row in numbers for number in row)) + 1
            if (width := min(needed + 1, room // world.width)) >= needed:
                console.print(_cells(colours, _two_lines(world, signs, numbers), width))
                return
        console.print(_cells(colours, [[[s[0].strip("#.")] for s in row] for row in signs], 2))
    else:
        console.print(_heat_map(colours, console.width, 2 * max(console.height - 8, 32)))
    finite = values[np.isfinite(values)]
    if finite.size:
        console.print(
            Text(
                f"Values run from {show_number(finite.min())} to {show_number(finite.max())}: "
                "teal above 0, orange below.\nFor the numbers, use --json or --export.",
                "dim",
            )
        )


def _two_lines(
    world: World, signs: list[list[str]], numbers: list[list[str]]
) -> list[list[list[str]]]:
    return [
        [
            [
                _WORDS.get(kind, ("S " * (kind == START) + sign.strip(".")).strip()),
                number if kind < CLIFF else "",
            ]
            for kind, sign, number in zip(*row, strict=True)
        ]
        for row in zip(world.kinds.tolist(), signs, numbers, strict=True)
    ]


def _cells(colours: Bytes, labels: list[list[list[str]]], width: int) -> Text:
    """`labels` has the lines of each cell of each row."""
    ink, text = Color.from_rgb(*theme_colour("text")), Text(no_wrap=True)
    for n, row in enumerate(labels):
        styles = [Style(color=ink, bgcolor=Color.from_rgb(*rgb)) for rgb in colours[n].tolist()]
        for line, pieces in enumerate(zip(*row, strict=True)):
            text.append(f"{'' if line else len(labels) - n:>{_GUTTER - 1}} ", "dim")
            for piece, style in zip(pieces, styles, strict=True):
                text.append(piece.center(width), style)
            text.append("\n")
    every = 1 if width > 2 else 5
    axis = (f"{x if x % every == 0 or x == 1 else '':^{width}}" for x in range(1, len(row) + 1))
    return text.append(" " * _GUTTER + "".join(axis), "dim")


def _heat_map(colours: Bytes, columns: int, rows: int) -> Text:
    """Two pixels to a character, one above the other."""
    image = Image.fromarray(colours)
    image.thumbnail((columns, rows), Image.Resampling.BOX)
    pixels = [[Color.from_rgb(*rgb) for rgb in row] for row in np.asarray(image).tolist()]
    lines = []
    for n in range(0, len(pixels), 2):
        below = pixels[n + 1] if n + 1 < len(pixels) else [None] * image.width
        pairs = zip(pixels[n], below, strict=True)
        lines.append(Text.assemble(*(("▀", Style(color=a, bgcolor=b)) for a, b in pairs)))
    return Text("\n").join(lines)
