"""The row above the board: the current tool's value, shape and hint."""

from dataclasses import replace
from html import escape
from typing import Any

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtWidgets import (
    QButtonGroup,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QSizePolicy,
    QSpinBox,
    QToolButton,
    QWidget,
)

from gridlab.app.board.style import INK
from gridlab.app.board.tools import SHAPES, TOOLS, Tool
from gridlab.app.theme.art import icon
from gridlab.app.theme.colours import Theme, load_theme
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.numbers import checked_integer, checked_number, parse_number, show_setting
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
        self._theme = load_theme("dark")
        self._value_label, self._size_label, self.hint = QLabel(), QLabel("Size"), QLabel()
        self.value, self.direction, self.brush_size = QLineEdit(), QComboBox(), QSpinBox()
        self.colour = QComboBox()
        self.shapes = {shape: QToolButton() for shape in SHAPES}

        self.value.setMaximumWidth(self.fontMetrics().horizontalAdvance("−0.0000") + 14)
        self.value.setToolTip("Any number, such as 10, -0.5 or 2/3")
        self.value.textEdited.connect(self._typed)
        self.value.editingFinished.connect(self._finished_typing)
        self.direction.addItems(
            [f"{arrow} {action}" for arrow, action in zip(ARROWS, ACTIONS, strict=True)]
        )
        self.direction.activated.connect(self._turned)
        for colour in KEY_COLOURS:
            self.colour.addItem(icon(f"sign-{colour}", INK), colour)
        self.colour.activated.connect(self._recoloured)
        self.brush_size.setRange(1, _LARGEST_BRUSH)
        self.brush_size.setMaximumWidth(self.fontMetrics().horizontalAdvance("000") + 14)
        self.brush_size.valueChanged.connect(self._resized)
        self.hint.setTextFormat(Qt.TextFormat.PlainText)
        # On a narrow window it wraps, into the two lines that the row has room for.
        self.hint.setWordWrap(True)
        self.hint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._size_label.setProperty("role", "muted")
        self._value_label.setProperty("role", "muted")
        group = QButtonGroup(self)
        for number, button in enumerate(self.shapes.values()):
            button.setCheckable(True)
            button.setStyleSheet("padding: 5px 4px")
            button.setIconSize(QSize(16, 16))
            group.addButton(button, number)
        group.idClicked.connect(self._reshaped)
        for name, widget in (
            ("Direction of the wind", self.direction),
            ("Colour of the key and its doors", self.colour),
            ("Width of the brush, in cells", self.brush_size),
            *((shape.capitalize(), button) for shape, button in self.shapes.items()),
        ):
            widget.setToolTip(name)
            widget.setAccessibleName(name)

        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        self._controls = (
            self._value_label,
            self.value,
            self.direction,
            self.colour,
            *self.shapes.values(),
        )
        for control in (*self._controls, self._size_label, self.brush_size):
            layout.addWidget(control)
        layout.addSpacing(6)
        layout.addWidget(self.hint, 1)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.set_theme(self._theme)
        self._show()

    def sizeHint(self) -> QSize:
        """As tall with every tool, so that the board does not jump."""
        fields = (*self._controls, self.brush_size)
        heights = (2 * self.fontMetrics().lineSpacing(), *(f.sizeHint().height() for f in fields))
        return QSize(super().sizeHint().width(), max(heights))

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
        self._theme = theme
        for shape, button in self.shapes.items():
            button.setIcon(icon(shape, theme.text))
        self.show_hint("")

    def show_hint(self, text: str) -> None:
        """Say `text` in place of the tool's own hint, or that again if `text` is empty."""
        self._say(text or self.tool.hint, self._theme.text if text else self._theme.muted)

    def _say(self, text: str, colour: str) -> None:
        self.hint.setText(text)
        self.hint.setToolTip(f"<p>{escape(text)}</p>")
        self.hint.setStyleSheet(f"color: {colour}")

    def _show(self) -> None:
        tool = self.tool
        label = tool.amount.label if tool.amount else ""
        self._value_label.setText(label)
        self.value.setAccessibleName(f"{tool.title}: {label}")
        self.value.setText(show_setting(tool.value))
        self.direction.setCurrentIndex(tool.direction)
        with QSignalBlocker(self.brush_size):
            self.brush_size.setValue(tool.size)
        self.colour.setCurrentText(tool.colour)
        if shaped := tool.shape in SHAPES:
            self.shapes[tool.shape].setChecked(True)
        sized = tool.shape in ("brush", "line")
        for visible, widgets in (
            (bool(label), (self._value_label, self.value)),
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
        if not (amount := self.tool.amount):
            return
        try:
            value = checked_number("The value", parse_number(text), amount.low, amount.high)
            if amount.whole:
                checked_integer("The value", value, int(amount.low), int(amount.high))
        except GridlabError as error:
            self._say(str(error), self._theme.danger)
        else:
            self._change(value=value)
            self.show_hint("")

    def _finished_typing(self) -> None:
        """The field always ends up showing what will be painted."""
        self.value.setText(show_setting(self.tool.value))

    def _turned(self, direction: int) -> None:
        self._change(direction=direction)

    def _recoloured(self, number: int) -> None:
        """Of both, since a door is usually painted for the key before it."""
        for name in ("key", "door"):
            self._tools[name] = replace(self._tools[name], colour=KEY_COLOURS[number])
        self._change(colour=KEY_COLOURS[number])

    def _resized(self, size: int) -> None:
        self._change(size=size)

    def _reshaped(self, number: int) -> None:
        self._change(shape=SHAPES[number])
        self._show()
