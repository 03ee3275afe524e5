"""The list of keyboard shortcuts."""

import sys
from collections.abc import Mapping, Sequence

from PySide6.QtCore import QSize
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QScrollArea, QWidget

from gridlab.app.widgets.basic import column, key_text, row
from gridlab.app.widgets.dialogs import show_sheet
from gridlab.app.widgets.table import FigureTable

COMMAND_KEY = "Cmd" if sys.platform == "darwin" else "Ctrl"
COLUMNS = (("Running", "On the board"), ("World", "Export and compare"), ("Tools", "View"))
BOARD_KEYS = (
    ("Reach it, or any control", "Tab"),
    ("Move the cursor, or drive", "Arrows"),
    ("Drive diagonally, or stay", "Q E Z C, S"),
    ("Paint while moving", "Shift+Arrows"),
    ("Use the tool", "Enter"),
    ("Erase", "Delete"),
    ("Cancel, or close a panel", "Esc"),
    ("Zoom", "Wheel, or pinch"),
    ("Pan", f"{COMMAND_KEY} drag, or two fingers"),
)


def show_shortcuts(groups: Mapping[str, Sequence[QAction]], parent: QWidget) -> None:
    def table(group: str) -> FigureTable:
        actions = groups.get(group, ())
        rows = [(a.text().removesuffix("…"), key_text(a.shortcut())) for a in actions]
        widget = FigureTable(f"Shortcuts: {group}")
        widget.show_rows((group.upper(),), rows or BOARD_KEYS)
        widget.setMinimumWidth(18 * widget.fontMetrics().height())
        return widget

    sheet = QWidget()
    sheet.setLayout(row(*(column(*map(table, c), None, spacing=12) for c in COLUMNS), spacing=28))
    scroll = QScrollArea(widgetResizable=True)
    scroll.setWidget(sheet)
    size = (sheet.sizeHint() + QSize(50, 100)).boundedTo(parent.size())
    show_sheet(parent, "Keyboard shortcuts", scroll).resize(size)
