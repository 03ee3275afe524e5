"""The row above the board: the current tool's value, shape and hint."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, QSize, Signal
from PySide6.QtWidgets import (
    QButtonGroup,
    QComboBox,
    QLineEdit,
    QSizePolicy,
    QSpinBox,
    QToolButton,
    QWidget,
)

from gridlab.app.board.style import INK
from gridlab.app.board.tools import SHAPES, TOOLS, Tool
from gridlab.app.theme.art import icon
from gridlab.app.theme.colours import Theme
from gridlab.app.widgets.basic import described, label, restyle, row, tooltip
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.numbers import show_setting
from gridlab.core.world.cell import ACTIONS, ARROWS, KEY_COLOURS

_LARGEST_BRUSH = 99


class ToolOptions(QWidget):
    """Remembers the options of each tool."""

    tool_changed = Signal(object)
    """The `Tool` with its options: hand it to `Board.set_tool`."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._tools = dict(TOOLS)
        self.tool = TOOLS["inspect"]
        advance = self.fontMetrics().horizontalAdvance
        self._value_label, self._size_label = label(role="muted"), label("Size", "muted")
        self.value = QLineEdit()
        self.value.setMaximumWidth(advance("−0.0000") + 14)
        self.value.textEdited.connect(self._typed)
        # The field always ends up showing what will be painted.
        self.value.editingFinished.connect(self._show_value)
        self.direction = described(QComboBox(), "Direction", "Direction of the wind")
        self.direction.addItems([*map(" ".join, zip(ARROWS, ACTIONS, strict=True))])
        self.direction.activated.connect(lambda direction: self._change(direction=direction))
        self.colour = described(QComboBox(), "Colour", "Colour of the key and its doors")
        for colour in KEY_COLOURS:
            self.colour.addItem(icon(f"sign-{colour}", INK), colour)
        self.colour.textActivated.connect(self._recolour)
        self.brush_size = QSpinBox(minimum=1, maximum=_LARGEST_BRUSH)
        self.brush_size.setMaximumWidth(advance("000") + 14)
        described(self.brush_size, "Size", "Width of the brush, in cells")
        self.brush_size.valueChanged.connect(lambda size: self._change(size=size))
        self.shapes = {shape: QToolButton() for shape in SHAPES}
        group = QButtonGroup(self)
        for shape, button in self.shapes.items():
            described(button, shape.capitalize(), shape.capitalize()).setIconSize(QSize(16, 16))
            button.setCheckable(True)
            group.addButton(button)
            button.clicked.connect(partial(self._reshape, shape))
        # On a narrow window it wraps, into the two lines that the row has room for.
        self.hint = label(wrap=True)
        self.hint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        choices = self._value_label, self.value, self.direction, self.colour
        self._controls = *choices, *self.shapes.values(), self._size_label, self.brush_size
        self.setLayout(row(*self._controls, 6, self.hint, spacing=4, grow=self.hint))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self._show()

    def sizeHint(self) -> QSize:
        """As tall with every tool, so that the board does not jump."""
        tallest = max(control.sizeHint().height() for control in self._controls)
        return QSize(super().sizeHint().width(), max(tallest, 2 * self.fontMetrics().lineSpacing()))

    def hasHeightForWidth(self) -> bool:
        """A hint that wraps further is cut short, and is whole in its tooltip."""
        return False

    def minimumSizeHint(self) -> QSize:
        return QSize(super().minimumSizeHint().width(), self.sizeHint().height())

    def set_tool(self, tool: Tool) -> None:
        self.tool = self._tools[tool.name]
        self._show()
        self.tool_changed.emit(self.tool)

    def set_theme(self, theme: Theme) -> None:
        for shape, button in self.shapes.items():
            button.setIcon(icon(shape, theme.text))

    def show_hint(self, text: str) -> None:
        """Say `text` in place of the tool's own hint, or that again if `text` is empty."""
        self._say(text or self.tool.hint, "" if text else "muted")

    def _say(self, text: str, role: str) -> None:
        self.hint.setText(text)
        self.hint.setToolTip(tooltip(text))
        restyle(self.hint, "role", role)

    def _show(self) -> None:
        tool = self.tool
        if amount := tool.amount:
            self._value_label.setText(amount.label)
            described(self.value, f"{tool.title}: {amount.label}", amount.help)
        self._show_value()
        self.direction.setCurrentIndex(tool.direction)
        with QSignalBlocker(self.brush_size):
            self.brush_size.setValue(tool.size)
        self.colour.setCurrentText(tool.colour)
        if shaped := tool.shape in SHAPES:
            self.shapes[tool.shape].setChecked(True)
        sized = tool.shape in ("brush", "line")
        for visible, widgets in (
            (bool(amount), (self._value_label, self.value)),
            (tool.name in ("wind", "gusts"), (self.direction,)),
            (tool.name in ("key", "door"), (self.colour,)),
            (shaped, self.shapes.values()),
            (sized, (self._size_label, self.brush_size)),
        ):
            for widget in widgets:
                widget.setVisible(visible)
        self.show_hint("")

    def _change(self, **options: Any) -> None:
        self.tool = self._tools[self.tool.name] = replace(self.tool, **options)
        self.tool_changed.emit(self.tool)

    def _typed(self, text: str) -> None:
        try:
            self._change(value=self.tool.amount.check(text) if self.tool.amount else 0)
            self.show_hint("")
        except GridlabError as error:
            self._say(str(error), "danger")

    def _show_value(self) -> None:
        self.value.setText(show_setting(self.tool.value))

    def _recolour(self, colour: str) -> None:
        """Both, since a door is usually painted for the key before it."""
        for name in ("key", "door"):
            self._tools[name] = replace(self._tools[name], colour=colour)
        self._change(colour=colour)

    def _reshape(self, shape: str) -> None:
        self._change(shape=shape)
        self._show()
