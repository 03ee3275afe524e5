"""The strip of tools beside the board."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QButtonGroup, QSizePolicy, QVBoxLayout, QWidget

from gridlab.app.board.look import Look, fill_round, outline, pen
from gridlab.app.board.tools import TOOLS, Tool
from gridlab.app.board.viewport import inset, square
from gridlab.app.theme.colours import Theme, load_theme


class ToolPalette(QWidget):
    tool_changed = Signal(object)
    """A `Tool` with its default options: hand it to `ToolOptions.set_tool`."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setAccessibleName("Tools")
        self.buttons = {name: _ToolButton(tool, self) for name, tool in TOOLS.items()}
        layout, group = QVBoxLayout(self), QButtonGroup(self)
        layout.setContentsMargins(6, 6, 6, 6)
        layout.setSpacing(1)
        for button in self.buttons.values():
            group.addButton(button)
            layout.addWidget(button, 100)
        layout.addStretch(1)
        self.buttons["inspect"].setChecked(True)
        group.buttonToggled.connect(self._toggled)

    def select(self, name: str) -> None:
        self.buttons[name].setChecked(True)

    def set_theme(self, theme: Theme) -> None:
        for button in self.buttons.values():
            button.theme = theme
            button.update()

    def _toggled(self, button: "_ToolButton", checked: bool) -> None:
        if checked:
            self.tool_changed.emit(button.tool)


class _ToolButton(QAbstractButton):
    """Gives up its label, and then some of its icon, rather than be clipped on a short screen."""

    def __init__(self, tool: Tool, parent: QWidget) -> None:
        super().__init__(parent)
        self.tool, self.theme = tool, load_theme("dark")
        self.setText(tool.title)
        self.setCheckable(True)
        self.setToolTip(f"{tool.title} ({tool.key}). {tool.hint}")
        self.setAccessibleName(f"{tool.title} tool")
        self.setAccessibleDescription(tool.hint)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Minimum, QSizePolicy.Policy.Preferred)
        self.setMinimumHeight(24)
        self.setMaximumHeight(62)

    def sizeHint(self) -> QSize:
        return QSize(max(64, self.fontMetrics().horizontalAdvance("Reward") + 8), 46)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, box = self.theme, inset(QRectF(self.rect()), 1)
        look = Look(theme, self.font(), self.fontInfo().pixelSize())
        tints = {
            "wall": theme.muted,
            "goal": theme.series[2],
            "pit": theme.danger,
            "start": theme.accent,
            "ice": look.ice,
            "policy": theme.highlight,
        }
        size = look.em * 0.86
        label = size * 1.3 if box.height() >= size * 1.3 + 22 else 0
        side = min(box.height() - label - 7, 26)
        centre = box.center() - QPointF(0, label / 2)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.isChecked() or self.underMouse():
                fill_round(painter, box, 8, theme.control)
            if self.isChecked() or self.hasFocus():
                outline(painter, box, 8, pen(theme.accent, 2 if self.hasFocus() else 1.2))
            name = self.tool.name
            look.draw(painter, name, square(centre, side), tints.get(name, theme.text))
            if label:
                colour = theme.text if self.isChecked() else theme.muted
                at = centre + QPointF(0, (side + label) / 2 + 1)
                look.write(painter, at, self.text(), size, colour)
