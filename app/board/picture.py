"""The whole board as a picture, for exports, thumbnails and films."""

from dataclasses import replace

from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QPaintEngine, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QSizePolicy, QWidget

from gridlab.app.board.ghosts import situation_during
from gridlab.app.board.margins import grid_area
from gridlab.app.board.pose import Pose, pose_in
from gridlab.app.board.robot import paint_actors
from gridlab.app.board.scene import Scene
from gridlab.app.board.scene_painter import ScenePainter
from gridlab.app.board.style import BoardStyle
from gridlab.app.board.viewport import RIM, Viewport, inset
from gridlab.app.theme.colours import Theme, load_theme
from gridlab.core.world.cell import XY
from gridlab.core.world.move import Move
from gridlab.core.world.world import World

_MOST_SHAPES = 5000
"""More cells than this are drawn as an image, even in a vector picture."""
_QUICK_SHAPES = 150
"""In pixels, more cells than this are much quicker to copy than to draw one by one."""


def paint_picture(
    painter: QPainter,
    rect: QRectF | QRect,
    scene: Scene,
    theme: Theme,
    robot: XY | None = None,
    move: Move | None = None,
    progress: float = 1.0,
    margins: bool = True,
) -> Viewport:
    """Paint on any device and thread, over the caller's background.

    Text is at least the size of the painter's font. The axes and legend are left out of a small
    picture, or one without `margins`.
    """
    rect, world = QRectF(rect), scene.world
    em = max(painter.fontMetrics().height() / 1.2, min(rect.width(), rect.height()) / 45)
    margins &= rect.width() >= em * 22 and rect.height() >= em * 9
    area = grid_area(rect, em, world.shape) if margins else inset(rect, RIM)
    raster = painter.paintEngine().type() == QPaintEngine.Type.Raster
    viewport = Viewport.fitted(
        world.shape, area, abs(painter.deviceTransform().m11()) if raster else 2
    )
    style = BoardStyle(theme, painter.font(), em)
    painter.save()
    scene_painter = ScenePainter(
        style, vector=world.tiles.size <= (_QUICK_SHAPES if raster else _MOST_SHAPES)
    )
    situation = situation_during(move, progress) if move else scene.valued_situation
    scene = replace(scene, situation=scene.situation or situation)
    scene_painter.paint(painter, viewport, scene, margins)
    pose = pose_in(world, move, progress) if move else Pose(*robot) if robot else None
    paint_actors(
        painter, style, viewport, scene, pose, move, progress, shows_q=scene_painter.shows_q
    )
    painter.restore()
    return viewport


def thumbnail(scene: Scene, size: QSize, ratio: float, robot: XY | None = None) -> QPixmap:
    """With no margins and no background, so that it suits either theme."""
    pixmap = QPixmap(size * ratio)
    pixmap.setDevicePixelRatio(ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        whole = QRect(QPoint(), size)
        paint_picture(painter, whole, scene, load_theme("dark"), robot, margins=False)
    return pixmap


class WorldPicture(QWidget):
    """A thumbnail that fills the room it is given, and is faded while it is disabled."""

    def __init__(self, scene: Scene | None = None, robot: XY | None = None) -> None:
        super().__init__(accessibleName="Preview")
        self._scene, self._robot, self._pixmap = scene, robot, QPixmap()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def sizeHint(self) -> QSize:
        return QSize(19, 15) * self.fontMetrics().height()

    def show_world(self, world: World) -> None:
        self._scene, self._pixmap = Scene(world, overlay="world"), QPixmap()
        self.setAccessibleDescription(world.name)
        self.setEnabled(True)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        size, ratio = self.size(), self.devicePixelRatioF()
        if self._scene and self._pixmap.size() != size * ratio:
            self._pixmap = thumbnail(self._scene, size, ratio, self._robot)
        with QPainter(self) as painter:
            painter.setOpacity(1 if self.isEnabled() else 0.25)
            painter.drawPixmap(0, 0, self._pixmap)
