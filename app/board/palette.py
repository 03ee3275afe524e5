"""The strip of tools beside the board. Related tools share a place, and slide out from it."""

from functools import partial

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QEnterEvent, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QButtonGroup, QSizePolicy, QWidget

from gridlab.app.board.style import BoardStyle, fill_round, outline, pen
from gridlab.app.board.tools import GROUPS, TOOLS, Tool
from gridlab.app.board.viewport import inset, square
from gridlab.app.theme.art import smooth_painter
from gridlab.app.theme.colours import Theme, load_theme
from gridlab.app.widgets.basic import column, described, panel, row, timer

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
        """For each tool: its group's place in the strip, which shows the member last used."""
        self._drawers: dict[_ToolButton, QWidget] = {}
        self._closer = timer(self, self._open, _LINGER_MS)
        layout, exclusive = column(spacing=1, margins=(6, 6, 6, 6)), QButtonGroup(self)
        for group in GROUPS:
            exclusive.addButton(slot := self._add_group(group))
            layout.addWidget(slot, 100)
        layout.addStretch(1)
        self.setLayout(layout)
        self.slots["inspect"].setChecked(True)
        exclusive.buttonToggled.connect(self._toggled)

    def select(self, name: str) -> None:
        changed, self.tool = name != self.tool.name, TOOLS[name]
        slot = self.slots[name]
        slot.show_tool(self.tool)
        slot.setChecked(True)
        for drawer in self._drawers.values():
            drawer.update()
        if changed:
            self.tool_changed.emit(self.tool)

    def set_theme(self, theme: Theme) -> None:
        self.theme = theme
        self.update()

    def _add_group(self, tools: tuple[Tool, ...]) -> "_ToolButton":
        slot = self.buttons[tools[0].name] = _ToolButton(tools[0], self, more=len(tools) > 1)
        self.slots |= {tool.name: slot for tool in tools}
        slot.setCheckable(True)
        slot.entered.connect(partial(self._open, slot))
        slot.left.connect(self._closer.start)
        if len(tools) > 1:
            members = row(spacing=1, margins=(4, 4, 4, 4))
            drawer = self._drawers[slot] = panel(members, "drawer")
            drawer.setParent(self)
            drawer.hide()
            for tool in tools:
                button = self.buttons[tool.name] = _ToolButton(tool, self)
                button.setMinimumWidth(self.fontMetrics().horizontalAdvance(tool.title))
                button.clicked.connect(partial(self._choose, tool.name))
                button.entered.connect(self._closer.stop)
                button.left.connect(self._closer.start)
                members.addWidget(button)
            slot.clicked.connect(lambda: self._open(slot))
        return slot

    def _toggled(self, slot: "_ToolButton", checked: bool) -> None:
        if checked:
            self.select(slot.tool.name)

    def _choose(self, name: str) -> None:
        self.select(name)
        self._open()

    def _open(self, wanted: "_ToolButton | None" = None) -> None:
        """Close every drawer but that of the `wanted` slot."""
        self._closer.stop()
        for slot, drawer in self._drawers.items():
            if slot is not wanted:
                drawer.hide()
            elif drawer.isHidden():
                # It lies over the board. A popup would swallow the first stroke after it.
                drawer.setParent(self.window())
                drawer.resize(drawer.sizeHint().width(), slot.height() + 8)
                drawer.move(slot.mapTo(self.window(), QPoint(slot.width(), -4)))
                drawer.show()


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
        # A slot's tooltip is short, or it would hide the drawer.
        hint = "" if self._more else f". {tool.hint}"
        described(self, f"{tool.title} tool", f"{tool.title} ({tool.key}){hint}")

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
        with smooth_painter(self) as painter:
            if chosen or self.underMouse():
                fill_round(painter, box, 8, theme.control)
            if chosen or self.hasFocus():
                outline(painter, box, 8, pen(theme.accent, 2 if self.hasFocus() else 1.2))
            wide = 1.25 if self.tool.name == "key" else 1
            tint = tints.get(self.tool.name, theme.text)
            style.draw(painter, self.tool.art, square(centre, side * wide), tint)
            if label:
                at, colour = centre + QPointF(0, (side + label) / 2 + 1), theme.muted
                colour = theme.text if chosen else colour
                style.write(painter, at, self.text(), size, colour, room=box.width() - 4)
            if self._more:
                tip = QPointF(box.right() - 4, centre.y())
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(theme.muted))
                painter.drawPolygon([tip, tip + QPointF(-4, -3.5), tip + QPointF(-4, 3.5)])
