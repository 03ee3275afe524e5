"""Where the robot has been in this episode: from far off, its steps are too small to follow."""

import math

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF, QTransform

from gridlab.app.board.style import INK
from gridlab.app.board.viewport import Viewport
from gridlab.core.world.move import Move

_MOST = 3000


class Footprints:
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
        if self._points.size() >= _MOST:
            self._points.remove(0, _MOST // 2)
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
