"""A world's values as a coloured grid, with as much detail as the terminal has room for."""

from typing import NamedTuple

import numpy as np
from PIL import Image
from rich.color import Color
from rich.console import Console
from rich.style import Style
from rich.text import Text

from gridlab.core.formats.display.colour_scale import INK, cell_colours
from gridlab.core.formats.display.marks import ITEM_LETTERS, item_letter, items_in
from gridlab.core.formats.display.text import number_cells
from gridlab.core.formats.notation import arrow_cells
from gridlab.core.mdp.policy import Arrows
from gridlab.core.support.arrays import Bytes, Floats
from gridlab.core.support.numbers import show_number
from gridlab.core.world.cell import CLIFF, TERMINAL, WALL
from gridlab.core.world.world import World

_GUTTER = 5
_NUMBERED_ROWS, _ARROW_ROWS = 30, 70
"""Taller grids than these would take several screens."""
_MOST_ARROWS = 4
_WORDS = {TERMINAL: "end", CLIFF: "cliff", WALL: ""}


class _Label(NamedTuple):
    lines: tuple[str, ...]
    barred: tuple[str, ...] = ()


def show_grid(
    world: World, values: Floats, arrows: Arrows | None, decimals: int, situation: int = 0
) -> None:
    console = Console()
    colours, room = cell_colours(world, values), console.width - _GUTTER
    if world.height > _ARROW_ROWS or 2 * world.width > room:
        console.print(_heat_map(colours, console.width, 2 * max(console.height - 8, 32)))
        console.print(_scale_note(values))
        return
    signs = arrow_cells(world, np.zeros(world.shape, np.uint8) if arrows is None else arrows)
    items = {at: item_letter(cell) for at, cell in items_in(world, situation)}
    fewer_and_fewer = range(decimals, min(decimals, 1) - 1, -1)
    for shown in fewer_and_fewer if world.height <= _NUMBERED_ROWS else ():
        labels = _two_lines(world, signs, items, number_cells(world, values, shown))
        needed = max(5, *(len(line) for label in labels for line in label.lines)) + 1
        if (width := min(needed + 1, room // world.width)) >= needed:
            console.print(_cells(colours, labels, width))
            break
    else:
        firsts = (sign[0].strip("#.") for row in signs for sign in row)
        labels = [_Label((items.get(s, "") + a,)) for s, a in enumerate(firsts)]
        console.print(_cells(colours, labels, 2))
        console.print(_scale_note(values))
    if items:
        key = (f"{sign} {item}" for sign, item in ITEM_LETTERS.items() if sign in items.values())
        console.print(Text(" " * _GUTTER + ", ".join(key), "dim"))


def _two_lines(
    world: World, signs: list[list[str]], items: dict[int, str], numbers: list[list[str]]
) -> list[_Label]:
    labels = []
    for s, (row, column) in enumerate(np.ndindex(world.shape)):
        cell, sign = world.palette[world.tiles[row, column]], signs[row][column].strip(".")
        if len(sign) > _MOST_ARROWS:
            sign = sign[: _MOST_ARROWS - 1] + "…"
        letter = "S" if cell.start else items.get(s, "")
        top = _WORDS.get(cell.kind, f"{letter} {sign}".strip())
        labels.append(_Label((top, numbers[row][column] * (cell.kind < CLIFF)), cell.barred))
    return labels


def _cells(colours: Bytes, labels: list[_Label], width: int) -> Text:
    """`labels` are in reading order."""
    (rows, columns), lines = colours.shape[:2], len(labels[0].lines)
    text = Text(no_wrap=True)
    for row, line in np.ndindex(rows, lines):
        text.append(f"{'' if line else rows - row:>{_GUTTER - 1}} ", "dim")
        for column, rgb in enumerate(colours[row].tolist()):
            pieces, barred = labels[row * columns + column]
            piece = pieces[line].center(width)
            piece = "▏" + piece[1:] if "left" in barred and piece[0] == " " else piece
            piece = piece[:-1] + "▕" if "right" in barred and piece[-1] == " " else piece
            over, under = "up" in barred and not line, "down" in barred and line == lines - 1
            paper = Color.from_rgb(*rgb)
            text.append(piece, Style(color=INK, bgcolor=paper, overline=over, underline=under))
        text.append("\n")
    every = 1 if width > 2 else 5
    axis = (f"{x if x % every == 0 or x == 1 else '':^{width}}" for x in range(1, columns + 1))
    return text.append(" " * _GUTTER + "".join(axis), "dim")


def _scale_note(values: Floats) -> Text:
    finite = values[np.isfinite(values)]
    if not finite.size:
        return Text()
    return Text(
        f"Values run from {show_number(finite.min())} (blue) to {show_number(finite.max())} "
        "(yellow). For the numbers, use --json or --export.",
        "dim",
    )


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
