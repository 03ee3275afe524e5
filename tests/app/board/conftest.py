from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from gridlab.app.board.board import Board
from gridlab.app.board.options import ToolOptions
from gridlab.app.board.palette import ToolPalette
from gridlab.app.board.scene import Scene

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


class Easel(QWidget):
    """A board and its tools, wired as the window wires them."""

    def __init__(self, qtbot):
        super().__init__()
        self.qtbot, self.strokes = qtbot, 0
        self.board, self.tools, self.options = Board(), ToolPalette(), ToolOptions()
        self.board.setFixedSize(900, 520)
        self.tools.tool_changed.connect(self.options.set_tool)
        self.options.tool_changed.connect(self.board.set_tool)
        self.board.editor.hint.connect(self.options.show_hint)
        self.board.editor.world_painted.connect(lambda world: self.change(world=world))
        self.board.editor.policy_painted.connect(lambda policy: self.change(painted=policy))
        self.board.editor.stroke_finished.connect(self._count)
        row, column = QHBoxLayout(self), QVBoxLayout()
        row.addWidget(self.tools)
        row.addLayout(column)
        column.addWidget(self.options)
        column.addWidget(self.board)

    def _count(self):
        self.strokes += 1

    @property
    def world(self):
        return self.board.scene.world

    def open(self, world, *snapshot, **parts):
        self.board.set_scene(Scene(world, *snapshot, **parts))

    def change(self, **parts):
        self.board.set_scene(replace(self.board.scene, **parts))

    def pick(self, tool, shape=None, value=None):
        self.qtbot.mouseClick(self.tools.buttons[tool], LEFT)
        if shape:
            self.qtbot.mouseClick(self.options.shapes[shape], LEFT)
        if value:
            self.options.value.selectAll()
            self.qtbot.keyClicks(self.options.value, value)

    def drag(self, *cells, button=LEFT, held=PLAIN, release=True):
        """Through the middles of `cells`, with no event between them. One cell is a click."""
        points = [self.board.cell_centre(at) for at in cells]
        self.qtbot.mousePress(self.board, button, held, points[0])
        for point in points[1:]:
            self.qtbot.mouseMove(self.board, point)
        if release:
            self.qtbot.mouseRelease(self.board, button, held, points[-1])

    def keys(self, names, held=PLAIN):
        for name in names.split():
            self.qtbot.keyClick(self.board, getattr(Qt.Key, f"Key_{name}"), held)

    def cells(self, test):
        world = self.world
        return {world.xy(s) for s in range(world.tiles.size) if test(world[world.xy(s)])}

    @property
    def side(self):
        return (self.board.cell_centre((2, 1)) - self.board.cell_centre((1, 1))).x()

    def colour(self, at, right=-0.35, down=0.05):
        """What is painted so many cells from the middle of `at`."""
        offset = QPoint(round(right * self.side), round(down * self.side))
        return self.board.grab().toImage().pixelColor(self.board.cell_centre(at) + offset)

    def picture(self, at):
        corner = self.board.cell_centre(at) - QPoint(self.side // 2, self.side // 2)
        return self.board.grab().toImage().copy(corner.x(), corner.y(), self.side, self.side)


@pytest.fixture
def easel(qtbot, qapp):
    # A window of an earlier test may have left its style and its larger type.
    qapp.setStyleSheet("")
    qapp.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.GeneralFont))
    easel = Easel(qtbot)
    qtbot.addWidget(easel)
    with qtbot.waitActive(easel):
        easel.show()
        easel.activateWindow()
    return easel
