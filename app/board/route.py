"""Where a policy takes the robot: a line that is thicker where it goes more often."""

import numpy as np
from PySide6.QtCore import QLineF, Qt
from PySide6.QtGui import QPainter

from gridlab.app.board.look import AMBER, Look, pen
from gridlab.app.board.scene import Route
from gridlab.app.board.viewport import Viewport


def paint_route(painter: QPainter, look: Look, frame: Viewport, route: Route) -> None:
    origins, destinations, traversals = route
    ends = np.divmod(np.stack([origins, destinations]), frame.shape[1])
    down, across = (np.array(ends) + 0.5) * frame.cell + [[[frame.top]], [[frame.left]]]
    painter.save()
    painter.setClipRect(frame.shown, Qt.ClipOperation.IntersectClip)
    for n in np.flatnonzero(traversals > 0.02).tolist():
        painter.setPen(pen(AMBER, max(frame.cell * 0.1, 3) * min(traversals[n], 1) ** 0.5))
        painter.drawLine(QLineF(across[0, n], down[0, n], across[1, n], down[1, n]))
    painter.restore()
