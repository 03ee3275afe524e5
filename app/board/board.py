"""The board: the mouse and the keys, over a `BoardView`."""

from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import (
    QFocusEvent,
    QInputDevice,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QWidget

from gridlab.app.board.board_view import BoardView
from gridlab.app.board.driving import action_for
from gridlab.app.board.editor import Editor
from gridlab.app.board.margins import ring
from gridlab.app.board.preview import paint_preview
from gridlab.app.board.scene import Scene
from gridlab.app.board.sectors import heading
from gridlab.app.board.tools import Tool
from gridlab.app.board.viewport import clamped, inset
from gridlab.core.world.cell import DOWN, DX, DY, LEFT, RIGHT, UP, XY, show_cell

_Button, _Key, _Modifier = Qt.MouseButton, Qt.Key, Qt.KeyboardModifier
_ARROW_KEYS: dict[int, int] = {
    _Key.Key_Up: UP,
    _Key.Key_Right: RIGHT,
    _Key.Key_Down: DOWN,
    _Key.Key_Left: LEFT,
}
_NOTCH = 120
"""One click of a wheel, in the eighths of a degree that Qt counts."""
_KEYS_HELP = (
    "Arrow keys move the cursor, and paint with Shift. Enter uses the tool, and Delete erases."
)


class Board(BoardView):
    cell_clicked = Signal(int, int)
    cell_hovered = Signal(int, int)
    drove = Signal(int)
    """The number of an action."""
    ghost_dragged = Signal(int, int, int)
    """Which ghost, and the (x, y) to which the user would like it moved."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.driving = False
        """Whether the keys of the world's actions emit `drove`, instead of what they usually do."""
        self.editor = Editor(self, self.scene)
        self.editor.stroke_finished.connect(self._reframe)
        self._pointer: XY | None = None
        self._by_keys = False
        self._button = _Button.NoButton
        self._pan_from: QPointF | None = None
        """Where the pointer last was in a drag that pans."""
        self._panned = False
        self._ghost: int | None = None
        """The one that is being dragged."""
        self._looked_away = False
        """Whether the user has looked away from the robot, so that following it would be rude."""
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setAccessibleName("Board")
        self.setAccessibleDescription(_KEYS_HELP)

    def set_scene(self, scene: Scene) -> None:
        resized = scene.world.shape != self.scene.world.shape
        self.editor.scene = scene
        super().set_scene(scene)
        if resized:
            self._pointer = None
            self.editor.cancel()

    def set_tool(self, tool: Tool) -> None:
        self.editor.set_tool(tool)
        self._show_cursor()
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._button != _Button.NoButton and event.buttons() & self._button:
            return
        self._button, self._panned = event.button(), False
        at = self._point_at(event.position())
        left = event.button() == _Button.LeftButton
        # On a Mac, Cmd arrives as Control; Ctrl arrives as Meta, and turns the button to the right.
        held = event.modifiers() & (_Modifier.ControlModifier | _Modifier.MetaModifier)
        ghosts = self.situation().ghosts
        if left and self._inspecting and not held and at in ghosts:
            self._ghost = ghosts.index(at)
        elif event.button() == _Button.MiddleButton or self._inspecting or held:
            self._pan_from = event.position()
        elif (left or event.button() == _Button.RightButton) and self._over_grid(event.position()):
            self.editor.press(at, erasing=not left, adding=_shifted(event))
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pan_from is None:
            at = self._point_at(event.position())
            off_centre = (event.position() - self._viewport.centre(*at)).manhattanLength()
            if self._ghost is not None:
                self.ghost_dragged.emit(self._ghost, *at)
            # On its way to a diagonal neighbour, the pointer clips the corner of a third cell.
            elif not (self.editor.cuts_corners and off_centre > 0.55 * self._viewport.cell):
                self.editor.drag(at)
            self._show_cursor()
            return
        moved = event.position() - self._pan_from
        if self._panned or moved.manhattanLength() >= QApplication.startDragDistance():
            self._pan_from, self._panned, self._looked_away = event.position(), True, True
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            self.pan(moved)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() != self._button:
            return
        clicked = (
            self._pan_from is not None and not self._panned and self._button == _Button.LeftButton
        )
        self._button, self._pan_from, self._ghost = _Button.NoButton, None, None
        at = self._point_at(event.position())
        if clicked and self._pointer:
            self.cell_clicked.emit(*at)
        self.editor.drag(at)
        if self.editor.entrance not in (None, at) and event.button() == _Button.LeftButton:
            # A drag from the entrance to the target does as well as two clicks.
            self.editor.press(at)
        self.editor.release()
        self._show_cursor()
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """A wheel zooms, and two fingers pan. Windows sends a pinch as the wheel with Ctrl."""
        self._looked_away = True
        fingers = event.deviceType() == QInputDevice.DeviceType.TouchPad
        fingers |= event.phase() != Qt.ScrollPhase.NoScrollPhase or event.angleDelta().x() != 0
        if fingers and not event.modifiers() & _Modifier.ControlModifier:
            pixels = event.pixelDelta()
            self.pan(QPointF(event.angleDelta() / 2 if pixels.isNull() else pixels))
        else:
            self.zoom(1.25 ** (event.angleDelta().y() / _NOTCH), event.position())
        self._point_at(event.position())

    def event(self, event: QEvent) -> bool:
        pinch = Qt.NativeGestureType.ZoomNativeGesture
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == pinch:
            self._looked_away = True
            self.zoom(1 + event.value(), event.position())
            return True
        if event.type() == QEvent.Type.ShortcutOverride and self._action(event) is not None:
            event.accept()
            return True
        return super().event(event)

    def _action(self, event: QEvent) -> int | None:
        if isinstance(event, QKeyEvent) and self.driving:
            return action_for(event, self.scene.world)
        return None

    def resizeEvent(self, event: QResizeEvent) -> None:
        # A message that comes up in the middle of a stroke must not move the cells under the brush.
        if self.editor.stroke:
            self._redraw()
        else:
            super().resizeEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        if not self._by_keys:
            self._pointer = None
            self.update()

    def focusInEvent(self, event: QFocusEvent) -> None:
        tabbed = Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason
        if event.reason() in tabbed and not self.driving:
            self._move_cursor(self._cursor())
            self.editor.hint.emit(_KEYS_HELP)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        if self.editor.stroke:
            self.editor.cancel()
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, editor = event.key(), self.editor
        if (action := self._action(event)) is not None:
            self._looked_away = False
            self.drove.emit(action)
        elif key in _ARROW_KEYS and not self.driving:
            self._arrow_key(_ARROW_KEYS[key], event)
        elif key in (_Key.Key_Return, _Key.Key_Enter):
            self._enter_key(event)
        elif key in (_Key.Key_Delete, _Key.Key_Backspace):
            self._move_cursor(self._cursor())
            editor.cancel()
            editor.press(self._cursor(), erasing=True)
            editor.release()
        elif key == _Key.Key_Escape and (editor.stroke or editor.entrance):
            editor.cancel()
        else:
            super().keyPressEvent(event)
            return
        self.update()

    def _arrow_key(self, direction: int, event: QKeyEvent) -> None:
        (x, y), world, editor = self._cursor(), self.scene.world, self.editor
        leap = 10 if event.modifiers() & _Modifier.ControlModifier else 1
        to = (
            min(max(x + DX[direction] * leap, 1), world.width),
            min(max(y + DY[direction] * leap, 1), world.height),
        )
        editor.side, paints = direction, editor.tool.shape in ("brush", "path")
        dab = paints and _shifted(event) and to != (x, y) and not editor.stroke
        self._move_cursor(to)
        if dab:
            editor.press((x, y), adding=True)
        editor.drag(to)
        if dab:
            editor.release()

    def _enter_key(self, event: QKeyEvent) -> None:
        at, editor = self._cursor(), self.editor
        self._move_cursor(at)
        if self._inspecting:
            self.cell_clicked.emit(*at)
        elif editor.stroke:
            editor.release()
            self.editor.hint.emit("")
        else:
            editor.press(at, adding=_shifted(event))
            if editor.tool.shape in ("line", "rectangle"):
                self.editor.hint.emit("Move to the other end and press Enter. Esc cancels.")
            else:
                editor.release()

    @property
    def _inspecting(self) -> bool:
        return self.editor.tool.name == "inspect"

    def _cursor(self) -> XY:
        known = (at for at in (self._pointer, self.scene.selected) if at)
        view, world = self._viewport.view, self.scene.world
        corner = view.left + 1, world.height - view.bottom + 1
        return next((at for at in known if world.contains(at)), corner)

    def _move_cursor(self, at: XY) -> None:
        self._by_keys = self._looked_away = True
        self._keep_in_view(*at)
        self._hover(at)
        self.setAccessibleName(f"Board, cell {show_cell(at)}")

    def _over_grid(self, point: QPointF) -> bool:
        return self._viewport.area.contains(point)

    def _point_at(self, point: QPointF) -> XY:
        self._by_keys = False
        area = self._viewport.area
        if self._zoom:
            # A drag that leaves the view must not paint cells that the user cannot see.
            point = clamped(point, area.adjusted(0, 0, -1, -1))
        at = self._viewport.cell_at(point)
        offset = point - self._viewport.centre(*at)
        side = max(_ARROW_KEYS.values(), key=lambda way: QPointF.dotProduct(offset, heading(way)))
        if side != self.editor.side and self.editor.tool.shape == "edge":
            self.update()
        self.editor.side = side
        self._hover(at if self.scene.world.contains(at) else None)
        return at

    def _hover(self, at: XY | None) -> None:
        if at != self._pointer or self.editor.stroke:
            self._pointer = at
            self.update()
            if at:
                self.cell_hovered.emit(*at)

    def _show_cursor(self) -> None:
        shapes, on_ghost = Qt.CursorShape, self._pointer in self.situation().ghosts
        idle = shapes.OpenHandCursor if on_ghost else shapes.ArrowCursor
        self.setCursor(idle if self._inspecting else shapes.CrossCursor)

    def _may_follow(self) -> bool:
        """Not from under the brush, nor once the user has looked elsewhere."""
        busy = self.editor.stroke or self.editor.entrance or self._pan_from is not None
        if self._looked_away and (pose := self.robot_pose()):
            area = self._viewport.area
            middle = inset(area, min(area.width(), area.height()) / 4)
            self._looked_away = not middle.contains(self._viewport.centre(pose.x, pose.y))
        return not busy and not self._looked_away

    def _paint_pointer(self, painter: QPainter) -> None:
        stroke, style = self.editor.stroke, self._style
        at = stroke.last if stroke else self._pointer or self.editor.entrance
        if at is None or (self._by_keys and (self.driving or not self.hasFocus())):
            return
        paint_preview(painter, style, self._viewport, self.editor, at)
        if self._by_keys:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            ring(painter, style, self._viewport, at, style.theme.text, dashed=True)


def _shifted(event: QMouseEvent | QKeyEvent) -> bool:
    return bool(event.modifiers() & _Modifier.ShiftModifier)
