"""Many small robots at once."""

from functools import lru_cache

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter, QPixmap

from gridlab.app.board.pose import ease
from gridlab.app.board.viewport import Viewport, inset
from gridlab.app.theme.art import drawing, rendered
from gridlab.core.support.arrays import Floats, Ints

_GOLDEN_ANGLE = 2.399963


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
    sprite = QPixmap.fromImage(_sprite(side))
    places = (before + (after - before) * ease(progress)) * viewport.cell + (
        viewport.left,
        viewport.top,
    )
    corners = (places * viewport.ratio - side / 2).round().astype(int)
    painter.save()
    painter.setClipRect(inset(viewport.shown, -side / 2), Qt.ClipOperation.IntersectClip)
    painter.scale(1 / viewport.ratio, 1 / viewport.ratio)
    # Those further down stand in front.
    for x, y in corners[np.argsort(corners[:, 1], kind="stable")].tolist():
        painter.drawPixmap(x, y, sprite)
    painter.restore()


@lru_cache(maxsize=1)
def _sprite(side: int) -> QImage:
    return rendered(drawing("minibot", "#000000"), side)
