"""The part of the board that shows: the scene, the robots, and zoom. `Board` adds the input."""

import math
from dataclasses import replace

from PySide6.QtCore import (
    QEvent,
    QPoint,
    QPointF,
    QRect,
    QRectF,
    QSize,
    Qt,
    QVariantAnimation,
    Signal,
)
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from gridlab.app.board.cell_art import settled
from gridlab.app.board.crowd import Footprints, crowd_places, paint_crowd
from gridlab.app.board.ghosts import situation_during
from gridlab.app.board.margins import grid_area
from gridlab.app.board.pose import Pose, pose_in
from gridlab.app.board.robot import paint_actors, reach_of
from gridlab.app.board.scene import Scene
from gridlab.app.board.scene_painter import ScenePainter
from gridlab.app.board.sectors import paint_arrows
from gridlab.app.board.style import INK, BoardStyle
from gridlab.app.board.viewport import LABELLED, Viewport, clamped, inset, snapped, square
from gridlab.app.theme.colours import Theme, load_theme
from gridlab.app.widgets.basic import progress_animation
from gridlab.core.mdp.snapshot import View
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.world.cell import XY
from gridlab.core.world.move import Move
from gridlab.core.world.situations import Situation
from gridlab.core.world.world import World

_LARGEST_CELL = 20
"""In ems."""
_BORDER = 40
"""In pixels."""
_READABLE_SECONDS = 0.18
_SHORTEST_SECONDS = 0.03


