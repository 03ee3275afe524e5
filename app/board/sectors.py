"""How a cell is shared among its actions, to show a Q-value for each. A cell is 1 by 1 here."""

from functools import cache

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPolygonF

from gridlab.core.world.cell import DX, DY, STAY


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
