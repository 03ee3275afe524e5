"""The strip of tools beside the board. Related tools share a place, and slide out from it."""

from functools import partial
from itertools import groupby

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QEnterEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QButtonGroup,
    QHBoxLayout,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from gridlab.app.board.items import paint_art
from gridlab.app.board.style import BoardStyle, fill_round, outline, pen
from gridlab.app.board.tools import TOOLS, Tool
from gridlab.app.board.viewport import inset, square
from gridlab.app.theme.colours import Theme, load_theme

_LINGER_MS = 250
"""A drawer waits this long for a pointer that has slipped off it."""


class ToolPalette(QWidget):
    tool_changed = Signal(object)
    """A `Tool` with its default options: hand it to `ToolOptions.set_tool`."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setAccessibleName("Tools")
        self.theme = load_theme("dark")
        self.tool = TOOLS["inspect"]
        self.buttons: dict[str, _ToolButton] = {}
        """For each tool: in its group's drawer, or in the strip if it is alone."""
        self.slots: dict[str, _ToolButton] = {}
        """For each group: its place in the strip, which shows the member that was last used."""
        self._drawers: dict[str, _Drawer] = {}
        self._closer = QTimer(self, singleShot=True, interval=_LINGER_MS)
        self._closer.timeout.connect(self._open)
        layout, exclusive = QVBoxLayout(self), QButtonGroup(self)
        layout.setContentsMargins(6, 6, 6, 6)
        layout.setSpacing(1)
        for group, members in groupby(TOOLS.values(), lambda tool: tool.group):
            exclusive.addButton(slot := self._add_group(group, list(members)))
            layout.addWidget(slot, 100)
        layout.addStretch(1)
        self.slots["inspect"].setChecked(True)
        exclusive.buttonToggled.connect(self._toggled)

    def select(self, name: str) -> None:
        changed, self.tool = name != self.tool.name, TOOLS[name]
        slot = self.slots[self.tool.group]
        slot.show_tool(self.tool)
        slot.setChecked(True)
        if changed:
            self.tool_changed.emit(self.tool)

    def set_theme(self, theme: Theme) -> None:
        self.theme = theme
        self.update()

    def _add_group(self, group: str, tools: list[Tool]) -> "_ToolButton":
        slot = self.slots[group] = _ToolButton(tools[0], self, more=len(tools) > 1)
        slot.setCheckable(True)
        slot.entered.connect(partial(self._open, group))
        slot.left.connect(self._closer.start)
        self.buttons[tools[0].name] = slot
        if len(tools) > 1:
            drawer = self._drawers[group] = _Drawer(self)
            for tool in tools:
                button = self.buttons[tool.name] = _ToolButton(tool, self)
                button.setMinimumWidth(self.fontMetrics().horizontalAdvance(tool.title))
                button.clicked.connect(partial(self._choose, tool.name))
                button.entered.connect(self._closer.stop)
                button.left.connect(self._closer.start)
                drawer.row.addWidget(button)
            slot.clicked.connect(partial(self._open, group))
        return slot

    def _toggled(self, slot: "_ToolButton", checked: bool) -> None:
        if checked:
            self.select(slot.tool.name)

    def _choose(self, name: str) -> None:
        self.select(name)
        self._open()

    def _open(self, group: str = "") -> None:
        """Close every drawer but that of `group`."""
        self._closer.stop()
        for name, drawer in self._drawers.items():
            if name != group:
                drawer.hide()
            elif drawer.isHidden():
                # It lies over the board. A popup would swallow the first stroke after it.
                slot = self.slots[group]
                drawer.setParent(self.window())
                drawer.resize(drawer.sizeHint().width(), slot.height() + 8)
                drawer.move(slot.mapTo(self.window(), QPoint(slot.width(), -4)))
                drawer.show()


class _Drawer(QWidget):
    def __init__(self, strip: ToolPalette) -> None:
        super().__init__(strip)
        self._strip, self.row = strip, QHBoxLayout(self)
        self.row.setContentsMargins(4, 4, 4, 4)
        self.row.setSpacing(1)
        self.hide()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, box = self._strip.theme, inset(QRectF(self.rect()), 1)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            fill_round(painter, box, 10, theme.panel)
            outline(painter, box, 10, pen(theme.muted, 1))


class _ToolButton(QAbstractButton):
    """Gives up its label, and then some of its icon, rather than be clipped on a short screen."""

    entered, left = Signal(), Signal()

    def __init__(self, tool: Tool, strip: ToolPalette, more: bool = False) -> None:
        super().__init__(strip)
        self._strip, self._more = strip, more
        self.show_tool(tool)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Minimum, QSizePolicy.Policy.Preferred)
        self.setMinimumHeight(24)
        self.setMaximumHeight(62)

    def show_tool(self, tool: Tool) -> None:
        self.tool = tool
        self.setText(tool.title)
        self.setToolTip(f"{tool.title} ({tool.key}). {tool.hint}")
        self.setAccessibleName(f"{tool.title} tool")
        self.setAccessibleDescription(tool.hint)

    def sizeHint(self) -> QSize:
        return QSize(max(64, self.fontMetrics().horizontalAdvance("Thin wall") + 4), 46)

    def enterEvent(self, event: QEnterEvent) -> None:
        self.entered.emit()

    def leaveEvent(self, event: QEvent) -> None:
        self.left.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, box = self._strip.theme, inset(QRectF(self.rect()), 1)
        style = BoardStyle(theme, self.font(), self.fontInfo().pixelSize())
        tints = {"goal": theme.highlight, "pit": theme.danger, "start": theme.accent}
        tints |= {"ice": theme.accent, "policy": theme.highlight}
        chosen, size = self.tool is self._strip.tool, style.em * 0.86
        label = size * 1.3 if box.height() >= size * 1.3 + 22 else 0
        side = min(box.height() - label - 7, 28)
        centre = box.center() - QPointF(0, label / 2)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if chosen or self.underMouse():
                fill_round(painter, box, 8, theme.control)
            if chosen or self.hasFocus():
                outline(painter, box, 8, pen(theme.accent, 2 if self.hasFocus() else 1.2))
            wide = 1.25 if self.tool.name == "key" else 1
            tint = tints.get(self.tool.name, theme.text)
            paint_art(painter, style, self.tool.art, square(centre, side * wide), tint)
            if label:
                at, colour = centre + QPointF(0, (side + label) / 2 + 1), theme.muted
                colour = theme.text if chosen else colour
                style.write(painter, at, self.text(), size, colour, room=box.width() - 4)
            if self._more:
                tip = QPointF(box.right() - 4, centre.y())
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(theme.muted))
                painter.drawPolygon([tip, tip + QPointF(-4, -3.5), tip + QPointF(-4, 3.5)])
