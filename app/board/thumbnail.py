"""A small picture of a world."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter, QPixmap

from gridlab.app.board.picture import paint_picture
from gridlab.app.board.scene import Scene
from gridlab.app.theme.colours import Theme
from gridlab.core.world.world import World


class Thumbnail:
    """Drawn once for each size."""

    def __init__(self, world: World, theme: Theme) -> None:
        self._scene, self._theme = Scene(world, overlay="world"), theme
        self._pixmap = QPixmap()

    def paint(self, painter: QPainter, rect: QRectF) -> None:
        box, ratio = rect.toRect(), painter.device().devicePixelRatioF()
        if self._pixmap.size() != box.size() * ratio:
            self._pixmap = QPixmap(box.size() * ratio)
            self._pixmap.setDevicePixelRatio(ratio)
            self._pixmap.fill(QColor(self._theme.canvas))
            with QPainter(self._pixmap) as own:
                whole = box.translated(-box.topLeft())
                paint_picture(own, whole, self._scene, self._theme, margins=False)
        painter.drawPixmap(box.topLeft(), self._pixmap)
