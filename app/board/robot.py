"""The robot, and the labels that tell the story of its move."""

import math
from typing import Literal, TypeAlias

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from gridlab.app.board.cell_art import settled
from gridlab.app.board.ghosts import paint_ghosts, paint_pick_up
from gridlab.app.board.pose import Pose, ease
from gridlab.app.board.scene import Scene
from gridlab.app.board.sectors import paint_arrow
from gridlab.app.board.style import (
    AMBER,
    INK,
    ON_AMBER,
    PORTAL_INK,
    WIND,
    BoardStyle,
    faint,
    fill_round,
    outline,
    pen,
)
from gridlab.app.board.viewport import LABELLED, OVERHANG, Viewport, clamped, inset, square
from gridlab.core.support.numbers import show_setting
from gridlab.core.world.cell import DX, DY
from gridlab.core.world.move import Move

Room: TypeAlias = Literal["all", "top", "middle"]
"""What is left of a cell for the robot: the top above a number, or the middle among Q-values."""
_PLATE = "#16202f"
"""Dark in both themes, behind the white robot and what it was paid."""


def robot_size(style: BoardStyle, viewport: Viewport) -> float:
    """Clear of the number in a cell that has one, and never too small to see."""
    return (
        max(viewport.cell * 0.62, 31)
        if viewport.cell >= LABELLED
        else max(viewport.cell * 0.85, style.em * 1.6)
    )


def reach_of(style: BoardStyle, viewport: Viewport, told: Move | None) -> tuple[float, float]:
    """How far from the middle of its cells a robot, and the story of `told`, can be painted."""
    around = max(viewport.cell * 0.9, style.em * 2.2)
    if not told:
        return around, around
    size = _label_size(style, viewport)
    # A label that meets an edge of the board slides along by up to half its width.
    longest = max(style.width(describe_move(told), size, bold=True), size * 9) + size * 1.2
    return max(around + size * 5, longest), around + size * 2


def _paint_robot(
    painter: QPainter,
    style: BoardStyle,
    viewport: Viewport,
    pose: Pose,
    room: Room,
    keys: tuple[str, ...],
) -> None:
    side, centre = robot_size(style, viewport), viewport.centre(pose.x, pose.y)
    if viewport.cell < LABELLED:
        halo = square(centre, side * 1.45)
        fill_round(painter, halo, side, faint(_PLATE, 0.8))
        outline(painter, halo, side, pen(AMBER, 2))
    elif room == "middle":
        side *= 0.4
    elif room == "all":
        side = viewport.cell * 0.8
    else:
        centre -= QPointF(0, viewport.cell * 0.1)
    if 0 < pose.confetti < 1:
        _paint_confetti(painter, style, centre, side, pose.confetti)
    side *= pose.size
    if side < 1:
        return
    shadow = QRectF(centre.x() - side * 0.3, centre.y() + side * 0.42, side * 0.6, side * 0.1)
    fill_round(painter, shadow, side, faint("#000000", 0.22))
    painter.save()
    painter.translate(centre - QPointF(0, pose.hop * viewport.cell))
    painter.rotate(pose.lean)
    painter.scale(1 + pose.squash, 1 - pose.squash)
    body = square(QPointF(), side)
    for hand in (-1, 1):
        lift = max(hand * pose.stride, 0) * 0.07
        style.draw(painter, "foot", body.translated((hand + 1) * 0.125 * side, -lift * side))
        shoulder = body.translated(hand * (0.25 + 0.07 * pose.arms) * side, 0.2 * side)
        style.draw(painter, "arm", shoulder, turn=-hand * (20 + 100 * pose.arms) + 22 * pose.stride)
    # The visor slides toward where it faces and the eyes further, so the head seems to turn.
    glance = QPointF(DX[pose.facing] * 0.055, -DY[pose.facing] * 0.042) * side
    style.draw(painter, "robot", body)
    style.draw(painter, "visor", body.translated(glance))
    style.draw(painter, f"face-{pose.mood}", body.translated(glance * 1.8))
    for n, colour in enumerate(keys):
        # Two in each hand.
        hand, row = (-1, 1)[n % 2], n // 2
        held = square(QPointF(hand * 0.5, 0.27 - 0.3 * row) * side, side * 0.5)
        style.draw(painter, f"key-{colour}", held)
    painter.restore()


