"""A cell's actions: their arrows, and the sectors of a 1×1 cell in which their Q-values go."""

import math
from functools import cache
from typing import TypeAlias

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPolygonF

from gridlab.app.board.style import pen
from gridlab.core.world.cell import DX, DY, STAY

CellArrows: TypeAlias = tuple[tuple[int, float], ...]
"""The direction and length of each: 1 for the best and for ties, or else its chance."""
ARROW_HEIGHT = 0.44
"""How far down a cell its arrows are, when it has a number under them."""


def heading(direction: int) -> QPointF:
    """One step on the screen, where y runs down."""
    return QPointF(DX[direction], -DY[direction])


def number_width(directions: tuple[int, ...]) -> float:
    """The room for each action's number: a row holds two of them, or three."""
    return 0.31 if max(directions) >= STAY else 0.43


def number_place(direction: int, directions: tuple[int, ...]) -> QPointF:
    across = 0.485 - number_width(directions) / 2
    return QPointF(0.5 + DX[direction] * across, 0.5 - DY[direction] * 0.32)


@cache
def sectors(directions: tuple[int, ...]) -> tuple[QPolygonF, ...]:
    """Each action gets the points that are nearest to it: triangles for four, blocks for nine."""
    sites = [QPointF(0.5, 0.5) + heading(direction) / 3 for direction in directions]
    result = []
    for site in sites:
        sector = QPolygonF(QRectF(0, 0, 1, 1))
        for other in sites:
            if other != site:
                sector = sector.intersected(_nearer(site, other))
        result.append(sector)
    return tuple(result)


def _nearer(site: QPointF, other: QPointF) -> QPolygonF:
    """Enough of the half plane that is nearer to `site` to cover a cell."""
    middle, away = (site + other) / 2, (site - other) * (4 / QLineF(site, other).length())
    along = QPointF(-away.y(), away.x())
    corners = along, along + away, away - along, -along
    return QPolygonF([middle + corner for corner in corners])


def paint_arrow(painter: QPainter, tail: QPointF, tip: QPointF, head: float) -> None:
    """With the painter's pen. The head is solid even if the shaft is dashed."""
    painter.drawLine(tail, tip)
    shaft, angle = painter.pen(), QLineF(tip, tail).angle()
    painter.setPen(pen(shaft.color(), shaft.widthF()))
    left, right = (tip + QLineF.fromPolar(head, angle + turn).p2() for turn in (-40, 40))
    painter.drawPolyline([left, tip, right])
    painter.setPen(shaft)


def paint_arrows(
    painter: QPainter, centre: QPointF, reach: float, arrows: CellArrows, ink: QColor
) -> None:
    """One arrow lies across `centre`, and several share a tail. To stay is a ring."""
    painter.setPen(pen(ink, max(1.2, reach * 0.18)))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    ways = [(unit(direction) * reach, length) for direction, length in arrows]
    if len(ways) == 1 and arrows[0][0] != STAY:
        paint_arrow(painter, centre - ways[0][0], centre + ways[0][0], reach * 0.7)
        return
    # A lone arrow is twice `reach` long, and so is a chance of 1 among others.
    tied = all(length == 1 for _, length in ways)
    crowded = any(direction > STAY for direction, _ in arrows)
    tips = [way * (1.2 + 0.3 * crowded if tied else 0.35 + 1.9 * length) for way, length in ways]
    xs, ys = [0, *(tip.x() for tip in tips)], [0, *(tip.y() for tip in tips)]
    tail = centre - QPointF(min(xs) + max(xs), min(ys) + max(ys)) / 2
    for tip, (_, length) in zip(tips, ways, strict=True):
        if tip.isNull():
            radius = reach * length**0.5 * (0.55 if len(ways) == 1 else 0.35)
            painter.drawEllipse(tail, radius, radius)
        else:
            head = reach * (0.6 if crowded else 1) * (0.45 if tied else 0.2 + 0.5 * length)
            paint_arrow(painter, tail, tail + tip, head)


def paint_darts(
    painter: QPainter, centre: QPointF, reach: float, arrows: CellArrows, ink: QColor
) -> None:
    """For small cells, where whole arrows would make a thicket: one dart along their mean."""
    way = sum((unit(direction) * length for direction, length in arrows), QPointF())
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(ink)
    if (size := math.hypot(way.x(), way.y())) < 0.1:
        painter.drawEllipse(centre, reach * 0.4, reach * 0.4)
        return
    way *= reach * min(size, 1) ** 0.5 / size
    across = QPointF(-way.y(), way.x()) * 0.8
    back = centre - way * 0.8
    painter.drawPolygon([centre + way, back + across, centre - way * 0.35, back - across])


def unit(direction: int) -> QPointF:
    way = heading(direction)
    return way / (math.hypot(way.x(), way.y()) or 1)
