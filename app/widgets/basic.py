"""Short ways to make the plain widgets that every panel uses."""

from collections.abc import Callable, Mapping
from html import escape
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QStyledItemDelegate,
    QVBoxLayout,
    QWidget,
)

W = TypeVar("W", bound=QWidget)
B = TypeVar("B", bound=QBoxLayout)

Part = QWidget | QLayout | int | None
"""In a row or column, a number is a gap and None is a spring."""


def styled(widget: W, role: str) -> W:
    widget.setProperty("role", role)
    widget.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
    return widget


def restyle(widget: QWidget, name: str, value: bool) -> None:
    """Change a property that the style sheet selects on."""
    if bool(widget.property(name)) != value:
        widget.setProperty(name, value)
        widget.style().polish(widget)
        widget.update()


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """A label that never takes its text for markup."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("role", role)
    return widget


def tooltip(text: str) -> str:
    """Plain text as a tooltip that wraps."""
    return f"<p style='white-space:pre-wrap'>{escape(text)}</p>"


def literal(text: str) -> str:
    """Text for a button or menu, where `&` would mark a shortcut and a tab would end the label."""
    return " ".join(text.replace("&", "&&").split())


def key_text(keys: QKeySequence | str) -> str:
    """As this system writes it: Qt's Ctrl is Cmd on a Mac."""
    return QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)


def button(text: str, clicked: Callable[[], object], role: str = "", tip: str = "") -> QPushButton:
    widget = styled(QPushButton(text), role)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.setAutoDefault(False)
    widget.setAccessibleName(text or tip)
    if tip:
        widget.setToolTip(tooltip(tip))
    widget.clicked.connect(lambda: clicked())
    return widget


class Picker(QComboBox):
    """A list of labelled values. It leaves the wheel to the panel that scrolls behind it."""

    def __init__(self, name: str, options: Mapping[str, str]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMaxVisibleItems(24)
        self.setItemDelegate(QStyledItemDelegate(self))  # the usual one ignores the style sheet
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        for value, text in options.items():
            self.addItem(text, value)

    def show_value(self, value: str) -> None:
        self.setCurrentIndex(self.findData(value))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


def row(*parts: Part, spacing: int = 6, margins: tuple[int, ...] = (0, 0, 0, 0)) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, spacing, margins)


def column(*parts: Part, spacing: int = 6, margins: tuple[int, ...] = (0, 0, 0, 0)) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, spacing, margins)


def _filled(box: B, parts: tuple[Part, ...], spacing: int, margins: tuple[int, ...]) -> B:
    box.setSpacing(spacing)
    box.setContentsMargins(*margins)
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, int):
            box.addSpacing(part)
        elif isinstance(part, QLayout):
            box.addLayout(part)
        else:
            box.addWidget(part)
    return box
