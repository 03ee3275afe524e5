"""What moves besides the robot: ghosts, and the coins and keys that it picks up."""

import math

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from gridlab.app.board.cell_art import amount, ghost_art
from gridlab.app.board.pose import ease
from gridlab.app.board.style import INK, BoardStyle, faint, fill_round
from gridlab.app.board.viewport import LABELLED, Viewport, square
from gridlab.core.world.move import Move
from gridlab.core.world.situations import Situation
from gridlab.core.world.world import World

_GLIDE = 0.25, 0.55
"""The part of a move's time in which ghosts move: they go after the robot."""
_PICK_UP = 0.55
"""When in a move's time the robot has all but arrived."""


def situation_during(move: Move, progress: float) -> Situation:
    return move.after if progress >= _PICK_UP else move.before


def ghost_size(style: BoardStyle, viewport: Viewport) -> float:
    return (
        viewport.cell * 0.66
        if viewport.cell >= LABELLED
        else max(viewport.cell * 0.95, style.em * 1.4)
    )


def paint_ghosts(
    painter: QPainter,
    style: BoardStyle,
    viewport: Viewport,
    world: World,
    situation: Situation,
    move: Move | None,
    progress: float,
) -> None:
    """Where `situation` has them, or on their way there during `move`."""
    ghosts, side = world.layout.situations.ghosts, ghost_size(style, viewport)
    origins, targets, t = situation.ghosts, situation.ghosts, 1.0
    if move and len(move.after.ghosts) == len(move.before.ghosts) == len(ghosts):
        origins, targets = move.before.ghosts, move.after.ghosts
        t = min(max((progress - _GLIDE[0]) / (_GLIDE[1] - _GLIDE[0]), 0), 1)
    for ghost, origin, target in zip(ghosts, origins, targets, strict=True):
        start = viewport.centre(*origin)
        centre = start + (viewport.centre(*target) - start) * ease(t)
        if not viewport.area.contains(centre):
            continue
        if move and target == move.arrived:
            # It looms over the robot that it has met, so that both can be seen.
            centre += QPointF(-0.5, -0.2) * side * t
        labelled = viewport.cell >= LABELLED
        centre -= QPointF(0, side * (0.14 * labelled + 0.12 * math.sin(math.pi * t)))
        style.draw(painter, ghost_art(ghost.reward), square(centre, side))
        if labelled and not (move and target == move.arrived):
            size, at = style.type_size(viewport.cell, 0.12, 0.22), centre + QPointF(0, side * 0.66)
            tag = QRectF(0, 0, style.width(amount(ghost.reward), size, True) + size, size * 1.25)
            tag.moveCenter(at)
            fill_round(painter, tag, size / 2, faint("#ffffff", 0.9))
            style.write(painter, at, amount(ghost.reward), size, INK, bold=True)


def paint_pick_up(
    painter: QPainter, style: BoardStyle, viewport: Viewport, move: Move, progress: float
) -> None:
    """What the robot has just taken leaps over its head, spinning, and fades."""
    arts = ["coin"] * (move.after.coins != move.before.coins)
    arts += [f"key-{colour}" for colour in move.after.keys if colour not in move.before.keys]
    if not (arts and _PICK_UP <= progress < 1):
        return
    t, side = (progress - _PICK_UP) / (1 - _PICK_UP), ghost_size(style, viewport)
    painter.save()
    painter.setOpacity(1 - t**4)
    painter.translate(viewport.centre(*move.arrived) - QPointF(0, side * 0.95 * math.sqrt(t)))
    painter.scale(math.cos(2 * math.pi * t), 1)
    style.draw(painter, arts[0], square(QPointF(), side * 0.75))
    painter.restore()
