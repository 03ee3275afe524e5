"""Short ways to make the plain widgets that every panel uses."""

from collections.abc import Callable, Mapping
from html import escape
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, QVariantAnimation
from PySide6.QtGui import QKeySequence, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QStyledItemDelegate,
    QWidget,
)

W = TypeVar("W", bound=QWidget)

Part = QWidget | QLayout | int | None
"""In a row or column, a number is a gap and None is a spring."""
Margins = tuple[int, int, int, int]


def styled(widget: W, role: str) -> W:
    widget.setProperty("role", role)
    widget.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
    return widget


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Change a property that the style sheet selects on."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().polish(widget)
        widget.update()


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """A label that never takes its text for markup."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("role", role)
    return widget


class Note(QLabel):
    """A label that wraps, and takes no room while it has nothing to say."""

    def __init__(self, role: str = "muted") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setProperty("role", role)
        self.hide()

    def say(self, text: str) -> None:
        self.setText(text)
        self.setVisible(bool(text))


def described(widget: W, name: str, tip: str = "") -> W:
    """`name` is for screen readers."""
    widget.setAccessibleName(name)
    widget.setToolTip(tip and tooltip(tip))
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
    widget = described(styled(QPushButton(text), role), text or tip, tip)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.setAutoDefault(False)
    widget.clicked.connect(lambda: clicked())
    return widget


class Picker(QComboBox):
    """A list of labelled values. It leaves the wheel to the panel that scrolls behind it."""

    def __init__(self, name: str, options: Mapping[str, str], tip: str = "") -> None:
        super().__init__()
        described(self, name, tip)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMaxVisibleItems(40)  # a list that scrolls hardly shows that it does
        self.setItemDelegate(QStyledItemDelegate(self))  # the usual one ignores the style sheet
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        for value, text in options.items():
            self.addItem(text, value)

    def show_value(self, value: str) -> None:
        self.setCurrentIndex(self.findData(value))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


def row(
    *parts: Part, spacing: int = 6, margins: Margins = (0, 0, 0, 0), grow: Part = None
) -> QBoxLayout:
    """The part named as `grow` takes any spare room."""
    box = QHBoxLayout()
    box.setSpacing(spacing)
    box.setContentsMargins(*margins)
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, int):
            box.addSpacing(part)
        elif isinstance(part, QLayout):
            box.addLayout(part, part is grow)
        else:
            box.addWidget(part, part is grow)
    return box


def column(
    *parts: Part, spacing: int = 6, margins: Margins = (0, 0, 0, 0), grow: Part = None
) -> QBoxLayout:
    box = row(*parts, spacing=spacing, margins=margins, grow=grow)
    box.setDirection(QBoxLayout.Direction.TopToBottom)
    return box


def panel(layout: QLayout, role: str = "") -> QWidget:
    widget = styled(QWidget(), role)
    widget.setLayout(layout)
    return widget


def timer(parent: QObject, due: Callable[[], object], milliseconds: int = 0) -> QTimer:
    """It fires once for each `start`."""
    made = QTimer(parent, singleShot=True, interval=milliseconds)
    made.timeout.connect(due)
    return made


def progress_animation(parent: QWidget, changed: Callable[[], object]) -> QVariantAnimation:
    """From 0 to 1."""
    made = QVariantAnimation(parent, startValue=0.0, endValue=1.0)
    made.valueChanged.connect(lambda: changed())
    return made