class BoardView(QWidget):
    view_changed = Signal()

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.scene = Scene(World.blank(4, 3))
        self._set_style(load_theme("dark"))
        self._viewport = self._fitted()
        self._zoom: float | None = None
        """The size of a cell that the user chose; None while the world is fitted."""
        self._layer = QImage()
        self._layer_is_current = False
        self._shown = Situation()
        self._robot: XY | None = None
        self._move: Move | None = None
        self._told = False
        self._footprints = Footprints()
        self._robot_area = QRect()
        self._crowd: tuple[Floats, Floats] | None = None
        self._robot_motion = progress_animation(self, self._robot_moved)
        self._crowd_motion = progress_animation(self, self.update)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(240, 160)

    def sizeHint(self) -> QSize:
        return QSize(900, 520)

    def set_scene(self, scene: Scene) -> None:
        if scene.same_as(self.scene):
            return
        resized = scene.world.shape != self.scene.world.shape
        if (
            scene.situation
            and scene.situation != self.scene.situation
            and not _running(self._robot_motion)
        ):
            self._move = None
        self.scene = scene
        if resized:
            self._crowd = self._move = None
            self._footprints.clear()
            self.fit()
        self._redraw()

    def set_theme(self, theme: Theme) -> None:
        self._set_style(theme)
        self._reframe()

    def place_robot(self, at: XY | None) -> None:
        self._robot_motion.stop()
        if at != self._robot and self._footprints.clear():
            self._robot_area = self.rect()
        self._robot, self._move = at, None
        self._robot_moved()

    def show_move(self, move: Move, seconds: float) -> None:
        """Act out `move` in place of any that is still playing. Its labels stay until the next."""
        self._robot, self._move, self._told = move.arrived, move, seconds >= _READABLE_SECONDS
        if self._footprints.add(move, max(self.scene.world.shape)) and not self._viewport.near:
            self._robot_area = self.rect()
        _play(self._robot_motion, seconds)
        self._robot_moved()

    def show_crowd(self, cells: Ints | None, seconds: float = 0) -> None:
        """Walk each robot of a crowd to its flat cell. None clears the crowd."""
        if cells is None:
            self._crowd, seconds = None, 0
        else:
            after = crowd_places(cells, self.scene.world.shape)
            same = self._crowd is not None and len(self._crowd[1]) == len(after)
            self._crowd = (self._crowd[1] if self._crowd and same else after), after
        _play(self._crowd_motion, seconds)
        self.update()

    def view(self) -> View:
        """The cells in sight and a border, so that a small pan uncovers none without a value."""
        view, (height, width) = self._viewport.view, self.scene.world.shape
        border = math.ceil(_BORDER / self._viewport.cell / view.stride) * view.stride
        top, left = max(view.top - border, 0), max(view.left - border, 0)
        bottom, right = min(view.bottom + border, height), min(view.right + border, width)
        return View(top, left, bottom, right, view.stride, view.detail)

    def fit(self) -> None:
        self._zoom = None
        self._set_viewport(self._fitted())

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        viewport, smallest = self._viewport, self._fitted().cell
        wanted = min((self._zoom or viewport.cell) * factor, self._style.em * _LARGEST_CELL)
        if wanted <= smallest * 1.001:
            self.fit()
            return
        self._zoom, cell = wanted, snapped(wanted, viewport.ratio)
        about = viewport.area.center() if about is None else about
        corner = about + (QPointF(viewport.left, viewport.top) - about) * (cell / viewport.cell)
        self._set_viewport(viewport.placed(cell, corner.x(), corner.y()))

    def pan(self, by: QPointF) -> None:
        viewport = self._viewport
        self._set_viewport(
            viewport.placed(viewport.cell, viewport.left + by.x(), viewport.top + by.y())
        )

    def camera(self) -> tuple[float, float, float]:
        """How many times its fitted size a cell is, and the (x, y) in the middle of the board."""
        viewport = self._viewport
        offset = (viewport.area.center() - viewport.centre(0, 0)) / viewport.cell
        return viewport.cell / self._fitted().cell, offset.x(), -offset.y()

    def set_camera(self, zoom: float, x: float, y: float) -> None:
        self.fit()
        self.zoom(zoom)
        self.pan(self._viewport.area.center() - self._viewport.centre(x, y))

    def cell_centre(self, at: XY) -> QPoint:
        return self._viewport.centre(*at).toPoint()

    def cell_texts(self, at: XY) -> list[str]:
        """What is written on a cell: its own amount or target, then its number or four Q-values."""
        self._refresh_layer()
        return self._scene_painter.texts(self._viewport, at)

    def situation(self) -> Situation:
        """What is shown as taken at this moment, and where the ghosts are."""
        scene = self.scene
        acted = situation_during(self._move, _progress(self._robot_motion)) if self._move else None
        return settled(scene.world, scene.situation or acted or scene.valued_situation)

    def robot_pose(self) -> Pose | None:
        if self._robot is None or not self.scene.world.contains(self._robot):
            return None
        if self._move:
            return pose_in(self.scene.world, self._move, _progress(self._robot_motion))
        return Pose(*self._robot)

    def paintEvent(self, event: QPaintEvent) -> None:
        self._refresh_layer()
        with QPainter(self) as painter:
            painter.drawImage(0, 0, self._layer)
            self._footprints.paint(painter, self._viewport)
            self._paint_pointer(painter)
            if self._crowd:
                paint_crowd(painter, self._viewport, *self._crowd, _progress(self._crowd_motion))
            pose, style, small = self.robot_pose(), self._style, self._scene_painter.shows_q
            acted = self._move if pose else None, _progress(self._robot_motion), self._told
            paint_actors(painter, style, self._viewport, self._current_scene(), pose, *acted, small)
            if self._robot and pose and not small and pose[:2] == self._robot:
                self._paint_covered_arrows(painter, self._robot)

    def _current_scene(self) -> Scene:
        return replace(self.scene, situation=self.situation())

    def _paint_covered_arrows(self, painter: QPainter, at: XY) -> None:
        """A cell's arrows again, small, beside the robot that stands on them."""
        cell, arrows = self._viewport.cell, self._scene_painter.signs(self._viewport, at).arrows
        if arrows and cell >= LABELLED:
            centre = self._viewport.rect(at).topLeft() + QPointF(0.865, 0.6) * cell
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint_arrows(painter, centre, 0.07 * cell, arrows, QColor(INK))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._reframe()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.FontChange, QEvent.Type.DevicePixelRatioChange):
            self.set_theme(self._style.theme)
        return super().event(event)

    def _paint_pointer(self, painter: QPainter) -> None:
        """For what lies between the scene and the robots."""

    def _set_style(self, theme: Theme) -> None:
        self._style = BoardStyle(theme, self.font(), self.fontInfo().pixelSize())
        self._scene_painter = ScenePainter(self._style)

    def _fitted(self) -> Viewport:
        em, shape = self._style.em, self.scene.world.shape
        area = grid_area(QRectF(self.rect()), em, shape)
        return Viewport.fitted(shape, area, self.devicePixelRatioF(), em * _LARGEST_CELL)

    def _reframe(self) -> None:
        old, new = self._viewport, self._fitted()
        if self._zoom and self._zoom > new.cell:
            shift = new.area.center() - old.area.center()
            self._set_viewport(new.placed(self._zoom, old.left + shift.x(), old.top + shift.y()))
        else:
            self.fit()
        self._redraw()

    def _set_viewport(self, viewport: Viewport) -> None:
        old, self._viewport = self._viewport, viewport
        if viewport != old:
            self._robot_area = self.rect()
            self._redraw()
        if viewport.view != old.view:
            self.view_changed.emit()

    def _redraw(self) -> None:
        self._layer_is_current = False
        self.update()

    def _refresh_layer(self) -> None:
        if self._layer_is_current:
            return
        ratio = self.devicePixelRatioF()
        size = self.size() * ratio + QSize(1, 1)
        if self._layer.size() != size:
            self._layer = QImage(size, QImage.Format.Format_RGB32)
        self._layer.setDevicePixelRatio(ratio)
        self._layer.fill(QColor(self._style.theme.canvas))
        with QPainter(self._layer) as painter:
            self._scene_painter.paint(painter, self._viewport, self._current_scene())
        self._layer_is_current = True

    def _keep_in_view(self, x: float, y: float) -> None:
        """Pan no further than it takes."""
        area, at = self._viewport.area, self._viewport.centre(x, y)
        room = inset(area, min(area.width(), area.height()) / 4)
        self.pan(clamped(at, room) - at)

    def _may_follow(self) -> bool:
        """Whether to keep the robot in view while zoomed in."""
        return True

    def _robot_moved(self) -> None:
        pose, area = self.robot_pose(), QRectF()
        before, self._shown = self._shown, self.situation()
        if before != self._shown:
            self._redraw()
        if pose and self._zoom and self._may_follow():
            self._keep_in_view(pose.x, pose.y)
        if pose and self._robot:
            move, viewport, style = self._move, self._viewport, self._style
            across, down = reach_of(style, viewport, move if self._told else None)
            for at in (
                (move.origin, move.stepped, move.rested, move.arrived) if move else (self._robot,)
            ):
                # Clamped, since a robot that is out of sight has a beacon at the edge.
                spot = clamped(viewport.centre(*at), viewport.area)
                area |= QRectF(spot, spot).adjusted(-across, -down, across, down)
            area = inset(area, -style.em * 1.5)
        # Ghosts may be far from the robot, and a box around them all would be most of the board.
        reach = max(self._viewport.cell, self._style.em) * 3.4
        for at in {*before.ghosts, *self._shown.ghosts}:
            self.update(square(self._viewport.centre(*at), reach).toAlignedRect())
        self.update(self._robot_area)
        self.update(area.toAlignedRect())
        self._robot_area = area.toAlignedRect()


def _play(animation: QVariantAnimation, seconds: float) -> None:
    animation.stop()
    if seconds >= _SHORTEST_SECONDS:
        animation.setDuration(round(seconds * 1000))
        animation.start()


def _progress(animation: QVariantAnimation) -> float:
    return animation.currentTime() / animation.duration() if _running(animation) else 1.0


def _running(animation: QVariantAnimation) -> bool:
    return animation.state() == QVariantAnimation.State.Running