def _paint_confetti(
    painter: QPainter, style: BoardStyle, centre: QPointF, side: float, t: float
) -> None:
    series = style.theme.series
    for n in range(14):
        flown = side * (0.45 + (0.3 + 0.14 * (n % 3)) * math.sqrt(t))
        at = centre + QLineF.fromPolar(flown, n * 360 / 14).p2() + QPointF(0, side * 0.2 * t * t)
        fill_round(painter, square(at, side * 0.11 * (1 - t**3)), n % 2 * side, series[n % 6])


def _paint_beacon(painter: QPainter, style: BoardStyle, viewport: Viewport, pose: Pose) -> None:
    """At the edge of the board, pointing at a robot that is out of sight."""
    there, em = viewport.centre(pose.x, pose.y), style.em
    at = clamped(there, inset(viewport.area, em * 2.2))
    way = QLineF(at, there).unitVector()
    fill_round(painter, square(at, em * 2.2), em * 2, faint(_PLATE, 0.8))
    outline(painter, square(at, em * 2.2), em * 2, pen(AMBER, 2))
    paint_arrow(painter, way.pointAt(em * 1.1), way.pointAt(em * 2), em * 0.5)
    style.draw(painter, "minibot", square(at, em * 1.4))


def describe_move(move: Move) -> str:
    """What happened, if it was more than a plain step."""
    blown = move.rested != move.stepped and not move.teleported
    events = (
        (move.mishap, not move.teleported),
        ("bumped", move.bumped),
        ("blown by the wind", blown),
        ("through the portal", move.teleported),
        ("fell off the cliff", move.fell),
        *((f"took the {key} key", key not in move.before.keys) for key in move.after.keys),
        ("caught!", move.met),
    )
    return ", ".join(text for text, happened in events if text and happened)


def _paint_trail(
    painter: QPainter, style: BoardStyle, viewport: Viewport, move: Move, pose: Pose
) -> None:
    """Under the robot: the way it meant to go, and the way it was carried."""
    if move.meant is None or not viewport.near:
        return
    cell, width = viewport.cell, max(1.5, viewport.cell * 0.02)
    if move.teleported:
        painter.setPen(pen(PORTAL_INK, width, dashed=True))
        painter.drawLine(viewport.centre(*move.origin), viewport.centre(*move.rested))
        return
    if move.rested != move.stepped:
        painter.setPen(pen(WIND, width, dashed=True))
        painter.drawLine(viewport.centre(*move.stepped), viewport.centre(*move.rested))
    if move.slipped:
        # The way it meant is an arrow beside the cell's own, on the side to which it slipped.
        way = QPointF(DX[move.meant], -DY[move.meant]) * cell
        went = QPointF(DX[move.direction], -DY[move.direction]) * cell
        sideways = QPointF.dotProduct(way, went) == 0 and not went.isNull() and not move.bumped
        tail = viewport.centre(*move.origin) - QPointF(0, cell * 0.05)
        if sideways:
            tail += went * 0.3
        elif way.x():
            tail += way * 0.3 + QPointF(0, cell * 0.18)
        else:
            tail += QPointF(cell * (0.38 if went.x() < 0 else -0.38), 0)
        for line in (pen(INK, width * 2.4), pen(AMBER, width * 1.2)):
            painter.setPen(line)
            paint_arrow(painter, tail, tail + way * 0.3, cell * 0.09)
        if sideways:
            settled = move.rested != move.stepped or move.fell
            here = viewport.centre(*(move.stepped if settled else (pose.x, pose.y)))
            here -= QPointF(0, cell * 0.05)
            painter.setPen(pen(AMBER, width * 1.2, dashed=True))
            if QPointF.dotProduct(here - tail, went) > 0:
                painter.drawLine(tail, here)


