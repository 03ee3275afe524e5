"""Many small things at once: a crowd of robots, and one robot's footprints."""

import math

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPixmap, QPolygonF, QTransform

from gridlab.app.board.pose import ease
from gridlab.app.board.style import INK
from gridlab.app.board.viewport import Viewport, inset
from gridlab.app.theme.art import drawing, rendered
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.world.move import Move

_GOLDEN_ANGLE = 2.399963
_MOST_PRINTS = 3000


def crowd_places(cells: Ints, shape: tuple[int, int]) -> Floats:
    """(robots, 2): across and down, in cells. Each robot has its own spot in whatever cell."""
    robots = np.arange(len(cells))
    angle, radius = robots * _GOLDEN_ANGLE, np.sqrt((robots + 0.5) / max(len(cells), 1))
    rows, columns = np.divmod(cells, shape[1])
    across = columns + 0.5 + 0.38 * radius * np.cos(angle)
    return np.column_stack([across, rows + 0.41 + 0.28 * radius * np.sin(angle)])


def paint_crowd(
    painter: QPainter, viewport: Viewport, before: Floats, after: Floats, progress: float
) -> None:
    share = min(max(2.4 / max(len(after), 1) ** 0.5, 0.1), 0.3)
    side = round(min(max(viewport.cell * share, 9), 40) * viewport.ratio)
    sprite = QPixmap.fromImage(rendered(drawing("minibot", INK), side))
    cells = before + (after - before) * ease(progress)
    places = cells * viewport.cell + (viewport.left, viewport.top)
    corners = (places * viewport.ratio - side / 2).round().astype(int)
    painter.save()
    painter.setClipRect(inset(viewport.shown, -side / 2), Qt.ClipOperation.IntersectClip)
    painter.scale(1 / viewport.ratio, 1 / viewport.ratio)
    # Those further down stand in front.
    for x, y in corners[np.argsort(corners[:, 1], kind="stable")].tolist():
        painter.drawPixmap(x, y, sprite)
    painter.restore()


class Footprints:
    """Where the robot has been in this episode. From far off, its steps are too small to see."""

    def __init__(self) -> None:
        self._points = QPolygonF()
        self._ended = False
        self._last = 0, 0

    def clear(self) -> bool:
        """Whether there were any."""
        had, self._points = not self._points.isEmpty(), QPolygonF()
        return had

    def add(self, move: Move, side: int) -> bool:
        """Whether older ones were dropped. `side` is the world's longer one."""
        # At speed only some moves are shown, and prints that lie far apart would be mere specks.
        leapt = math.dist(self._last, move.origin) > side / 10
        dropped = (self._ended or leapt) and self.clear()
        if self._points.size() >= _MOST_PRINTS:
            self._points.remove(0, _MOST_PRINTS // 2)
            dropped = True
        self._points.append(QPointF(*move.origin))
        self._last, self._ended = move.arrived, move.ended or move.fell
        return dropped

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        if viewport.near:
            return
        zero = viewport.centre(0, 0)
        place = QTransform(viewport.cell, 0, 0, -viewport.cell, zero.x(), zero.y())
        painter.save()
        painter.setClipRect(viewport.shown, Qt.ClipOperation.IntersectClip)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(QPen(QColor(INK), max(2, round(viewport.cell * 0.4))))
        painter.drawPoints(place.map(self._points))
        painter.restore()
