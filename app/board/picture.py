"""The whole board as a picture, for exports, thumbnails and films."""

from dataclasses import replace

from PySide6.QtCore import QRect, QRectF
from PySide6.QtGui import QPaintEngine, QPainter

from gridlab.app.board.ghosts import situation_during
from gridlab.app.board.margins import grid_area
from gridlab.app.board.pose import Pose, pose_in
from gridlab.app.board.robot import paint_actors
from gridlab.app.board.scene import Scene
from gridlab.app.board.scene_painter import ScenePainter
from gridlab.app.board.style import BoardStyle
from gridlab.app.board.viewport import RIM, Viewport, inset
from gridlab.app.theme.colours import Theme
from gridlab.core.world.cell import XY
from gridlab.core.world.move import Move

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