def _label_size(style: BoardStyle, viewport: Viewport) -> float:
    return min(max(style.em * 0.95, viewport.cell * 0.095), style.em * 1.5)


def _paint_labels(
    painter: QPainter, style: BoardStyle, viewport: Viewport, move: Move, progress: float
) -> None:
    """Over the robot: what the step paid, and what went wrong."""
    size = _label_size(style, viewport)
    reach = max(viewport.cell / 2, robot_size(style, viewport) * 0.8)
    there = viewport.centre(*move.rested)
    if progress > 0.4:
        rise = size * 0.6 * (1 - ease(min((progress - 0.4) / 0.4, 1)))
        paid = show_setting(move.reward, signed=True, digits=6)
        ink = "#7dffcf" if move.reward > 0 else "#ffc2a6" if move.reward < 0 else "#ffffff"
        # Beside the head, on whichever side has room.
        clear = (
            robot_size(style, viewport) * 0.36 + style.width(paid, size, bold=True) / 2 + size * 0.6
        )
        side = -1 if there.x() + 2 * clear > viewport.shown.right() + style.em else 1
        at = there + QPointF(side * clear, size - reach * 0.9 + rise)
        _pill(painter, style, viewport, at, paid, size, _PLATE, ink)
    # What is yet to happen is not told before its time.
    if (text := describe_move(move)) and (
        progress > 0.5 or not (move.met or move.before.keys != move.after.keys)
    ):
        # Clear of the whole step: above it if there is room, and else below.
        heights = [there.y()]
        if not move.teleported:
            heights += [viewport.centre(*at).y() for at in (move.origin, move.stepped)]
        above = min(heights) - reach - size * 0.3
        if above - size < viewport.area.top():
            above = max(heights) + reach + size * 0.6
        _pill(painter, style, viewport, QPointF(there.x(), above), text, size, AMBER, ON_AMBER)


def _pill(
    painter: QPainter,
    style: BoardStyle,
    viewport: Viewport,
    centre: QPointF,
    text: str,
    size: float,
    colour: str,
    ink: str,
) -> None:
    pill = QRectF(0, 0, style.width(text, size, bold=True) + size * 1.2, size * 1.6)
    pill.moveCenter(centre)
    if viewport.area.intersects(pill):
        room = inset(viewport.area, 1)
        pill.moveLeft(max(min(pill.left(), room.right() - pill.width()), room.left()))
        pill.moveTop(max(min(pill.top(), room.bottom() - pill.height()), room.top()))
        fill_round(painter, pill, size * 0.8, colour)
        style.write(painter, pill.center(), text, size, ink, bold=True)


def paint_actors(
    painter: QPainter,
    style: BoardStyle,
    viewport: Viewport,
    scene: Scene,
    pose: Pose | None,
    move: Move | None,
    progress: float,
    told: bool = True,
    shows_q: bool = False,
) -> None:
    """The ghosts, and the robot in `pose`, so far through `move`, whose story may be `told`."""
    situation = settled(scene.world, scene.situation)
    bare = scene.scenic and not viewport.zoomed
    room: Room = "middle" if shows_q else "all" if bare else "top"
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setClipRect(inset(viewport.area, -OVERHANG * style.em), Qt.ClipOperation.IntersectClip)
    paint_ghosts(painter, style, viewport, scene.world, situation, move, progress)
    if pose and inset(viewport.area, -viewport.cell * 0.3).contains(
        viewport.centre(pose.x, pose.y)
    ):
        if move and told:
            _paint_trail(painter, style, viewport, move, pose)
        _paint_robot(painter, style, viewport, pose, room, situation.keys)
        if move and told:
            paint_pick_up(painter, style, viewport, move, progress)
            _paint_labels(painter, style, viewport, move, progress)
    elif pose:
        _paint_beacon(painter, style, viewport, pose)
    painter.restore()
